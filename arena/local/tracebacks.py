"""Python's tracebacks in what a bot prints. A run starts a bot many times, and shows each once."""

import threading
from collections.abc import Callable

from arena.sdk.hooks import HOOK_RAISED

_STACK = "Stack (most recent call first):"  # what the SDK prints when its clock runs out
_OPENINGS = ("Traceback (most recent call last):", _STACK, HOOK_RAISED.rstrip())
_LINKS = ("During handling of the above exception", "The above exception was the direct cause")
_this_process = threading.local()  # a thread of its own reads each process


class _Reader:
    def __init__(self) -> None:
        self.tracebacks: list[list[str]] = []
        self._in_frames = self._just_ended = False

    def takes(self, line: str) -> bool:
        """Whether this line is part of one."""
        is_link = self._just_ended and line.startswith(_LINKS)
        # A syntax error has no heading.
        opens = line.startswith(_OPENINGS) or (line.startswith('  File "') and ", line " in line)
        if self._in_frames or is_link:
            self._in_frames = is_link or opens or line[:1] in ("", " ")
            self._just_ended = not self._in_frames
        elif opens:
            self.tracebacks.append([])
            self._in_frames = True
        elif line or not self._just_ended:
            self._just_ended = False
            return False
        self.tracebacks[-1].append(line)
        return True


def echo_all_but_tracebacks(echo: Callable[[str, str], None], name: str, line: str) -> None:
    reader = vars(_this_process).setdefault("reader", _Reader())
    if not reader.takes(line):
        reader.tracebacks.clear()
        echo(name, line)
    del reader.tracebacks[:-1]


def tracebacks_in(output: str) -> list[str]:
    """Each ends with its error."""
    reader = _Reader()
    for line in output.splitlines():
        reader.takes(line)
    return ["\n".join(each).rstrip() for each in reader.tracebacks if each[0] != _STACK]
