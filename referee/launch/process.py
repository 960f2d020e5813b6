"""A running bot."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import IO

import psutil

from referee.launch.freezer import Freezer
from referee.launch.output import Output
from referee.launch.program import Limits
from referee.launch.tree import ProcessTree, Usage, exceeds_memory, largest_stack, threads_in
from referee.messages import Message, MessageError

_KILL_SECONDS = 5


def describe_exit(status: int) -> str:
    """`exit_cause` in words, for a log."""
    return str(MessageError(exit_cause(status)))


def exit_cause(status: int) -> Message:
    """How a process ended, as the rest of a sentence about it."""
    number = -status if status < 0 else status - 128  # a sandbox reports a signal as a shell does
    if number in list(signal.Signals):
        return Message(
            "exit_by_signal", "was killed by {signal}", signal=signal.Signals(number).name
        )
    return Message("exit_with_status", "ended with status {status}", status=status)


class SandboxError(MessageError):
    """The sandbox failed, or was killed from outside. That is never the bot's fault."""


class BotProcess:
    def __init__(
        self,
        process: subprocess.Popen[bytes],
        limits: Limits | None,
        echo: Callable[[str], None] | None,
        sandbox_status: IO[bytes] | None,
        wrappers: int,
    ) -> None:
        assert process.stdout
        self._process = process
        self._limits, self._wrappers = limits, wrappers
        self._sandbox_status = sandbox_status
        self.tree = ProcessTree(process.pid, wrappers)
        self.freezer = Freezer(self.tree, dies_with_referee=sandbox_status is not None)
        self.output = Output(process.stdout, (limits or Limits()).log_kb * 1024, echo)

    def exit_status(self, wait: float = 0) -> int | None:
        deadline = time.monotonic() + wait
        while self._process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.002)  # Popen.wait backs off to 50 ms, which would add up over a tournament
        if self._process.returncode is not None and self._sandbox_status:
            self._sandbox_status.seek(0)
            if b'"exit-code"' not in self._sandbox_status.read():
                said = [line for line in self.output.finish().splitlines() if "bwrap" in line]
                ending = exit_cause(self._process.returncode)
                raise SandboxError(
                    "sandbox_ended", "The sandbox {ending}. {said}", ending=ending, said=said[-1:]
                )
        return self._process.returncode

    def usage(self) -> Usage:
        return self.tree.usage()

    def breach(self) -> Message | None:
        """The limit that it has passed, if any."""
        if self._limits is None:
            return None
        family = self.tree.inner()
        pids = list(family)
        if exceeds_memory(pids, self._limits.memory_mb << 20):
            if 2 * largest_stack(pids) > self._limits.memory_mb << 20:
                return Message(
                    "stopped_for_stack",
                    "Its stack overflowed: it was stopped for using more than {megabytes} MB of "
                    "memory. Look for a recursion that never ends, or for very large local "
                    "variables.",
                    megabytes=self._limits.memory_mb,
                )
            return Message(
                "stopped_for_memory",
                "It was stopped for using more than {megabytes} MB of memory.",
                megabytes=self._limits.memory_mb,
            )
        # The kernel refuses it more, and a runtime that is refused a thread tends to hang.
        if len(threads_in(family)) + self._wrappers >= self._limits.processes:
            return Message(
                "stopped_for_threads",
                "It was stopped for having {threads} processes and threads.",
                threads=self._limits.processes,
            )
        return None

    def stop(self) -> str:
        """End it and all that it started. Returns what it printed."""
        family = []
        if self._process.poll() is None:
            for pid in self.tree.pids():
                with suppress(psutil.Error):
                    family.append(psutil.Process(pid))
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        self._process.wait()
        self.freezer.close()
        if self._sandbox_status:
            self._sandbox_status.close()
        wait_for_end(family, _KILL_SECONDS)
        return self.output.finish()


def wait_for_end(processes: Collection[psutil.Process], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.002)
    return True


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
