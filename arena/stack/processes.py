"""Ends processes for certain, those whose parents have died included."""

import ctypes
import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress

import psutil

from referee.launch.process import wait_for_end

_PR_SET_CHILD_SUBREAPER = 36
_KILL_SECONDS = 5


def kill_all(processes: Iterable[psutil.Process]) -> None:
    """Kill these and their descendants, and wait until they are gone."""
    doomed = set(processes)
    for process in list(doomed):
        with suppress(psutil.Error):
            doomed.update(process.children(recursive=True))
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
    wait_for_end(doomed, _KILL_SECONDS)


def adopt_orphans() -> None:
    """Become the parent of every descendant that loses its own. Only Linux can."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def kill_orphans(parts: Collection[int | None]) -> None:
    """Kill every child but these: the others were adopted."""
    kill_all(child for child in psutil.Process().children() if child.pid not in parts)
    reap_orphans(parts)


def reap_orphans(parts: Collection[int | None]) -> None:
    """Collect adopted children that have ended, leaving the parts' statuses to their owners."""
    if sys.platform == "linux":
        with suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if ended.si_pid in parts:
                    return
                os.waitpid(ended.si_pid, 0)
