"""How well `arena similar` finds disguised copies, and how long it takes over a large class."""

import io
import re
import sys
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from hashlib import sha256
from random import Random
from typing import Any

from arena.kit.new import PYTHON_STARTER
from arena.server.bots.queries import archives
from arena.server.bots.queries import bots as stored_bots
from arena.server.core.database import connect
from arena.server.people.queries import users
from benchmarks.scratch import BOTS, Scratch, scratch_arena

_STARTERS = {"bot.cpp": "cpp", "Bot.java": "java"}
_STUDENTS = 300
Bots = Mapping[str, Mapping[str, str]]


def copies() -> Iterator[str]:
    bots = _the_class()
    planted = {frozenset((name, name.split("-of-")[1])) for name in bots if "-of-" in name}
    with scratch_arena() as arena:
        pairs = arena.command("similar", "--tournament", _entered(arena, bots))["pairs"]
    flagged = {_named(pair) for pair in pairs if pair["flagged"]}
    yield (
        f"{len(flagged & planted)} of {len(planted)} copies are flagged, and "
        f"{len(flagged - planted)} other pairs, among {len(bots) - len(planted)} honest bots"
    )
    others = [pair for pair in pairs if _named(pair) not in planted]
    for pair in [p for p in pairs if _named(p) in planted] + others[: len(flagged - planted) + 3]:
        yield "{a} and {b}: code {code}, play {play}, flagged {flagged}".format(**pair)


def class_of_300() -> Iterator[str]:
    """The honest Python bots, again and again with other weights. None was asked before."""
    rng = Random(1)

    def retuned(text: str) -> str:
        return re.sub(r"\b\d+\.\d+\b", lambda m: f"{float(m[0]) * rng.uniform(0.5, 2):.3f}", text)

    honest = [
        files for name, files in _the_class().items() if "-" not in name and "bot.py" in files
    ]
    bots = {
        f"student-{n}": {k: f"{retuned(v)}# {n}\n" for k, v in honest[n % len(honest)].items()}
        for n in range(_STUDENTS)
    }
    with scratch_arena() as arena:
        tournament, seconds = _entered(arena, bots), []
        for _ in range(2):
            started = time.perf_counter()
            found = arena.command("similar", "--tournament", tournament)
            seconds.append(time.perf_counter() - started)
            if found["bots"] != _STUDENTS or found["waiting"] or found["unanswered"]:
                sys.exit("Not every bot was compared, so the figures would mean nothing.")
    yield f"{_STUDENTS} bots are compared in {seconds[0]:.0f} s, and again in {seconds[1]:.1f} s"


def _named(pair: Mapping[str, Any]) -> frozenset[str]:
    return frozenset((pair["a"], pair["b"]))


def _the_class() -> Bots:
    bots: dict[str, dict[str, str]] = defaultdict(dict)
    for part in (BOTS / "class.txt").read_text(encoding="utf-8").split("\n=== ")[1:]:
        path, _, text = part.partition("\n")
        name, file = path.split("/")
        if file in _STARTERS:
            folder = PYTHON_STARTER.parents[1] / _STARTERS[file]
            bots[name]["bot.toml"] = (folder / "bot.toml.in").read_text(encoding="utf-8")
            text = _with_starter(text, (folder / f"{file}.in").read_text(encoding="utf-8"))
        bots[name][file] = text + "\n"
    return bots


def _with_starter(text: str, starter: str) -> str:
    def lines(wanted: re.Match[str]) -> str:
        end = starter.index("\n", starter.index(wanted[2])) if wanted[2] else len(starter)
        return starter[starter.index(wanted[1]) : end]

    return re.sub(r"@starter (.*?)\.\.(.*)", lines, text)


def _entered(arena: Scratch, bots: Bots) -> int:
    """Each is a participant's, stored with no trial. A cancelled tournament names them."""
    arena.client.request("PATCH", "/config", json={"placement_games": 0})
    for name in bots:
        arena.client.request("POST", "/users", json={"name": name})
    with connect(arena.database_url) as connection:
        for name, files in bots.items():
            with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
                for file, text in files.items():
                    archive.writestr(file, text)
            digest, owner = sha256(content.getvalue()).hexdigest(), users.by_name(connection, name)
            assert owner
            bot = stored_bots.lock_or_add(connection, name, name, owner.id, "hosted").id
            archives.add(connection, digest, content)
            version = stored_bots.version_with(connection, bot, digest).id
            stored_bots.note_coach_use(connection, version, "unused")
            stored_bots.activate(connection, bot, version, datetime.now(UTC))
    wanted = {"bots": [f"{name}@1" for name in bots], "gauntlet": ["random"], "games": 2}
    tournament: int = arena.client.request("POST", "/tournaments", json=wanted).json()["id"]
    arena.client.request("POST", f"/tournaments/{tournament}/cancel")
    return tournament
