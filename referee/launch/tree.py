"""What a process and its descendants use."""

import os
import re
import sys
import threading
import time
from contextlib import suppress
from mmap import PAGESIZE
from typing import NamedTuple

import psutil

_HAS_PROC = sys.platform == "linux" and os.access("/proc/thread-self/children", os.R_OK)
_ALL_THREADS_SECONDS = 1.0

Family = dict[int, list[str]]
"""Each process, before its children, with its threads' folders in /proc."""


class Usage(NamedTuple):
    """Running totals over a bot's threads, in seconds."""

    cpu: float = 0.0
    wait: float = 0.0
    """Ready to run, while the machine ran something else."""
    referee: float = 0.0
    """The referee's own time at work or waiting for a core, when it may be slow to hear a bot."""

    def since(self, earlier: "Usage") -> "Usage":
        """What was used between an earlier reading and this one."""
        return Usage(*(now - then for now, then in zip(self, earlier, strict=True)))

    @property
    def delay(self) -> float:
        """How much of a round trip may be the machine's doing.

        The bot's wait counts thrice, since a thread that is waiting now has not yet been counted.
        Erring high gives away no CPU, which is always charged.
        """
        return 3 * self.wait + self.referee


class _OwnThreads:
    """The referee's time. Every thread counts, since gRPC's own carry a turn and its answer."""

    def __init__(self) -> None:
        self._waits: dict[str, int] = {}
        self._wait, self._due = 0, 0.0
        self._lock = threading.Lock()
        if sys.platform == "linux":  # a fork may copy a lock that is held
            os.register_at_fork(after_in_child=lambda: setattr(self, "_lock", threading.Lock()))

    def read_all_next(self) -> None:
        """With warm bots there are hundreds, so all but the caller are seldom read unasked."""
        self._due = 0

    def seconds(self) -> float:
        pid, now = os.getpid(), time.monotonic()
        threads = [f"/proc/{pid}/task/{threading.get_native_id()}"]
        with self._lock:
            if now > self._due:
                self._due, threads = now + _ALL_THREADS_SECONDS, _threads_of(pid)
                self._waits = {each: self._waits.get(each, 0) for each in threads}
            for thread in threads:
                if stats := _read(f"{thread}/schedstat").split():
                    self._wait += max(int(stats[1]) - self._waits.get(thread, 0), 0)
                    self._waits[thread] = int(stats[1])
            return time.process_time() + self._wait / 1e9 if self._wait else 0


OWN_THREADS = _OwnThreads()


class ProcessTree:
    def __init__(self, root: int, wrappers: int = 0) -> None:
        """`wrappers` processes, from the root down, only wait for their one child."""
        self._root = self._inner_root = root
        self._wrappers_left = wrappers
        self._threads: dict[str, tuple[int, int]] = {}
        self._cpu = self._wait = 0

    def pids(self) -> list[int]:
        return list(_family_of(self._root))

    def inner(self) -> Family:
        """Without the wrappers, which would be most of what is read ten times a second."""
        family = _family_of(self._inner_root)
        if _HAS_PROC and 0 < self._wrappers_left < len(family):
            self._inner_root, self._wrappers_left = list(family)[self._wrappers_left], 0
            return self.inner()
        return family

    def usage(self) -> Usage:
        """All zero where the system keeps no scheduler statistics: then wall time is charged."""
        if sys.platform != "linux":
            return Usage()
        threads = {}
        for thread in threads_in(self.inner()):
            if stats := _read(f"{thread}/schedstat").split():
                cpu, wait = threads[thread] = int(stats[0]), int(stats[1])
                cpu_before, wait_before = self._threads.get(thread, (0, 0))
                self._cpu += max(cpu - cpu_before, 0)
                self._wait += max(wait - wait_before, 0)
        self._threads = threads
        return Usage(self._cpu / 1e9, self._wait / 1e9, OWN_THREADS.seconds())

    def private_memory(self) -> int:
        """The bytes that ending it would free: resident, less the files that others may share."""
        return sum(resident - shared for resident, shared in map(_memory_of, self.pids()))

    def is_asleep(self) -> bool:
        """Whether no thread is running or waiting for a core. Only Linux can say that one is."""
        stats = (_read(f"{thread}/stat") for thread in threads_in(_family_of(self._root)))
        return not any(stat.rpartition(b") ")[2].startswith((b"R", b"D")) for stat in stats)


def _family_of(root: int) -> Family:
    if not _HAS_PROC:  # psutil reads every process of the machine, which is ten times slower
        with suppress(psutil.Error):
            pids = [root, *(child.pid for child in psutil.Process(root).children(recursive=True))]
            return {pid: _threads_of(pid) for pid in pids}
        return {}
    pids, family = [root], {}
    for pid in pids:
        family[pid] = _threads_of(pid)
        for thread in family[pid]:
            pids.extend(map(int, _read(f"{thread}/children").split()))
    return family


def threads_in(family: Family) -> list[str]:
    return [thread for threads in family.values() for thread in threads]


def exceeds_memory(pids: list[int], memory: int) -> bool:
    """Resident memory counts shared pages once a process, so it only raises the alarm."""
    return sum(_memory_of(pid)[0] for pid in pids) > memory and sum(map(_own_share, pids)) > memory


def largest_stack(pids: list[int]) -> int:
    """In bytes, of these processes' main threads. Only Linux tells."""
    sizes = (re.search(rb"VmStk:\s*(\d+) kB", _read(f"/proc/{pid}/status")) for pid in pids)
    return max((int(size[1]) << 10 for size in sizes if size), default=0)


def _memory_of(pid: int) -> tuple[int, int]:
    """Its resident bytes, and how many of those others may share."""
    if _HAS_PROC:  # asked ten times a second, and psutil is much slower
        pages = _read(f"/proc/{pid}/statm").split()
        return (int(pages[1]) * PAGESIZE, int(pages[2]) * PAGESIZE) if pages else (0, 0)
    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return memory.rss, getattr(memory, "shared", 0)
    return 0, 0


def _own_share(pid: int) -> int:
    with suppress(psutil.Error, AttributeError):
        return int(psutil.Process(pid).memory_full_info().pss)
    return _memory_of(pid)[0]


def _threads_of(pid: int) -> list[str]:
    folder = f"/proc/{pid}/task"
    try:
        # It has a link for each thread, and two more. That is quicker than a listing.
        if os.stat(folder).st_nlink == 3:  # noqa: PTH116 (pathlib is slow)
            return [f"{folder}/{pid}"]
        return [entry.path for entry in os.scandir(folder)]
    except OSError:
        return []


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:  # the thread has ended
        return b""
    try:
        return os.read(descriptor, 65536)
    except OSError:
        return b""
    finally:
        os.close(descriptor)
