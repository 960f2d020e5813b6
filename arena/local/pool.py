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

from arena.local.waves import Pace
from referee.garbage import collect_less
from referee.launch import Launcher, Program
from referee.links.budget import Budget
from referee.links.hosted import Hosted
from referee.links.link import Contestant
from referee.links.pool import Pool
from referee.plan.matches import MatchSpec
from referee.plan.seating import Table
from referee.play.match import CutShort, play_match
from referee.results import MatchResult


class LocalMatch(NamedTuple):
    spec: MatchSpec
    table: Table
    """Its bots, as indexes among all those of the run."""


Played = Generator[tuple[LocalMatch, MatchResult], None, None]
Progress = Callable[[int], bool]
"""Told how many games are done. If it says False, the matches in play end with those they have."""
_STOP = -1  # the place of the stop flag among the shared counters
_WARM_SHARE = 4  # idle bots may hold a quarter of the memory that is free
# A review's costliest moves are in any of the games, so a log's cap would lose most of their notes.
_play_match = partial(play_match, note_bytes=16 << 20)
_counters: Any = None
_warm: Pool | None = None
_pace = Pace()


def warm_bots(jobs: int = 1) -> Pool:
    """A pool for one of so many processes that play matches."""
    return Pool(Budget(psutil.virtual_memory().available // _WARM_SHARE // jobs >> 20))


def play_here(
    matches: Iterable[LocalMatch], bots: Sequence[Contestant], progress: Progress
) -> Played:
    """One match after another, in this process."""
    done, pace = 0, Pace()

    def watch(games: int) -> None:
        if not progress(done + games):
            raise CutShort

    for match in matches:
        if not progress(done):
            return
        table = [bots[each] for each in match.table]
        result = _play_match(match.spec, table, watch, waves=partial(pace.waves, match.table))
        if result.games:
            yield match, result
        done += match.spec.games


def play_in_pool(
    matches: Iterable[LocalMatch],
    programs: Sequence[Program],
    launcher: Launcher,
    jobs: int,
    progress: Progress,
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
            for number, match in islice(waiting, 0 if counters[_STOP] else ahead - len(running)):
                slot = number % ahead
                table = [programs[each] for each in match.table]
                running.append((slot, match, pool.submit(_play, slot, match, table, launcher)))
            if not running:
                return
            slot, match, future = running[0]
            while True:
                counters[_STOP] |= not progress(done + sum(counters[:ahead]))
                if wait([future], 0.1).done:
                    break
            running.popleft()
            counters[slot], done = 0, done + match.spec.games
            if (result := future.result()).games:
                yield match, result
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
    slot: int, match: LocalMatch, programs: Sequence[Program], launcher: Launcher
) -> MatchResult:
    def watch(games: int) -> None:
        if _counters[_STOP]:
            raise CutShort
        _counters[slot] = games

    if _counters[_STOP]:
        return MatchResult([], [])
    table = [Hosted(program, launcher, pool=_warm) for program in programs]
    result = _play_match(match.spec, table, watch, waves=partial(_pace.waves, match.table))
    _counters[slot] = len(result.games)
    return result
