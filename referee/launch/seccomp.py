"""Seccomp filters: the system calls that a sandbox is refused, and those that the referee answers.

docs/security.md has the channels between sandboxes that these close.
"""

import errno
import platform
import struct
from collections.abc import Iterable

_Steps = list[tuple[int, int, int, int]]

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_WITHHELD = {  # their numbers on x86-64 and on AArch64
    # Memory that no limit counts.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # Much of the kernel's attack surface.
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Who else opens a file.
    "inotify_init": (253, None),
    "inotify_init1": (294, 26),
    "fanotify_init": (300, 262),
    # Which of a file's pages somebody has read.
    "mincore": (27, 232),
    "cachestat": (451, 451),
    "preadv2": (327, 286),
    "io_setup": (206, 0),
    "process_madvise": (440, 440),
    # Other forms of calls that have a rule below.
    "futex_waitv": (449, 449),
    "futex_wait": (455, 455),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
}
_NUMBERS = {
    **_WITHHELD,
    "fadvise64": (221, 223),
    "fcntl": (72, 25),
    "flock": (73, 32),
    "futex": (202, 98),
    "madvise": (28, 233),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "seccomp": (317, 277),
    "utimensat": (280, 88),
}
F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW = _LOCKING = 5, 6, 7, 36, 37, 38
# These act on the caller's own descriptor. Leases, dnotify and write hints live on the file.
_OWN_FCNTLS = (0, 1, 2, 3, 4, 8, 9, 10, 11, 15, 16, 1030, 1031, 1032)
FUTEX_WAIT, FUTEX_WAIT_BITSET, _ = _SHARED_WAITS = 0, 9, 11
_MADV_PAGEOUT = 21

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_X32_CALLS = 0x4000_0000
_ALLOW, _ASK = [(_RETURN, 0, 0, 0x7FFF_0000)], [(_RETURN, 0, 0, 0x7FC0_0000)]


def knows_this_processor() -> bool:
    return platform.machine() in _ARCHITECTURES


def number_of(call: str) -> int | None:
    """None if this processor has no such call."""
    return _NUMBERS[call][_ARCHITECTURES[platform.machine()][0]]


def refusing_filter(is_build: bool) -> bytes:
    absent, ignored = _fail(errno.ENOSYS), _fail(0)
    rules = dict.fromkeys(_WITHHELD, absent)
    rules["fcntl"] = _if_argument(1, (*_OWN_FCNTLS, *_LOCKING), _ALLOW, _fail(errno.EINVAL))
    # Evicting a file's pages would leave a pattern that the next process could time.
    rules["fadvise64"] = ignored
    rules["madvise"] = _if_argument(2, [_MADV_PAGEOUT], ignored, _ALLOW)
    if is_build:  # a named pipe among a bot's files would join all of its processes
        rules["mknod"] = rules["mknodat"] = _fail(errno.EPERM)
    else:  # all may touch /dev/null. With no times it fails, so that `touch()` creates its file.
        rules["utimensat"] = _if_argument(2, [0], _fail(errno.EPERM), ignored)
    return _program(rules, foreign=absent)


def asking_filter() -> bytes:
    """Passes locks, and waits on memory that may be shared, to the filter's listener."""
    rules = {
        "flock": _ASK,
        "fcntl": _if_argument(1, _LOCKING, _ASK, _ALLOW),
        "futex": _if_argument(1, _SHARED_WAITS, _ASK, _ALLOW, mask=0xFF),
    }
    return _program(rules, foreign=_ALLOW)  # the other filter refuses those


def _program(rules: dict[str, _Steps], foreign: _Steps) -> bytes:
    """`foreign` is for calls by another processor's numbers."""
    steps = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET)]
    steps += [(_IF_EQUAL, len(foreign), 0, _ARCHITECTURES[platform.machine()][1]), *foreign]
    steps += [(_LOAD, 0, 0, _NUMBER_OFFSET), (_IF_AT_LEAST, 0, len(foreign), _X32_CALLS), *foreign]
    for call, rule in rules.items():
        if (number := number_of(call)) is not None:
            steps += _if_equal(number, rule)
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, *_ALLOW])


def _if_argument(
    index: int, values: Iterable[int], then: _Steps, otherwise: _Steps, mask: int = 0xFFFF_FFFF
) -> _Steps:
    load = [(_LOAD, 0, 0, _ARGUMENTS_OFFSET + 8 * index), (_AND, 0, 0, mask)]
    return [*load, *(step for value in values for step in _if_equal(value, then)), *otherwise]


def _if_equal(value: int, then: _Steps) -> _Steps:
    return [(_IF_EQUAL, 0, len(then), value), *then]


def _fail(error: int) -> _Steps:
    """With 0, the call succeeds and does nothing."""
    return [(_RETURN, 0, 0, 0x0005_0000 | error)]
