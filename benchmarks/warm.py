"""A class's tournaments, against a baseline that is played first.

BENCHMARK_PEER may name another built checkout. The baseline is then the same work, done by that.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.baseline import runner_decisions_a_second
from benchmarks.scratch import Timed, scratch_arena
from benchmarks.workload import scaled

_PEER = os.environ.get("BENCHMARK_PEER")
_BASELINE = str(Path(_PEER).resolve() / ".venv/bin/python") if _PEER else sys.executable


def _timed(
    python: str, script: str, bots: int, games: int, options: Sequence[str] = (), warm: bool = True
) -> Timed:
    with scratch_arena(python=python) as arena:
        settings = {"placement_games": 0} | ({} if warm else {"warm_memory_mb": 0})
        arena.client.request("PATCH", "/config", json=settings)
        return arena.tournament(arena.add_bots(script, bots, owned=True), games, *options)


def _ratio(bots: int, games: int, baseline: str, before: Timed, now: Timed) -> str:
    rates = f"{games / now.seconds:,.0f} games a second, against {games / before.seconds:,.0f}"
    ratio = before.seconds / now.seconds
    return f"{bots} bots: {ratio:.2f}x ({rates} {'in the peer' if _PEER else baseline})"


def _round_robin(script: str, bots: int, games: int) -> Iterator[str]:
    before = _timed(_BASELINE, script, bots, games, warm=bool(_PEER))
    now = _timed(sys.executable, script, bots, games)
    yield _ratio(bots, games * bots * (bots - 1) // 2, "with no warm bots", before, now)
    runner = runner_decisions_a_second()
    rates = f"{now.rate:,.0f} decisions a second, against {runner:,.0f}"
    yield f"{now.rate / runner:.2f}x the C++ runner ({rates})"


def class_of_12() -> Iterator[str]:
    return _round_robin("trivial", scaled(12), 100)


def class_of_30() -> Iterator[str]:
    return _round_robin("trivial", scaled(30), 100)


def slow_starters() -> Iterator[str]:
    return _round_robin("loader", scaled(10), 100)


def four_bots() -> Iterator[str]:
    return _round_robin("trivial", 4, 2000)


def grading() -> Iterator[str]:
    """What it costs to keep entrants apart on the same deals."""
    bots, games, gauntlet = scaled(30), 400, ["--gauntlet", "greedy"]
    graded = [*gauntlet, "--same-deals"]
    before = _timed(_BASELINE, "trivial", bots, games, graded if _PEER else gauntlet)
    now = _timed(sys.executable, "trivial", bots, games, graded)
    yield _ratio(bots, bots * games, "on deals of their own", before, now)
