"""A process of low priority, for work that must slow neither a page nor a tournament."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from cachetools import TTLCache

from arena.machine.parent import end_with_parent
from referee.launch.priority import step_back

_Result = TypeVar("_Result")
_NICENESS = 15


class Background:
    """It starts with its first job, does one at a time, and remembers recent results."""

    def __init__(self, most_waiting: int, most_kept: int, kept_seconds: float) -> None:
        self._most_waiting = most_waiting
        self._jobs: TTLCache[Hashable, Future[Any]] = TTLCache(most_kept, kept_seconds)
        self._waiting: list[Future[Any]] = []
        self._lock = threading.Lock()
        self._process: ProcessPoolExecutor | None = None

    def submit(self, key: Hashable, job: Callable[[], _Result]) -> Future[_Result] | None:
        """The job that had this key before, unless it failed. None if too many are waiting."""
        with self._lock:
            known = self._jobs.get(key)
            if known and not (known.done() and known.exception()):
                return known
            self._waiting = [each for each in self._waiting if not each.done()]
            if len(self._waiting) >= self._most_waiting:
                return None
            try:
                future = self._started(job).submit(job)
            except BrokenExecutor:  # it was killed
                self._process = None
                future = self._started(job).submit(job)
            self._jobs[key] = future
            self._waiting.append(future)
            return future

    def _started(self, first_job: object) -> ProcessPoolExecutor:
        if self._process is None:
            self._process = process_apart(_NICENESS, first_job)
        return self._process


def process_apart(niceness: int, needs: object = None) -> ProcessPoolExecutor:
    """One new process, of lower priority, that ends with this one.

    It imports what unpickling `needs` takes before it steps back. Afterwards, on a busy machine,
    that second of work would last a minute.
    """
    spawn = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(1, spawn, _prepare, (niceness, needs))


def _prepare(niceness: int, _needs: object) -> None:
    os.setsid()  # or its work would count against the share of the web server's session
    step_back(niceness)
    end_with_parent()
