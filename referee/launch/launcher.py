"""Starts bots' programs."""

import errno
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from referee.launch.affinity import on_any_core
from referee.launch.priority import share_priority
from referee.launch.process import BotProcess
from referee.launch.program import Limits, Program
from referee.launch.sandbox import USER, Sandbox
from referee.launch.starter import starter
from referee.launch.user_site import user_site_variables
from referee.messages import Message, MessageError

_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "BLIS", "NUMBA", "RAYON")
_ALWAYS = {
    **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONUNBUFFERED": "1",  # or a killed bot's last lines would be lost
    "GRPC_VERBOSITY": "ERROR",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # or the order of a set could change a seeded run
}
_HEAP_PERCENT = 70  # the rest is for the runtime itself
_BOTS_OWN_ERRORS = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.EISDIR, errno.E2BIG)


class LaunchError(MessageError):
    """The program cannot start, through its own fault."""


@dataclass(frozen=True)
class Launcher:
    """With no limits it starts the user's own bots, which see the user's environment."""

    limits: Limits | None = None
    sandbox: Sandbox | None = None
    echo: Callable[[str, str], None] | None = None
    """Given a bot's name and each line that it prints."""

    def start(self, program: Program, address: str, token: str) -> BotProcess:
        environment = {
            **(self._bare_environment(self.limits) if self.limits else os.environ),
            **_ALWAYS,
            **program.environment,
            "REFEREE_ADDRESS": address,
            "REFEREE_TOKEN": token,
        }
        command = list(program.command)
        if "/" in command[0] or (program.folder / command[0]).is_file():
            command[0] = str(program.folder / command[0])
        with ExitStack() as files:
            descriptors: list[int] = []
            status = None
            if self.sandbox:
                status = tempfile.TemporaryFile()  # noqa: SIM115 (the process closes it)
                wrapping = program, environment, self.limits, files, status.fileno()
                command, descriptors = self.sandbox.wrap(*wrapping)
                environment = {}
            spawn = partial(_spawn, command, program.folder, environment, descriptors)
            try:
                process = starter().thread.submit(spawn).result() if self.sandbox else spawn()
            except OSError as error:
                if self.sandbox or error.errno not in _BOTS_OWN_ERRORS:
                    raise
                cause = Message(
                    "cannot_run",
                    "Cannot run {program}: {reason}.",
                    program=program.command[0],
                    reason=error.strerror,
                )
                raise LaunchError(cause) from None
        share_priority(process.pid)
        echo = self.echo and partial(self.echo, program.name)
        return BotProcess(
            process, self.limits, echo, status, self.sandbox.wrappers if self.sandbox else 0
        )

    def _bare_environment(self, limits: Limits) -> dict[str, str]:
        home = "/tmp" if self.sandbox else tempfile.gettempdir()
        build = {"ARENA_INTERPRETED": "1"} if os.environ.get("ARENA_INTERPRETED") else {}
        path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"  # our Python first
        basics = {"PATH": path, "HOME": home, "LANG": "C.UTF-8", "USER": USER, "LOGNAME": USER}
        return {**basics, **_heap_sizes(limits.memory_mb), **build, **user_site_variables()}


def _spawn(
    command: list[str], folder: Path, environment: dict[str, str], descriptors: list[int]
) -> subprocess.Popen[bytes]:
    with on_any_core():
        return subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=descriptors,
            start_new_session=True,  # no terminal to type into, and one group to kill
        )


def _heap_sizes(megabytes: int) -> dict[str, str]:
    """Left alone, these runtimes size their heaps by the machine, and pass the bot's limit."""
    heap = megabytes * _HEAP_PERCENT // 100
    return {
        "JAVA_TOOL_OPTIONS": f"-Xmx{heap}m -XX:ActiveProcessorCount=1 -XX:-UsePerfData",
        "NODE_OPTIONS": f"--max-old-space-size={megabytes}",
        "GOMEMLIMIT": f"{heap}MiB",
        "DOTNET_GCHeapHardLimit": f"{megabytes << 20:x}",
    }
