"""The thread that starts this process's sandboxes.

A sandbox dies with the thread that started it, and takes its go-between from that thread.
"""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from referee.launch.go_between import GoBetween
from referee.launch.seccomp import knows_this_processor

# The go-between must look into its callers, which a container may forbid.
_TAKE_A_LOCK = "import fcntl, os; os.geteuid() or os.setuid(65534); fcntl.lockf(0, fcntl.LOCK_SH)"


class Starter(NamedTuple):
    thread: ThreadPoolExecutor
    has_go_between: bool


_starters: dict[int, Starter] = {}  # by pid, since no thread outlives a fork
_making: dict[int, threading.Lock] = {}  # likewise, since a fork may copy one that is held


def starter() -> Starter:
    with _making.setdefault(os.getpid(), threading.Lock()):
        if os.getpid() not in _starters:
            _starters[os.getpid()] = _with_go_between() or Starter(ThreadPoolExecutor(1), False)
        return _starters[os.getpid()]


def _with_go_between() -> Starter | None:
    thread, probe = ThreadPoolExecutor(1), [sys.executable, "-I", "-S", "-c", _TAKE_A_LOCK]
    if sys.platform == "linux" and knows_this_processor():
        with suppress(OSError):
            threading.Thread(target=thread.submit(GoBetween).result().serve, daemon=True).start()
            tried = thread.submit(subprocess.run, probe, input=b"", capture_output=True)
            if tried.result().returncode == 0:
                return Starter(thread, True)
    return None
