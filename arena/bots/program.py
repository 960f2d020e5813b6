"""Makes a bot ready to run on this machine: its packages, its build and its real command."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from arena.bots.allowance import LOCAL, Allowance
from arena.bots.build import built_copy
from arena.bots.packages import install
from arena.bots.runtimes import find_runtime, needed_runtimes, python_paths
from arena.bots.scripts import needs_mending
from arena.bots.source import Source
from referee.launch import Program

BRIDGE = (sys.executable, "-P", "-m", "arena.bots.lines")
_PYTHON = re.compile(r"(python[\d.]*|py)(\.exe)?", re.IGNORECASE)
_PY_LAUNCHER_VERSION = re.compile(r"-3[\d.]*")
_SDK_IMPORTS = sys.stdlib_module_names | {"arena", "referee", "grpc", "typing_extensions"}


def program_of(
    source: Source, name: str, tell: Callable[[str], None], allowance: Allowance = LOCAL
) -> Program:
    """Raises `BotError` for what its author must mend, and `MachineError` for anything else."""
    runtimes = {each: find_runtime(each) for each in needed_runtimes(source)}
    shown = [*python_paths(), *(path for each in runtimes.values() for path in each.shown)]
    imports = []
    if source.requirements:
        packages = install(source.requirements, source.indexes, allowance, tell)
        shown.append(packages)
        imports.append(str(packages))
    if _has_src_layout(source.folder):
        imports.append("src")  # relative, since a build or the sandbox moves the folder
    environment = {"PYTHONPATH": os.pathsep.join(imports)} if imports else {}

    def real(command: Sequence[str]) -> list[str]:
        if _PYTHON.fullmatch(command[0]):
            return _python_command(command[1:], source.folder)
        runtime = runtimes.get(command[0])
        return [str(runtime.program) if runtime else command[0], *command[1:]]

    folder, command = source.folder, real(source.command)
    is_python = _PYTHON.fullmatch(source.command[0])
    if source.build:
        tool = runtimes.get(source.build[0])
        variables = environment | (tool.environment if tool else {})
        build = Program(
            name, folder, real(source.build), variables, shown, withheld=allowance.withheld
        )
        folder = built_copy(folder, build, allowance, tell)
    elif not is_python and needs_mending(folder, source.command):
        folder = built_copy(folder, None, allowance, tell)
    if source.by_lines:
        is_own = os.path.isfile(folder / command[0])  # noqa: PTH113 (a long word is no error)
        command = [*BRIDGE, os.path.join(".", command[0]) if is_own else command[0], *command[1:]]  # noqa: PTH118
    return Program(name, folder, command, environment, shown, withheld=allowance.withheld)


def _has_src_layout(folder: Path) -> bool:
    """Whether it has a package in src/, which its author imports by having installed it."""
    return any(folder.glob("src/*/*.py")) and not _shadows_the_sdk(folder / "src")


def _shadows_the_sdk(folder: Path) -> bool:
    names = {path.stem for path in folder.glob("*.py")}
    names |= {path.parent.name for path in folder.glob("*/__init__.py")} - {"referee", "grpc"}
    return bool(names & _SDK_IMPORTS)


def _python_command(arguments: Sequence[str], folder: Path) -> list[str]:
    if arguments and _PY_LAUNCHER_VERSION.fullmatch(arguments[0]):
        arguments = arguments[1:]
    at = next((at for at, word in enumerate(arguments) if word.lower().endswith(".py")), None)
    if at is not None and "-m" not in arguments[:at]:
        beside = (folder / arguments[at]).parent
        if _shadows_the_sdk(beside):
            arguments = [*arguments[:at], "-P", "-m", "arena.bots.unshadowed", *arguments[at:]]
    return [sys.executable, *arguments]
