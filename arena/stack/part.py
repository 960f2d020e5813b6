"""One part of an arena as a process: its start, its log, its end and what it leaves behind."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from arena.machine.home import PART_MARK, Home
from arena.stack.processes import kill_all
from arena.words.errors import ArenaError
from referee.launch import describe_exit

LOG_BYTES = 5_000_000


class Part:
    """A process that the supervisor runs. Subclasses say when it is ready, and what is its own."""

    stop_signal = signal.SIGTERM

    def __init__(
        self,
        home: Home,
        name: str,
        command: Sequence[str | Path] = (),
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        self.home = home
        self.name = name
        self.command = command
        self.environment = environment
        self.folder = home.path
        self.log = home.logs / f"{name}.log"
        self.process: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def pid(self) -> int | None:
        return self.process.pid if self.process and self.process.poll() is None else None

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env={**self.environment, PART_MARK: self.home.mark(self.name)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C goes to the supervisor, which stops parts in order
            )

    def is_ready(self) -> bool:
        return self.pid is not None

    def said(self) -> list[str]:
        """The lines of its log since it was started."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace").strip().splitlines()

    def check_alive(self) -> None:
        """Raise, with the part's own last words, if it has ended."""
        if self.process is None or self.process.poll() is None:
            return
        if self.home.is_low_on_disk():
            raise ArenaError(
                "home_disk_full",
                "The disk of {home} is full. Free some space, and start the arena again. Nothing "
                "is lost.",
                home=str(self.home.path),
            )
        ending = describe_exit(self.process.returncode)
        raise ArenaError(
            "part_ended",
            "The arena's {part} {ending} as it started (see {log}).\n{said:lines}",
            part=self.name,
            ending=ending,
            log=str(self.log),
            said=self.said()[-4:],
        )

    def ask_to_stop(self) -> None:
        if self.process:
            self.process.send_signal(self.stop_signal)

    def finish(self, deadline: float = 0) -> None:
        """Wait for the part until a monotonic deadline, then end all that is left of it."""
        if self.process:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(max(0, deadline - time.monotonic()))
        self.kill_leftovers()
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def kill_leftovers(self) -> bool:
        """Kill this part's processes, of this run or an earlier one, and say if there were any.

        They are known by what they are, never by a stored pid, which may be another's by now.
        """
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and self.owns(process):
                    found.append(process)
        kill_all(found)
        return bool(found)

    def owns(self, process: psutil.Process) -> bool:
        return process.environ().get(PART_MARK) == self.home.mark(self.name)


def trim_log(log: Path) -> None:
    """Move a full log's text to NAME.log.1. Its writer appends, so it needs no telling."""
    with suppress(OSError):  # a full disk must not end the supervisor
        if log.stat().st_size > LOG_BYTES:
            with log.open("r+b") as full:
                try:
                    full.seek(-LOG_BYTES, os.SEEK_END)
                    with log.with_suffix(".log.1").open("wb") as older:
                        shutil.copyfileobj(full, older)
                finally:
                    full.truncate(0)
