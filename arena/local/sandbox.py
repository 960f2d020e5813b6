"""How bots are started on the user's own machine: in the arena's sandbox, where that can be."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from arena.bots.contents import entries
from arena.bots.runtimes import sandbox_problem
from arena.bots.source import Source
from arena.i18n import _
from arena.machine.folders import cache_folder, home_folder
from arena.words.terminal import note
from referee.launch import Launcher, Limits
from referee.launch.sandbox import Sandbox

# Above an arena's defaults, since the arena that a bot is meant for may allow more.
_LIMITS = Limits(memory_mb=2048, processes=512)


def local_launcher(bwrap: str | None) -> Launcher:
    """Sandboxed by that bubblewrap, if it works. With none, a bot runs as the user."""
    if bwrap:
        sandbox = Sandbox(bwrap, hidden=(home_folder(), cache_folder()))
        if not (problem := sandbox_problem(sandbox)):
            return Launcher(_LIMITS, sandbox, _echo)
        cause = None if problem.code == "sandbox_needs_linux" else problem
        note(
            _(
                "There is no sandbox here, so the bots run as you, with your files. {cause}",
                cause=cause,
            )
        )
    return Launcher(echo=_echo)


def _echo(name: str, line: str) -> None:
    if not line.startswith("Picked up JAVA_TOOL_OPTIONS"):
        with suppress(OSError):  # if nobody is reading, the bot's pipe must still be drained
            note(f"[{name}] {line}")


@contextmanager
def for_the_sandbox(source: Source) -> Iterator[Source]:
    """The bot where it is, or a copy if the sandbox must not see its folder, or cannot."""
    folder = source.folder.resolve()
    not_a_project = Path.home(), Path(tempfile.gettempdir())
    if source.lone_file and any(each.resolve().is_relative_to(folder) for each in not_a_project):
        files = [source.lone_file]
    elif os.geteuid() == 0 and not all(map(_anyone_reads, [folder, *_within(source.folder)])):
        files = list(_within(source.folder))  # root's sandbox runs as nobody
    else:
        yield source
        return
    with tempfile.TemporaryDirectory(prefix="escoba-bot-") as private:
        (copy := Path(private, "bot")).mkdir()
        for path in files:
            target = copy / path.relative_to(source.folder)
            if path.is_symlink() and path != source.lone_file:
                target.symlink_to(path.readlink())
            elif path.is_dir():
                target.mkdir()
            else:
                shutil.copyfile(path, target)
        for path in (copy, *copy.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o755)
        yield replace(source, folder=copy)


def _within(folder: Path) -> Iterator[Path]:
    for path in entries(folder):
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():
            yield path
            yield from _within(path)


def _anyone_reads(path: Path) -> bool:
    return bool(path.lstat().st_mode & stat.S_IROTH)
