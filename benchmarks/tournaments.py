"""Whole tournaments: sandboxed, with every game stored."""

import http.client
import sys
import threading
from collections.abc import Iterator
from statistics import fmean

from arena.machine.cores import cores
from arena.server.tournaments.schemas import Tournament
from benchmarks.baseline import runner_decisions_a_second
from benchmarks.scratch import Scratch, Timed, scratch_arena

_GAMES = 2000
_SPECTATORS = 100
_REFRESH_SECONDS = 2  # as site.js has it


def _standard(script: str = "trivial", workers: int = 0, **settings: str) -> Timed:
    with scratch_arena(workers, sys.executable, **settings) as arena:
        return arena.tournament(arena.add_bots(script, 4), _GAMES)


def _against(timed: Timed, baseline: float) -> str:
    figures = f"{timed.rate:,.0f} decisions a second, {timed.seconds:.1f} s"
    return f"{timed.rate / baseline:.2f}x ({figures})"


def tournament() -> Iterator[str]:
    before, timed, after = runner_decisions_a_second(), _standard(), runner_decisions_a_second()
    baseline = fmean([before, after])
    yield f"{_against(timed, baseline)}; the C++ runner makes {baseline:,.0f}"


def scale() -> Iterator[str]:
    with scratch_arena() as arena:
        bots = arena.add_bots("trivial", 4)
        small, large = (arena.tournament(bots, n * _GAMES, memory=True) for n in (1, 10))
    yield (
        f"ten times the games: {large.seconds / small.seconds:.1f}x the time, "
        f"{large.peak_bytes / small.peak_bytes:.2f}x the peak memory ({large.peak_bytes >> 20} MB)"
    )


def variants() -> Iterator[str]:
    baseline = runner_decisions_a_second()
    yield f"uncompiled: {_against(_standard(ARENA_INTERPRETED='1'), baseline)}"
    yield f"reading the whole history: {_against(_standard('historian'), baseline)}"
    for workers in sorted({1, cores(), 2 * cores()}):
        yield f"--workers {workers}: {_against(_standard(workers=workers), baseline)}"


def spectators() -> Iterator[str]:
    with scratch_arena() as arena:
        bots = arena.add_bots("trivial", 4)
        alone = arena.tournament(bots, _GAMES)
        done, served = threading.Event(), [0] * _SPECTATORS
        watchers = [
            threading.Thread(target=_spectate, args=(arena, each, served, done))
            for each in range(_SPECTATORS)
        ]
        for watcher in watchers:
            watcher.start()
        watched = arena.tournament(bots, _GAMES)
        done.set()
        for watcher in watchers:
            watcher.join()
        alone_again = arena.tournament(bots, _GAMES)
    slowed = watched.seconds / fmean([alone.seconds, alone_again.seconds])
    yield f"{_SPECTATORS} spectators: {slowed:.2f}x the time, with {sum(served)} pages served"


def _spectate(arena: Scratch, seat: int, served: list[int], done: threading.Event) -> None:
    """Open the newest tournament's page, and then refresh it as its script does."""
    done.wait(1 + _REFRESH_SECONDS * seat / _SPECTATORS)
    path = f"/tournaments/{next(arena.client.items(Tournament, '/tournaments')).id}"
    browser = http.client.HTTPConnection(arena.client.url.removeprefix("http://"))
    while not done.wait(_REFRESH_SECONDS * bool(served[seat])):
        browser.request("GET", "/live" * bool(served[seat]) + path)
        response = browser.getresponse()
        served[seat] += response.status == 200 and bool(response.read())
    browser.close()
