"""Where a Python bot was when its clock ran out. The SDK prints that on a signal, and ends."""

import re
import signal
import sys
from contextlib import suppress
from itertools import takewhile

import psutil

from referee.launch.process import BotProcess, wait_for_end

_SECONDS = 2
_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
_CALLER = re.compile(r"/arena/(sdk/(bot|hooks|stream)\.py|bots/)")
_OURS = re.compile(r"/arena/(sdk|bots)/|<frozen ")
_LIBRARY = re.compile(r"/arena/(learn|coach)/|/referee/|/lib/python|/packages/[0-9a-f]{24}/")
_MOST_FRAMES = 12


def ask_for_stack(process: BotProcess) -> None:
    """Call just before stopping it: the signal ends any Python process."""
    if sys.platform == "win32":
        return
    asked = []
    for pid in process.tree.pids():
        with suppress(psutil.Error):
            member = psutil.Process(pid)
            if member.name().lower().startswith("python"):
                member.send_signal(signal.SIGVTALRM)
                asked.append(member)
    wait_for_end(asked, _SECONDS)


def stack_in(output: str) -> str:
    """Its frames, innermost last, as in a traceback. There are none if it was between moves."""
    _, found, dump = output.rpartition("Stack (most recent call first):")
    frames = _FRAME.findall(dump) if found else []
    called = takewhile(lambda file: not _CALLER.search(file), (frame[0] for frame in frames))
    if all(_OURS.search(file) or _LIBRARY.search(file) for file in called):
        return ""
    shown = reversed([each for each in frames if not _OURS.search(each[0])][:_MOST_FRAMES])
    return "\n".join(f'  File "{file[-200:]}", line {n}, in {name[:80]}' for file, n, name in shown)
