"""Plays matches on several cores, and hands over their results in planned order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from multiprocessing.util import Finalize
from typing import Any, NamedTuple

import psutil

from referee.garbage import collect_less
from referee.launch import Launcher, Program
from referee.links.budget import Budget
from referee.links.hosted import Hosted
from referee.links.link import Contestant
from referee.links.pool import Pool
from referee.plan.matches import MatchSpec
from referee.plan.seating import Table
from referee.play.match import play_match
from referee.results import MatchResult


class LocalMatch(NamedTuple):
    spec: MatchSpec
    table: Table
    """Its bots, as indexes among all those of the run."""


Played = Generator[tuple[LocalMatch, MatchResult], None, None]
_STOP = -1  # the place of the stop flag among the shared counters
_WARM_SHARE = 4  # idle bots may hold a quarter of the memory that is free
# A review's costliest moves are in any of the games, so a log's cap would lose most of their notes.
_play_match = partial(play_match, note_bytes=16 << 20)
_counters: Any = None
_warm: Pool | None = None


class _Stopped(Exception):
    pass


def warm_bots(jobs: int = 1) -> Pool:
    """A pool for one of so many processes that play matches."""
    return Pool(Budget(psutil.virtual_memory().available // _WARM_SHARE // jobs >> 20))


def play_here(
    matches: Iterable[LocalMatch], bots: Sequence[Contestant], progress: Callable[[int], None]
) -> Played:
    """One match after another, in this process."""
    done = 0
    for match in matches:
        table = [bots[each] for each in match.table]
        yield match, _play_match(match.spec, table, lambda games: progress(done + games))  # noqa: B023
        done += match.spec.games


def play_in_pool(
    matches: Iterable[LocalMatch],
    programs: Sequence[Program],
    launcher: Launcher,
    jobs: int,
    progress: Callable[[int], None],
) -> Played:
    """Closing the iterator stops the matches that are still in play."""
    context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
    ahead = 2 * jobs
    counters = context.RawArray("i", ahead + 1)
    waiting = enumerate(matches)
    running: deque[tuple[int, LocalMatch, Future[MatchResult]]] = deque()
    done = 0
    pool = ProcessPoolExecutor(jobs, context, initializer=_prepare, initargs=(counters, jobs))
    try:
        while True:
            for number, match in islice(waiting, ahead - len(running)):
                slot = number % ahead
                table = [programs[each] for each in match.table]
                running.append((slot, match, pool.submit(_play, slot, match.spec, table, launcher)))
            if not running:
                return
            slot, match, future = running[0]
            while not wait([future], 0.1).done:
                progress(done + sum(counters[:ahead]))
            running.popleft()
            counters[slot], done = 0, done + match.spec.games
            yield match, future.result()
    finally:
        counters[_STOP] = 1
        pool.shutdown(cancel_futures=True)


def _prepare(counters: Any, jobs: int) -> None:
    global _counters, _warm
    _counters, _warm = counters, warm_bots(jobs)
    Finalize(None, _warm.empty, exitpriority=0)  # `atexit` would come after the wait for threads
    collect_less()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops everything, in order
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):  # what a sandbox holds ends with it
                child.kill()
        os._exit(1)


def _play(
    slot: int, spec: MatchSpec, programs: Sequence[Program], launcher: Launcher
) -> MatchResult:
    def watch(games: int) -> None:
        if _counters[_STOP]:
            raise _Stopped
        _counters[slot] = games

    watch(0)
    result = _play_match(
        spec, [Hosted(program, launcher, pool=_warm) for program in programs], watch
    )
    _counters[slot] = spec.games
    return result
