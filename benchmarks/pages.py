"""A round robin's pages while it plays, for 30 bots and for 300.

Playing it would take hours, so every pairing gets one of three real results, in which the
first bot is the stronger, the equal or the weaker.
"""

import io
import logging
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from unittest.mock import patch

import httpx
from psycopg.types.json import Jsonb

from arena.machine.home import Home
from arena.machine.ports import choose_ports
from arena.ratings import Summary, summarise
from arena.server.bots.queries import archives, bots
from arena.server.core import database
from arena.server.core.config.queries import save_config
from arena.server.core.database import transaction
from arena.server.core.migrate import migrate
from arena.server.people.auth import token_hash
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.server.tournaments.schemas import NewTournament
from arena.stack.servers import private_database
from benchmarks.scratch import own_environment, sandboxed_trivial_bot
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.match import play_match
from referee.rules import Rules

_NOT_YET = "being worked out"


def pages() -> Iterator[str]:
    """Half of a class's round robin is played, and more results come before each view."""
    spec = MatchSpec(1, 0, 20, Rules(), TimeControl(), b"benchmark")
    weak, strong = sandboxed_trivial_bot(), sandboxed_trivial_bot("taker.py")
    tables = [strong, weak], [weak, weak], [weak, strong]
    summaries = [summarise(play_match(spec, table)) for table in tables]
    for size in (30, 300):
        with _store() as environment:
            number = _plan(size, 20)
            _finish(size * (size - 1) // 4, summaries)
            paths = [f"/tournaments/{number}{end}" for end in ("", "/projector?scene=1")]
            with _web(environment) as (client, web):
                for path in [*paths, f"/organiser/tournaments/{number}/marks"]:
                    started = time.perf_counter()
                    first = _timed(client, path)[0]
                    while _NOT_YET in client.get(path).text:
                        time.sleep(0.25)
                    whole, times = time.perf_counter() - started, []
                    for _ in range(20):
                        _finish(2, summaries)
                        seconds, length = _timed(client, path)
                        times.append(seconds)
                        time.sleep(0.25)
                    yield (
                        f"{size} bots, {path}: {length / 1000:.0f} kB in {median(times):.2f} s, "
                        f"at worst {max(times):.2f} s; the first view {first:.2f} s, "
                        f"and one with standings after {whole:.1f} s"
                    )
                status = Path(f"/proc/{web}/status").read_text()
                peak = int(status.split("VmHWM:")[1].split()[0])
                yield f"{size} bots: the web process peaked at {peak / 1000:.0f} MB"


@contextmanager
def _store() -> Iterator[dict[str, str]]:
    """A database with no workers. Yields the environment of a process that would use it."""
    with tempfile.TemporaryDirectory() as home, private_database(Home(Path(home)), print) as url:
        no_workers = f"unix://{home}/no-redis"
        environment = own_environment(home, ARENA_DATABASE_URL=url, ARENA_REDIS_URL=no_workers)
        with patch.dict(os.environ, environment):
            logging.getLogger("arena.server.core.doorbell").disabled = True
            migrate(url)
            database.use(url)
            yield environment
            database.close()


def _plan(size: int, games: int) -> int:
    with transaction() as connection:
        save_config(connection, {"placement_games": 0, "coach_in_bots": True})
        for name in map(str, range(size)):
            users.add(connection, name, name, name.encode())
            owner = users.by_name(connection, name)
            assert owner
            bot = bots.lock_or_add(connection, name, name, owner.id, "hosted").id
            archives.add(connection, name, io.BytesIO())
            version = bots.version_with(connection, bot, name).id
            bots.activate(connection, bot, version, datetime.now(UTC))
    organiser = Caller(id=1, name="organiser", role="organiser")
    number = tournaments.start(organiser, NewTournament(games=games)).id
    upkeep.keep_up()
    return number


def _finish(count: int, summaries: list[Summary]) -> None:
    query = """
        UPDATE matches SET state = 'finished', finished_at = now(),
            summary = %s -> (1 + sign(entrants[2] %% 7 - entrants[1] %% 7)::int)
        WHERE id IN (SELECT id FROM matches WHERE state = 'waiting' ORDER BY id LIMIT %s)"""
    with transaction() as connection:
        connection.execute(query, [Jsonb(summaries), count])
        counted = "UPDATE tournaments SET games_played = games_played + %s"
        connection.execute(counted, [count * summaries[0]["games"]])


@contextmanager
def _web(environment: dict[str, str]) -> Iterator[tuple[httpx.Client, int]]:
    """The organiser's browser, and the id of the web server's process."""
    port, _ = choose_ports("127.0.0.1", 0, 0)
    command = [sys.executable, "-m", "arena", "web", "--port", str(port)]
    session = secrets.token_hex()
    cookies = {f"arena_session_{port}": session}
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", cookies=cookies, timeout=300)
    with client, subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as web:
        try:
            while web.poll() is None:
                try:
                    client.get("/tournaments")
                    break
                except httpx.ConnectError:
                    time.sleep(0.1)
            with transaction() as connection:  # only now, since a first start ends sessions
                signed_in = "INSERT INTO sessions VALUES (1, %s, %s)"
                connection.execute(signed_in, [secrets.token_hex(), token_hash(session)])
            yield client, web.pid
        finally:
            web.terminate()


def _timed(client: httpx.Client, path: str) -> tuple[float, int]:
    """The seconds and the bytes."""
    started = time.perf_counter()
    length = len(client.get(path).raise_for_status().content)
    return time.perf_counter() - started, length
