"""Prints text that users wrote, without letting it drive the terminal."""

import shlex
import subprocess
import sys
import unicodedata

from arena.i18n import word
from referee.messages import Message

_DIRECTION_MARKS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode() if _is_control(char) else char
        for char in text.replace("\r\n", "\n")
    )


def _is_control(char: str) -> bool:
    if char in "\n\t":
        return False
    return unicodedata.category(char) in ("Cc", "Cs") or char in _DIRECTION_MARKS


def quoted(*words: str) -> str:
    """Words to type in this system's shell. That of Windows knows no single quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def _worded(text: str | Message) -> str:
    return printable(text if isinstance(text, str) else word(text))


def say(text: str | Message = "", end: str = "\n") -> None:
    """Print part of the result."""
    print(_worded(text), end=end, flush=True)


def note(text: str | Message) -> None:
    """Print something that is not the result: progress, a warning or an error."""
    print(_worded(text) + "\n", end="", file=sys.stderr, flush=True)  # one write: bots share it
