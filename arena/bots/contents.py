"""Which files belong to a bot, and how many there may be."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from arena.bots.errors import BotError

MB = 1 << 20
_LEFT_OUT = frozenset(
    {".git", ".hg", ".svn", ".venv", "venv", "__pycache__", "__MACOSX", ".DS_Store", "Thumbs.db"}
    | {"desktop.ini", ".idea", ".vscode", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {".ipynb_checkpoints"}
)
_DEEPEST = 60


@dataclass(frozen=True)
class SizeLimits:
    packed_mb: int = 100
    unpacked_mb: int = 500
    files: int = 20_000


class Budget:
    """Counts files before they are read or written."""

    def __init__(self, limits: SizeLimits) -> None:
        self._limits = limits
        self._files = self._bytes = 0

    def spend(self, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > self._limits.files:
            raise too_many_files(self._limits.files)
        if self._bytes > self._limits.unpacked_mb * MB:
            raise too_large_unpacked(self._limits.unpacked_mb)


def too_large_packed(megabytes: int) -> BotError:
    return BotError(
        "bot_too_large_packed",
        "The bot is over the limit of {megabytes} MB packed. Leave out what it does not need.",
        megabytes=megabytes,
    )


def too_large_unpacked(megabytes: int) -> BotError:
    return BotError(
        "bot_too_large_unpacked",
        "The bot is over the limit of {megabytes} MB unpacked. Leave out what it does not need.",
        megabytes=megabytes,
    )


def too_many_files(files: int) -> BotError:
    return BotError(
        "bot_too_many_files",
        "The bot is over the limit of {files:,} files. Leave out what it does not need.",
        files=files,
    )


def is_left_out(parts: Iterable[str]) -> bool:
    return any(part in _LEFT_OUT or part.startswith("._") for part in parts)


def entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_left_out([path.name]))


def bot_files(root: Path, limits: SizeLimits) -> dict[str, Path]:
    """By their names in the bot. A link within the bot counts as a copy of what it points to."""
    budget, files, inside = Budget(limits), {}, root.resolve()
    folders = Budget(limits)

    def walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        for path in entries(folder):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() and not (path.exists() and path.resolve().is_relative_to(inside)):
                raise outside_link(name)
            if path.is_dir():
                if path.resolve() in above or len(above) > _DEEPEST:
                    raise BotError(
                        "bot_folder_loops",
                        "{name} loops back on itself or is too deep. Remove it.",
                        name=name,
                    )
                folders.spend(0)
                if not (path / "pyvenv.cfg").exists():
                    yield from walk(path, (*above, path.resolve()))
            elif path.is_file():
                yield path
            else:
                raise not_a_file(name)

    for path in walk(root, (inside,)):
        budget.spend(path.stat().st_size)
        name = path.relative_to(root).as_posix().encode(errors="replace").decode()
        files[unicodedata.normalize("NFC", name)] = path  # macOS decomposes; programs do not
    return files


def outside_link(name: str) -> BotError:
    return BotError(
        "bot_link_outside",
        "{name} is a link that points outside the bot. Put the file itself there.",
        name=name,
    )


def not_a_file(name: str) -> BotError:
    return BotError(
        "bot_not_a_file",
        "{name} is a device, pipe or socket. A bot holds only files and folders.",
        name=name,
    )
