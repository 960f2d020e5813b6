"""The interpreters and compilers that bots may name, and what a sandbox must show of each."""

import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from arena.bots.errors import MachineError
from arena.bots.source import Source
from arena.bots.toolchains import LANGUAGE_OF, TOOLCHAINS, which
from arena.i18n import word
from referee.launch import Program
from referee.launch.sandbox import Sandbox
from referee.messages import Message

OTHER_RUNTIMES = ("node", "java", "ruby", "perl", "php", "bash")
COMPILERS = ("gcc", "g++", "clang", "clang++", "make", "javac", "rustc", "cargo", "go")


class Runtime(NamedTuple):
    program: Path
    shown: list[Path]
    environment: dict[str, str]
    """What a build that begins with it needs."""


def needed_runtimes(source: Source) -> list[str]:
    """What a worker must have to build and run this bot, as `available_runtimes` names it."""
    named = {source.command[0], *(source.build or [])[:1]}
    return [name for name in OTHER_RUNTIMES + COMPILERS if name in named]


def find_runtime(name: str) -> Runtime:
    """Raises `MachineError` if this machine lacks it."""
    if not (found := which(name)):
        raise MachineError(
            "runtime_not_installed",
            "This bot needs {name}, which is not on this machine's PATH. Install it first.",
            name=name,
        )
    link = Path(found).absolute()
    real = link.resolve()
    # snap, Volta and mise link every tool to one program, which acts by the name it is called by.
    program = real if real.name == link.name else link
    # A conda environment, a JDK or a toolchain is a whole folder.
    homes = [folder for folder in real.parents if (folder / "conda-meta").is_dir()][:1]
    home = real.parent.parent
    if any(
        (home / mark).exists() for mark in ("release", "lib/rustlib", "libexec/gcc", "pkg/tool")
    ):
        homes.append(home)
    environment = {"GOTOOLCHAIN": "local"} if name == "go" else {}  # or it would try to download
    if homes:  # cargo looks on the PATH for rustc, and that for its linker
        folders = link.parent, Path(sys.executable).parent, os.environ.get("PATH", ""), os.defpath
        environment["PATH"] = os.pathsep.join(map(str, folders))
    return Runtime(program, [program, *homes], environment)


def fetch_runtimes(source: Source, tell: Callable[[str], None]) -> None:
    """Those that a bot needs and this machine lacks, if they can be fetched."""
    for name in needed_runtimes(source):
        if name in LANGUAGE_OF and not which(name) and sys.platform != "win32":
            TOOLCHAINS[LANGUAGE_OF[name]].fetch(tell, lambda progress: tell(word(progress)))


@cache
def python_paths() -> tuple[Path, ...]:
    """This Python with its libraries. Of a checkout, only the two packages that the SDK uses."""
    paths = {Path(sys.prefix), Path(sys.base_prefix)}
    executable = Path(sys.executable)
    while executable.is_symlink():
        executable = executable.parent / executable.readlink()
        paths.add(executable if executable.is_symlink() else executable.resolve())
    for package, depth in (("arena", 0), ("referee", 0), ("grpc", 1), ("numpy", 1)):
        if (spec := find_spec(package)) and spec.origin:
            paths.add(Path(spec.origin).parents[depth])
    return tuple(path for path in paths if ".." not in path.parts)


def sandbox_problem(sandbox: Sandbox) -> Message | None:
    """Why not even the simplest Python bot could run in it."""
    with tempfile.TemporaryDirectory(prefix="escoba-") as folder:
        Path(folder).chmod(0o755)
        command = [sys.executable, "-c", "import arena.sdk"]
        return sandbox.problem(Program("trial", Path(folder), command, {}, python_paths()))


def available_runtimes() -> dict[str, str]:
    """Each runtime on this machine, with its version."""
    from importlib.metadata import version

    found = {"python": f"{platform.python_version()} (NumPy {version('numpy')})"}
    for name in OTHER_RUNTIMES + COMPILERS:
        if which(name) and (number := _version(find_runtime(name).program)):
            found[name] = number
    return found


def _version(program: Path) -> str | None:
    real = program.resolve()
    release = real.parent.parent / "release"
    if program.stem in ("java", "javac") and release.is_file():  # much quicker than asking
        said = release.read_text().partition("JAVA_VERSION=")[2]
    else:
        option = "version" if program.stem == "go" else "--version"
        said = subprocess.run([program, option], capture_output=True, text=True).stdout
    number = re.search(r'\d+\.\d+(\.\d+)?|(?<=^")\d+', said)
    return number[0] if number else None
