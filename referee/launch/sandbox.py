"""The bubblewrap sandbox. docs/security.md says what it does and does not protect."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from referee.launch.program import Limits, Program
from referee.launch.seccomp import knows_this_processor, refusing_filter
from referee.launch.starter import starter
from referee.launch.user_site import user_site_folders, user_site_variables
from referee.messages import Message

_FOLDER = "/bot"
_SOCKET = "/run/referee"
_NOBODY = 65534
_TEMPORARY_BYTES, _BUILD_TEMPORARY_BYTES = 32 << 20, 512 << 20
_PROCESSORS = "/sys/devices/system/cpu"  # torch and onnxruntime read it
USER = "bot"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives")
_SYSTEM_PATTERNS = ("ld.so.cache", "java*", "ssl/openssl.cnf", "localtime")  # in /etc
_TOOLS = "/usr/bin:/bin:/usr/sbin:/sbin"
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


def is_recent(bwrap: str) -> bool:
    """Whether this bubblewrap has the options that the sandbox relies on."""
    return b"--disable-userns" in subprocess.run([bwrap, "--help"], capture_output=True).stdout


def limits_each_sandbox_apart() -> bool:
    """Before Linux 5.14, a bot's limit on processes counted those of every other sandbox too."""
    return [*map(int, re.findall(r"\d+", platform.release())[:2])] >= [5, 14]


def open_channels() -> Message | None:
    """The direct channels between two sandboxes that this machine cannot close."""
    if not knows_this_processor():
        return Message(
            "channels_open_processor",
            "The arena cannot filter system calls on {processor}, so two bots that run at once "
            "can signal through the files that both can read. Host it on x86-64 or AArch64.",
            processor=platform.machine(),
        )
    return (
        None
        if starter().has_go_between
        else Message(
            "channels_open_locks",
            "This machine does not let the arena answer its bots' system calls, so two bots that "
            "run at once can signal through file locks and futexes. Gradings on the same deals "
            "stay safe. Use Linux 5.0 or later, and in a container run the worker as an ordinary "
            "user.",
        )
    )


@dataclass(frozen=True)
class Sandbox:
    bwrap: str = "bwrap"
    hidden: Sequence[Path] = ()
    """Folders to blank out, should they lie inside one that bots may read."""

    @property
    def wrappers(self) -> int:
        """The processes of bubblewrap that stay outside, where a bot cannot reach them."""
        return 3 if os.geteuid() == 0 else 1

    def problem(self, trial: Program) -> Message | None:
        """Why a program that ought to work cannot run in the sandbox, and how to fix that."""
        if sys.platform != "linux":
            return Message(
                "sandbox_needs_linux",
                "The sandbox needs Linux. Host the arena on Linux, or in WSL on Windows.",
            )
        if not (bwrap := shutil.which(self.bwrap)):
            return Message(
                "sandbox_not_installed",
                "bubblewrap is not installed. "
                "<command>Install it: apt install bubblewrap. "
                "<page>Install it on the worker's machine.",
            )
        with ExitStack() as files:
            command, descriptors = self.wrap(trial, trial.environment, Limits(), files)
            done = subprocess.run(command, capture_output=True, pass_fds=descriptors, env={})
        if done.returncode == 0:
            return None
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return Message(
            "sandbox_cannot_start",
            "The sandbox cannot start: {said}. {remedy} See docs/security.md.",
            said=said.rstrip("."),
            remedy=_remedy(bwrap),
        )

    def wrap(
        self,
        program: Program,
        environment: Mapping[str, str],
        limits: Limits | None,
        files: ExitStack,
        status: int | None = None,
    ) -> tuple[list[str], list[int]]:
        """The command that runs a program sandboxed, and the descriptors that it must inherit.

        The file `status` gets an "exit-code" only if the program ran, and ended by itself.
        """
        bwrap = shutil.which(self.bwrap) or self.bwrap
        readable = [*_system(), *program.read_only]
        shown = list(_show(readable))
        environment = {**user_site_variables(), **environment}
        own = {_FOLDER: str(program.folder)}
        if address := environment.get("REFEREE_ADDRESS"):
            own[_SOCKET] = address.removeprefix("unix:")
            environment = {**environment, "REFEREE_ADDRESS": f"unix:{_SOCKET}"}

        command = []
        if os.geteuid() == 0:
            # No limit on processes binds root, so become nobody first. The outer sandbox brings
            # the files out from under folders that only root may enter.
            command += [bwrap, "--die-with-parent", "--unshare-pid", "--dev", "/dev"]
            command += [
                "--bind",
                "/proc",
                "/proc",
                "--dir",
                "/tmp",
                *shown,
                *_bind(own, program.is_build),
            ]
            command += ["--ro-bind", bwrap, "/bwrap/bin/bwrap", *_libraries_beside(bwrap)]
            command += [_tool("setpriv"), f"--reuid={_NOBODY}", f"--regid={_NOBODY}"]
            command += ["--clear-groups", "--inh-caps=-all"]
            bwrap, own = "/bwrap/bin/bwrap", {place: place for place in own}
        command += [bwrap, "--die-with-parent", "--unshare-all", "--unshare-user"]
        command += ["--disable-userns", "--hostname", "arena", "--proc", "/proc", "--dev", "/dev"]
        size = _BUILD_TEMPORARY_BYTES if program.is_build else _TEMPORARY_BYTES
        command += ["--size", str(size), "--tmpfs", "/tmp"]
        command += ["--size", str(_TEMPORARY_BYTES), "--tmpfs", "/dev/shm"]
        command += [*shown, *_bind(own, program.is_build), *self._blank(readable)]
        user, group = (os.geteuid(), os.getegid()) if os.geteuid() else (_NOBODY, _NOBODY)
        passwd = _descriptor_of(f"{USER}:x:{user}:{group}::/tmp:/bin/sh\n".encode(), files)
        command += ["--file", str(passwd), "/etc/passwd"]
        descriptors = [passwd] if status is None else [passwd, status]
        for place in _places_of(program.withheld, readable):
            if place.is_dir():
                command += ["--tmpfs", str(place), "--remount-ro", str(place)]
            else:
                descriptors.append(_descriptor_of(b"", files))
                command += ["--perms", "0000", "--ro-bind-data", str(descriptors[-1]), str(place)]
        command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", _FOLDER]

        # From a file, since any user can read a command line, and it would hold the token.
        settings = b"".join(
            os.fsencode(f"--setenv\0{name}\0{value}\0") for name, value in environment.items()
        )
        refusals = refusing_filter(program.is_build) if knows_this_processor() else b""
        command += [] if status is None else ["--json-status-fd", str(status)]
        for option, content in (("--args", settings), ("--seccomp", refusals)):
            if content:
                descriptors.append(_descriptor_of(content, files))
                command += [option, str(descriptors[-1])]

        first, *arguments = program.command
        if "/" not in first and (program.folder / first).is_file():
            first = f"./{first}"
        return [*command, *_prlimit(limits or Limits()), first, *arguments], descriptors

    def _blank(self, shown: Sequence[Path]) -> Iterator[str]:
        for folder in self.hidden:
            inside = any(folder.is_relative_to(path) for path in shown)
            if inside and folder.is_dir() and not any(p.is_relative_to(folder) for p in shown):
                yield from ("--tmpfs", str(folder), "--remount-ro", str(folder))


