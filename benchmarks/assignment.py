"""A large class through an assignment, and how long its teacher then waits for the marks."""

import sys
import time
from collections.abc import Iterator
from statistics import median

import httpx

from arena.cli.client import Client
from arena.server.core.database import connect
from arena.server.people.auth import token_hash
from benchmarks.scratch import BOTS, Scratch, scratch_arena
from benchmarks.workload import scaled

_GAMES = 4  # the marks are read from stored results, so their page costs the same with any number


def assignment() -> Iterator[str]:
    """The students work in pairs, and all play alike, which gives the page most to say."""
    students, code = scaled(150) * 2, (BOTS / "trivial.py").read_text(encoding="utf-8")
    with scratch_arena() as arena:
        arena.command("config", "placement_games", 0)
        terms = "--against", "greedy", "--games", _GAMES, "--target", 1
        arena.command("assignment", "add", "P1", "--closes", "2099-01-01", *terms)
        started = time.perf_counter()
        for number in range(students):
            person = {"name": f"Student {number}", "team": f"Pair {number // 2}"}
            token = arena.client.request("POST", "/users", json=person).json()["token"]
            if number % 2:
                query, own = {"filename": f"bot-{number}.py"}, Client(arena.client.url, token)
                own.request("POST", "/submissions", params=query, content=f"{code}# {number}\n")
        arena.command("assignment", "set", "P1", "--closes", "now")
        arena.command("assignment", "show", "P1", "--wait")
        seconds = time.perf_counter() - started
        marks = arena.command("marks", "--assignment", "P1")["marks"]
        if [(each["games"], each["faults"]) for each in marks] != [(_GAMES, 0)] * students:
            sys.exit("Not everyone was graded, so the figures would mean nothing.")
        people, page = (_loads(arena, each) for each in ("/organiser/people", "/assignments/P1"))
    yield f"{students} students in pairs are enrolled, tried and graded in {seconds:.0f} s"
    yield (
        f"their marks page takes {median(page):.2f} s, and at worst {max(page):.2f} s: "
        f"{median(page) / median(people):.1f}x the page that only lists them"
    )


def _loads(arena: Scratch, path: str) -> list[float]:
    """The seconds of ten loads by the organiser, the first of all included."""
    with connect(arena.database_url) as connection:
        query = "INSERT INTO sessions VALUES (1, %s, %s)"
        connection.execute(query, [path, token_hash(path)])
    cookies = {f"arena_session_{httpx.URL(arena.client.url).port}": path}
    with httpx.Client(base_url=arena.client.url, cookies=cookies, trust_env=False) as http:
        return [http.get(path).raise_for_status().elapsed.total_seconds() for _ in range(10)]
