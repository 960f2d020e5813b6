"""The languages whose compilers and runtimes can be fetched from conda-forge."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.machine.fetch import Tell, fetch, fetched
from referee.messages import Message

_C_COMPILER = ("gcc",) if sys.platform == "linux" else ()  # rustc links with `cc`


class Toolchain(NamedTuple):
    programs: tuple[str, ...]
    """What a bot's build or command may name."""
    package: str
    major: str | None = None
    also: tuple[str, ...] = ()

    def fetched(self) -> Path | None:
        """The folder of its programs, if it is in the cache."""
        return fetched(self.package, self.major)

    def fetch(self, tell: Tell, progress: Callable[[Message], None]) -> None:
        fetch(self.package, tell, self.major, also=self.also, progress=progress)


TOOLCHAINS = {
    "rust": Toolchain(("rustc", "cargo"), "rust", also=_C_COMPILER),
    "go": Toolchain(("go",), "go-nocgo"),
    "java": Toolchain(("javac", "java"), "openjdk", "21"),
    "node": Toolchain(("node",), "nodejs", "22"),
    "cpp": Toolchain(("g++", "gcc"), "gxx"),
}
LANGUAGE_OF = {program: name for name, each in TOOLCHAINS.items() for program in each.programs}


def toolchain_programs() -> list[str | None]:
    """Where each is now. That changes when a language is fetched, installed or removed."""
    return [which(name) for name in LANGUAGE_OF]


def which(name: str) -> str | None:
    """The machine's own program, unless part of its toolchain is missing and all was fetched.

    Two halves would not do: an old `java` cannot run what a new `javac` wrote.
    """
    toolchain = TOOLCHAINS.get(LANGUAGE_OF.get(name, ""))
    if toolchain and not all(map(_installed, toolchain.programs)) and (at := toolchain.fetched()):
        return shutil.which(name, path=at)
    return _installed(name)


def _installed(name: str) -> str | None:
    found = shutil.which(name)
    if found and LANGUAGE_OF.get(name) == "rust":
        if not (shutil.which("cc") or sys.platform == "win32"):
            return None
        if rustup := shutil.which("rustup", path=Path(found).parent):
            return _behind_rustup(rustup, name)
    return found


@cache
def _behind_rustup(rustup: str, name: str) -> str | None:
    """Its stand-ins look for the toolchain in the user's home, which no sandbox has."""
    said = subprocess.run([rustup, "which", name], capture_output=True, text=True, cwd=os.sep)
    return None if said.returncode else said.stdout.strip()
