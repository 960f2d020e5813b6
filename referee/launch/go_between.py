"""Answers, in the kernel's place, the calls by which two sandboxes could meet on a file.

Locks and futexes live on an inode, and sandboxes share inodes that no mount can make private:
/dev/null, the one behind every eventfd, and through any overlay the pages of /usr. A bot needs both
among its own processes, so they cannot be refused. Nor can a call be checked and then let through,
since another thread could swap its file meanwhile. So the kernel never gets them: each sandbox has
a table of locks here, and a wait ends when its word changes. See seccomp_unotify(2).
"""

import ctypes
import errno
import os
import re
import select
import struct
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from referee.launch import seccomp
from referee.launch.file_locks import WHOLE_FILE, FileLocks, Lock, file_of

_RECEIVE, _SEND, _IS_WAITING = 0xC0502100, 0xC0182101, 0x80082102
_NOTICE, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_RANGE, _TIME = struct.Struct("hhqqi"), struct.Struct("qq")  # struct flock and struct timespec
_NO_NEW_PRIVILEGES, _SET_FILTER, _NEW_LISTENER = 38, 1, 8
_F_WRLCK, _F_UNLCK, _LOCK_EX, _LOCK_NB, _LOCK_UN = 1, 2, 2, 4, 8
_FUTEX_CLOCK_REALTIME = 256
_SOONEST, _LATEST = 0.0005, 0.01  # a call that has waited long is looked at less often


@dataclass
class _Call:
    id: int
    thread: int
    number: int
    arguments: list[int]
    since: float = field(default_factory=time.monotonic)
    due: float = 0