def _remedy(bwrap: str) -> Message:
    """What most likely forbids the sandbox's namespaces on this machine, and how to allow them."""
    restricted = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1"
    if any(mark.exists() for mark in _CONTAINER_MARKS):
        on_the_host = (
            Message(
                "sandbox_remedy_container_host",
                "Its host must also set kernel.apparmor_restrict_unprivileged_userns=0.",
            )
            if restricted
            else None
        )
        return Message(
            "sandbox_remedy_container",
            "A container must run with seccomp, AppArmor and system paths unconfined. {host}",
            host=on_the_host,
        )
    if restricted:  # a profile binds to the real path, and a fetched bubblewrap is not in /usr/bin
        return Message(
            "sandbox_remedy_apparmor",
            "AppArmor restricts user namespaces here. Give {path} a profile that allows `userns`.",
            path=str(Path(bwrap).resolve()),
        )
    return Message(
        "sandbox_remedy_namespaces",
        "It needs bubblewrap 0.8 or later, util-linux, and user namespaces.",
    )


def _system() -> list[Path]:
    settings = [path for pattern in _SYSTEM_PATTERNS for path in Path("/etc").glob(pattern)]
    paths = (*map(Path, _SYSTEM), Path(_PROCESSORS), *settings, *user_site_folders())
    return [path for path in paths if path.exists()]


@lru_cache(256)  # pathlib takes longer over this than bubblewrap does to start
def _outermost(paths: tuple[Path, ...]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not any(path.is_relative_to(other) for other in kept):
            kept.append(path)
    return kept


def _show(paths: Sequence[Path]) -> Iterator[str]:
    """Options that show each path, read-only, in its own place."""
    for path in _outermost(tuple(paths)):
        # Left to make the parents itself, bubblewrap would let only their owner in.
        yield from ("--dir", str(path.parent), "--ro-bind", str(path), str(path))


def _places_of(paths: Sequence[Path], shown: Sequence[Path]) -> Iterator[Path]:
    """Wherever a sandbox would see them. /lib may be a link to /usr/lib, and both are shown."""
    reals = {path.resolve() for path in paths if path.exists()}
    for root in _outermost(tuple(shown)) if reals else ():
        real_root = root.resolve()
        for real in reals:
            if real.is_relative_to(real_root):
                yield root / real.relative_to(real_root)


def _bind(sources: Mapping[str, str], writable: bool) -> Iterator[str]:
    for place, source in sources.items():
        option = "--bind" if writable else "--ro-bind"
        yield from ("--dir", str(Path(place).parent), option, source, place)


def _descriptor_of(content: bytes, files: ExitStack) -> int:
    file = files.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
    file.write(content)
    file.seek(0)
    return file.fileno()


def _libraries_beside(bwrap: str) -> list[str]:
    """A fetched bubblewrap finds its libraries in ../lib."""
    libraries = Path(bwrap).parent.parent / "lib"
    opened = ["--chmod", "0755", "/bwrap", "--chmod", "0755", "/bwrap/bin"]
    return ["--ro-bind-try", str(libraries), "/bwrap/lib", *opened]


def _prlimit(limits: Limits) -> list[str]:
    # Runtimes reserve far more than they touch, so these only stop a runaway between two polls of
    # the memory that is really in use.
    memory = limits.memory_mb << 20
    return [
        _tool("prlimit"),
        f"--nproc={limits.processes}",
        f"--data={2 * memory + (2 << 30)}",
        *_stack(),
        "--nofile=1024",
        "--core=0",
        "--msgqueue=0",
        "--",
    ]


def _stack() -> list[str]:
    """No limit, so that it counts as memory. Any number would also size each thread's stack."""
    import resource

    may_lift = resource.getrlimit(resource.RLIMIT_STACK)[1] == resource.RLIM_INFINITY
    return ["--stack=unlimited"] if may_lift else []


def _tool(name: str) -> str:
    return shutil.which(name, path=_TOOLS) or name
