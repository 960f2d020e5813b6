"""Whether this machine can sandbox bots now. bubblewrap may come and go while a worker runs."""

import logging
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.bots.runtimes import sandbox_problem
from arena.i18n import word
from arena.stack.programs import bubblewrap, usable_bubblewrap
from referee.launch.sandbox import Sandbox
from referee.messages import Message

_RETRY_SECONDS = 60
_log = logging.getLogger(__name__)


class Tried(NamedTuple):
    """A sandbox, and what came of running a program in it."""

    sandbox: Sandbox
    problem: Message | None
    at: float


class SandboxWatch:
    """Each of a worker's processes has a copy, and looks for itself."""

    def __init__(self, hidden: Sequence[Path]) -> None:
        self._hidden = hidden
        bubblewrap(_log.info)
        self._bwrap = usable_bubblewrap()
        self._next_fetch = 0.0 if self._bwrap else time.monotonic() + _RETRY_SECONDS
        self._tried = self._try(None)

    def now(self) -> Tried:
        """It is tried again when bubblewrap has moved, and each minute while it does not work."""
        bwrap, tried = usable_bubblewrap(), self._tried
        stale = tried.problem and time.monotonic() > tried.at + _RETRY_SECONDS
        if stale or bwrap != self._bwrap:
            self._bwrap = bwrap
            self._tried = self._try(tried.problem)
        return self._tried

    def fetch_if_missing(self) -> None:
        """In the background, since a worker that stops reporting is taken for dead."""
        if self._bwrap is None and time.monotonic() > self._next_fetch:
            self._next_fetch = time.monotonic() + _RETRY_SECONDS
            threading.Thread(target=bubblewrap, args=(_log.info,), daemon=True).start()

    def _try(self, known: Message | None) -> Tried:
        sandbox = Sandbox(self._bwrap or "bwrap", self._hidden)
        problem = sandbox_problem(sandbox)
        if problem and problem != known:
            _log.warning("There is no sandbox. %s", word(problem, "en"))
        return Tried(sandbox, problem, time.monotonic())