class GoBetween:
    """For the thread that makes it, and all that this starts. Another thread must `serve`."""

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._locks: defaultdict[int, FileLocks] = defaultdict(FileLocks)  # by pid namespace
        steps = seccomp.asking_filter()
        buffer = ctypes.create_string_buffer(steps)
        program = struct.pack("HP", len(steps) // 8, ctypes.addressof(buffer))
        self._call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        number = seccomp.number_of("seccomp")
        self._listener = self._call("syscall", number, _SET_FILTER, _NEW_LISTENER, program)

    def serve(self) -> None:
        """Returns when nobody is left who could call."""
        waiting: list[_Call] = []
        listening = select.poll()
        listening.register(self._listener, select.POLLIN)
        while True:
            pause = min((call.due - time.monotonic() for call in waiting), default=None)
            for _, events in listening.poll(pause and 1000 * max(pause, 0)):
                if events & select.POLLHUP:
                    os.close(self._listener)
                    return
                notice = ctypes.create_string_buffer(_NOTICE.size)
                with suppress(OSError):  # its caller has gone
                    self._call("ioctl", self._listener, _RECEIVE, notice)
                    id, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice.raw)
                    waiting.append(_Call(id, thread, number, arguments))
            now = time.monotonic()
            waiting = [call for call in waiting if call.due > now or not self._settles(call, now)]

    def _settles(self, call: _Call, now: float) -> bool:
        try:
            self._call("ioctl", self._listener, _IS_WAITING, struct.pack("Q", call.id))
            is_wait = call.number == seccomp.number_of("futex")
            error = self._wait(call) if is_wait else self._lock(call)
        except OSError as failure:
            error = errno.EBADF if failure.errno == errno.ENOENT else errno.EINVAL
        if error is None:
            call.due = now + min(max((now - call.since) / 8, _SOONEST), _LATEST)
            return False
        with suppress(OSError):
            self._call("ioctl", self._listener, _SEND, _ANSWER.pack(call.id, 0, -error, 0))
        return True

    def _wait(self, call: _Call) -> int | None:
        """The call's error number, 0 for none; or None while it must wait."""
        address, operation, expected, timeout = call.arguments[:4]
        if operation & 0xFF not in (seccomp.FUTEX_WAIT, seccomp.FUTEX_WAIT_BITSET):
            return errno.ENOSYS
        if self._read(call, address, 4) != struct.pack("I", expected & 0xFFFF_FFFF):
            return 0
        if not timeout:
            return None
        seconds, nanoseconds = _TIME.unpack(self._read(call, timeout, _TIME.size))
        if operation & 0xFF == seccomp.FUTEX_WAIT:
            now = time.monotonic() - call.since
        else:
            now = time.time() if operation & _FUTEX_CLOCK_REALTIME else time.monotonic()
        return errno.ETIMEDOUT if now >= seconds + nanoseconds / 1e9 else None

    def _lock(self, call: _Call) -> int | None:
        """As `_wait`."""
        descriptor, command = (each & 0xFFFF_FFFF for each in call.arguments[:2])
        locks = self._locks[Path(f"/proc/{call.thread}/ns/pid").stat().st_ino]
        holder = _shown(call, "status", "Tgid"), descriptor, file_of(call.thread, descriptor)
        if call.number == seccomp.number_of("flock"):
            wanted = Lock(*holder, True, bool(command & _LOCK_EX), *WHOLE_FILE)
            hold, waits = not command & _LOCK_UN, not command & _LOCK_NB
        else:
            kind, *place, _ = _RANGE.unpack(self._read(call, call.arguments[2], _RANGE.size))
            by_descriptor = command >= seccomp.F_OFD_GETLK
            wanted = Lock(*holder, by_descriptor, kind == _F_WRLCK, *_span(call, *place))
            hold, waits = kind != _F_UNLCK, command in (seccomp.F_SETLKW, seccomp.F_OFD_SETLKW)
            if command in (seccomp.F_GETLK, seccomp.F_OFD_GETLK):
                told = _RANGE.pack(*_described(locks.obstacle(wanted)))
                self._copy("process_vm_writev", call, call.arguments[2], told)
                return 0
        if hold and locks.obstacle(wanted):
            return None if waits else errno.EAGAIN
        return 0 if locks.change(wanted, hold) else errno.ENOLCK

    def _read(self, call: _Call, address: int, size: int) -> bytes:
        return self._copy("process_vm_readv", call, address, bytes(size))

    def _copy(self, function: str, call: _Call, address: int, content: bytes) -> bytes:
        buffer = ctypes.create_string_buffer(content, len(content))
        here, there = (
            struct.pack("QQ", at, len(content)) for at in (ctypes.addressof(buffer), address)
        )
        self._call(function, call.thread, here, 1, there, 1, 0)
        return buffer.raw

    def _call(self, function: str, *arguments: object) -> int:
        words = (ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments)
        result: int = getattr(self._libc, function)(*words)
        if result < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return result


def _span(call: _Call, whence: int, start: int, length: int) -> tuple[int, int]:
    descriptor = call.arguments[0] & 0xFFFF_FFFF
    if whence == os.SEEK_CUR:
        start += _shown(call, f"fdinfo/{descriptor}", "pos")
    elif whence == os.SEEK_END:
        start += Path(f"/proc/{call.thread}/fd/{descriptor}").stat().st_size
    first, last = sorted((start, start + length if length else WHOLE_FILE[1]))
    if first < 0 or last > WHOLE_FILE[1]:
        raise OSError(errno.EINVAL)
    return first, last


def _described(lock: Lock | None) -> tuple[int, ...]:
    """As a struct flock. The holder's pid here would mean nothing in the sandbox."""
    if lock is None:
        return _F_UNLCK, 0, 0, 0, 0
    length = 0 if lock.end == WHOLE_FILE[1] else lock.end - lock.start
    return int(lock.exclusive), os.SEEK_SET, lock.start, length, -1


def _shown(call: _Call, file: str, key: str) -> int:
    text = Path(f"/proc/{call.thread}/{file}").read_bytes()
    found = re.search(rf"^{key}:\s*(\d+)".encode(), text, re.MULTILINE)
    return int(found[1]) if found else 0
