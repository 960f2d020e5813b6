"""A seccomp filter that withholds system calls which no bot needs.

Some hold memory that no limit counts; the others are much of the kernel's attack surface.
"""

import errno
import platform
import struct

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_WITHHELD = {  # their numbers on x86-64 and on AArch64
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    "io_uring_setup": (425, 425),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_X32_CALLS = 0x4000_0000
_ALLOW, _REFUSE = 0x7FFF_0000, 0x0005_0000 | errno.ENOSYS


def seccomp_filter() -> bytes | None:
    """The filter as a BPF program; None on a processor whose numbers are not listed here."""
    if platform.machine() not in _ARCHITECTURES:
        return None
    column, architecture = _ARCHITECTURES[platform.machine()]
    refusals = [(_IF_AT_LEAST, _X32_CALLS), *((_IF_EQUAL, n[column]) for n in _WITHHELD.values())]
    program = [
        (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_IF_EQUAL, 0, len(refusals) + 2, architecture),
        (_LOAD, 0, 0, _NUMBER_OFFSET),
        *((test, len(refusals) - at, 0, value) for at, (test, value) in enumerate(refusals)),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _REFUSE),
    ]
    return b"".join(struct.pack("HBBI", *step) for step in program)
