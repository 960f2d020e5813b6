"""The author's program, as lines in and lines out. Threads do the waiting, as Windows needs."""

import os
import subprocess
import sys
import time
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Full, Queue, SimpleQueue
from threading import Thread

from referee.wire.line_reader import LINE_START

_LONGEST_LINE = 4096
_CHUNK = 65536
_EXIT_SECONDS = 0.8  # within the second that the referee gives a bot to exit


class Ended(Exception):
    """The program has closed its stdout."""


class Child:
    """Making one starts the program, and returns when it is ready for its first turn."""

    def __init__(self, command: Sequence[str]) -> None:
        its_input, self._input = os.pipe()
        try:
            self._process = subprocess.Popen(command, stdin=its_input, stdout=subprocess.PIPE)
        except OSError as error:
            sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
        self.lines: deque[str] = deque()
        """Whole lines that it has printed, and that nobody has taken."""
        self.lines_taken = 0
        self._partial = b""
        self._asked = self._stopped = self._ended = False
        self._written: SimpleQueue[bytes | None] = SimpleQueue()
        self._printed: Queue[bytes] = Queue(32)  # so that a flood blocks, and fills no memory
        os.write(self._input, LINE_START)
        Thread(target=self._write_all, daemon=True).start()
        Thread(target=self._read_all, daemon=True).start()
        # A program that reads has finished loading. It is given the start that every line has, so
        # that the bridge can see it read, and join only then, with the clock yet to start.
        while _unread(its_input) and self._printed.empty():
            time.sleep(0.002)
        os.close(its_input)

    def write(self, lines: bytes) -> None:
        """Never blocks."""
        self._written.put(lines if self._asked else lines.removeprefix(LINE_START))
        self._asked = True

    def wait_for_line(self, seconds: float) -> bool:
        """Whether `lines` now has one. Raises `Ended` if none will ever come."""
        while not self.lines:
            if self._ended:
                raise Ended
            try:
                chunk = self._printed.get(timeout=seconds)
            except Empty:
                return False
            self._ended = not chunk
            *whole, self._partial = (self._partial + chunk).split(b"\n")
            if len(self._partial) > _LONGEST_LINE:
                whole, self._partial = [*whole, self._partial], b""
            if whole:
                # .NET's output can begin with a byte order mark.
                self.lines.extend(b"\n".join(whole).decode("utf-8-sig", "replace").split("\n"))
        return True

    def take_line(self) -> str:
        self.lines_taken += 1
        return self.lines.popleft()

    def skip_lines(self, count: int) -> None:
        self.lines_taken += count
        for _ in range(count):
            self.lines.popleft()

    def may_wait_for_input(self) -> bool:
        """False if it is seen to be at something else. Only Linux shows what a thread waits for."""
        if self._partial or not (threads := Path(f"/proc/{self._process.pid}/task")).exists():
            return True
        with suppress(OSError):
            return any("pipe" in each.read_text() for each in threads.glob("*/wchan"))
        return False

    def finish(self) -> int:
        """End its input, and let it exit. Returns its status, as a shell would."""
        if self._asked:  # else it would take the start of a line for a turn
            self._written.put(None)
        if self._asked or self._ended:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_SECONDS)
        self.kill()
        status = self._process.returncode
        return 128 - status if status < 0 else status

    def kill(self) -> None:
        """End it, and whatever it started."""
        if self._process.poll() is None:
            import psutil  # slow to load, and seldom needed

            with suppress(psutil.Error):
                program = psutil.Process(self._process.pid)
                for process in (program, *program.children(recursive=True)):
                    with suppress(psutil.Error):
                        process.kill()
            self._process.wait()
        self._stopped = True
        self._written.put(None)

    def _write_all(self) -> None:
        with suppress(OSError), os.fdopen(self._input, "wb") as pipe:
            while data := self._written.get():
                pipe.write(data)
                pipe.flush()

    def _read_all(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while True:
                chunk = os.read(pipe.fileno(), _CHUNK)
                if chunk == BOM_UTF8:  # written as its stdout is opened, while it may still load
                    continue
                while not self._stopped:
                    with suppress(Full):
                        self._printed.put(chunk, timeout=0.5)
                        break
                if self._stopped or not chunk:
                    return


def _unread(pipe: int) -> bool:
    if sys.platform == "win32":  # it cannot say, so there a program loads on its clock
        return False
    import select

    return bool(select.select([pipe], [], [], 0)[0])
