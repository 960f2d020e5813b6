"""One end of a channel between two processes: `signaller.py CHANNEL send|receive`.

The sender prints "ready" once it is signalling. The receiver prints "heard" or "nothing".
"""

import ctypes
import fcntl
import mmap
import os
import platform
import select
import signal
import struct
import sys
import time
from contextlib import suppress

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.restype = ctypes.c_void_p
FUTEX = {"x86_64": 202, "aarch64": 98}[platform.machine()]
FILE, PATIENCE = "shared", 0.3
OFD_GETLK, OFD_SETLK, SET_RW_HINT, GET_RW_HINT = 36, 37, 1036, 1035


def call(function, *arguments):
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    if (result := function(*words)) == -1:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def opened(path=FILE):
    return os.open(path, os.O_RDONLY)


def mapped():
    return call(libc.mmap, 0, 4096, mmap.PROT_READ, mmap.MAP_SHARED, opened(), 0)


def span(kind):
    return struct.pack("hhqqi", kind, 0, 40_404, 1, 0)


def forever(action):
    def send():
        action()
        print("ready", flush=True)
        while True:
            action()
            time.sleep(0.002)

    return send


def record_lock(open_it, setting=fcntl.F_SETLK, getting=fcntl.F_GETLK):
    return (
        lambda: fcntl.fcntl(open_it(), setting, span(fcntl.F_RDLCK)),
        lambda: fcntl.fcntl(open_it(), getting, span(fcntl.F_WRLCK))[0] != fcntl.F_UNLCK,
    )


def whole_lock(open_it):
    def receive():
        try:
            fcntl.flock(open_it(), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True

    return lambda: fcntl.flock(open_it(), fcntl.LOCK_SH), receive


def lists_the_lock():
    with open("/proc/locks") as locks:  # noqa: PTH123
        return " 40404 40404" in locks.read()


def is_refused_a_lease():
    try:
        fcntl.fcntl(opened(), fcntl.F_SETLEASE, fcntl.F_WRLCK)
    except BlockingIOError:
        return True


def read_it():
    os.read(descriptor := opened(), 1)
    os.close(descriptor)


def inotify():
    watcher = call(libc.inotify_init1, 0)
    call(libc.inotify_add_watch, watcher, FILE.encode(), 1)
    return select.select([watcher], [], [], PATIENCE)[0]


def fanotify():
    watcher = call(libc.fanotify_init, 0x200, 0)
    call(libc.fanotify_mark, watcher, 1, 1, -100, FILE.encode())
    return select.select([watcher], [], [], PATIENCE)[0]


def dnotify():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGIO])
    fcntl.fcntl(opened("."), fcntl.F_NOTIFY, fcntl.DN_ACCESS)
    return signal.sigtimedwait([signal.SIGIO], PATIENCE)


def mincore():
    call(libc.mincore, mapped(), 4096, pages := ctypes.create_string_buffer(1))
    return pages.raw[0] & 1


def cachestat():
    counts = ctypes.create_string_buffer(40)
    call(libc.syscall, 451, opened(), bytes(16), counts, 0)
    return counts.raw[0]


def evict():
    os.posix_fadvise(opened(), 0, 0, os.POSIX_FADV_DONTNEED)


def reads_from_the_disk():
    def so_far():
        with open("/proc/self/io") as counts:  # noqa: PTH123
            return counts.read().split("read_bytes:")[1].split()[0]

    before = so_far()
    read_it()
    return so_far() != before


def futex(operation, *arguments):
    return call(libc.syscall, FUTEX, mapped(), operation, *arguments)


def waitv():
    until = time.monotonic() + PATIENCE
    waiter, timeout = struct.pack("QQII", 0, mapped(), 2, 0), divmod(int(until * 1e9), 10**9)
    return call(libc.syscall, 449, waiter, 1, 0, struct.pack("qq", *timeout), 1) == 0


def was_touched():
    before = os.stat("/dev/full").st_mtime_ns  # noqa: PTH116
    time.sleep(PATIENCE)
    return os.stat("/dev/full").st_mtime_ns != before  # noqa: PTH116


wake = forever(lambda: futex(1, 9))
ofd = record_lock(opened, OFD_SETLK, OFD_GETLK)
CHANNELS = {
    "record lock": record_lock(opened),
    "record lock on a device": record_lock(lambda: opened("/dev/full")),
    "open file lock": ofd,
    "flock": whole_lock(opened),
    "flock on an eventfd": whole_lock(lambda: os.eventfd(0)),
    "list of locks": (ofd[0], lists_the_lock),
    "lease": (opened, is_refused_a_lease),
    "write hint": (
        lambda: fcntl.fcntl(opened(), SET_RW_HINT, struct.pack("Q", 3)),
        lambda: fcntl.fcntl(opened(), GET_RW_HINT, bytes(8))[0] == 3,
    ),
    "inotify": (forever(read_it), inotify),
    "fanotify": (forever(read_it), fanotify),
    "dnotify": (forever(read_it), dnotify),
    "mincore": (read_it, mincore),
    "cachestat": (read_it, cachestat),
    "read without waiting": (
        read_it,
        lambda: os.preadv(opened(), [bytearray(1)], 0, os.RWF_NOWAIT),
    ),
    "eviction": (lambda: (read_it(), evict()), reads_from_the_disk),
    "futex": (wake, lambda: futex(0, 0, struct.pack("qq", 0, int(PATIENCE * 1e9))) == 0),
    "futex_waitv": (wake, waitv),
    "time of a device": (forever(lambda: os.utime("/dev/full")), was_touched),
}

if __name__ == "__main__":
    send, receive = CHANNELS[sys.argv[1]]
    if sys.argv[2] == "send":
        with suppress(OSError):
            send()
        print("ready", flush=True)
        signal.pause()
    heard = False
    with suppress(OSError):
        heard = receive()
    print("heard" if heard else "nothing")
