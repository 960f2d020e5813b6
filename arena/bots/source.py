"""A bot on disk: its name, its folder, and the command that runs it."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.contents import SizeLimits, entries
from arena.bots.errors import BotError, some
from arena.bots.extract import ARCHIVE_ENDINGS, extract
from arena.bots.manifest import MANIFEST, Manifest, read_manifest
from arena.bots.requirements import read_requirements
from arena.bots.text import file_named
from referee.messages import Message

_DEEPEST_WRAPPING = 8
_PROJECT_SCRIPT = re.compile(r"(setup|conftest|test_.*)\.py")
_COMPILED_LANGUAGES = (".c", ".cc", ".cpp", ".java", ".rs", ".go")
_IS_A_NOTEBOOK = Message(
    "bot_is_a_notebook",
    "{file} is a notebook. Export it as a Python script, named bot.py: in Jupyter, File > "
    "Save and Export Notebook As > Executable Script; in Colab, File > Download > .py.",
)
_NEEDS_BUILDING = Message(
    "bot_needs_building",
    "{file} needs a bot.toml beside it, with a build and a command. Copy the one of that "
    "language's starter, and hand in the folder. "
    "<command>`arena new DIR --language cpp` writes one, and so do `java`, `rust` and "
    "`go`.",
)


@dataclass(frozen=True)
class Source:
    name: str
    """Not checked yet: the user may give another."""
    folder: Path
    command: list[str]
    requirements: list[str] = field(default_factory=list)
    manifest: Path | None = None
    lone_file: Path | None = None
    """Set if the bot is this file, and not the folder that it lies in."""
    indexes: list[str] = field(default_factory=list)
    build: list[str] | None = None
    by_lines: bool = False
    names_itself: bool = False
    """Its manifest gives the name. Any other is a file's or a folder's."""


@contextmanager
def open_source(path: Path, limits: SizeLimits, label: str | None = None) -> Iterator[Source]:
    """A folder, a manifest, a Python file or an archive. `label` stands in for the file's name."""
    path = path.absolute()
    label = label or (path.resolve() if path.is_dir() else path).name
    ending = next((end for end in ARCHIVE_ENDINGS if label.lower().endswith(end)), "")
    if path.is_dir():
        yield read_folder(path, label, label)
    elif label.lower().endswith(".py"):
        yield Source(label[:-3], path.parent, _python_command(path.name), lone_file=path)
    elif label.lower().endswith(".toml"):
        folder_name = path.parent.resolve().name
        name = folder_name if label.lower() == MANIFEST else label[:-5]
        yield _described(path.parent, path, name, folder_name)
    elif ending:
        with tempfile.TemporaryDirectory(prefix="escoba-bot-") as unpacked:
            extract(path, label, Path(unpacked), limits)
            yield read_folder(Path(unpacked), label[: -len(ending)], label)
    elif label.lower().endswith(_COMPILED_LANGUAGES):
        raise BotError(_NEEDS_BUILDING.having(file=label))
    elif label.lower().endswith(".ipynb"):
        raise BotError(_IS_A_NOTEBOOK.having(file=label))
    else:
        raise BotError(
            "not_a_bot",
            "{file} is not a bot. A bot is one .py file, or a folder, .zip or .tar.gz that holds "
            "bot.py or a bot.toml.",
            file=label,
        )


def read_folder(folder: Path, name: str, label: str) -> Source:
    for _ in range(_DEEPEST_WRAPPING):
        found = entries(folder)
        inner = [path for path in found if path.is_dir() and not path.is_symlink()]
        if len(inner) != 1 or any(path.suffix.lower() in (".py", ".toml", ".js") for path in found):
            break
        if not _describes_itself(inner[0]) and read_requirements(folder).packages:
            break  # as in a project with src/
        folder = inner[0]  # a wrapper, as in a zip of the folder
    return _described(folder, file_named(folder, MANIFEST), name, label)


def _describes_itself(folder: Path) -> bool:
    return any(file_named(folder, name) for name in (MANIFEST, "requirements.txt"))


def _described(folder: Path, manifest: Path | None, name: str, label: str) -> Source:
    stated = read_manifest(manifest) if manifest else Manifest()
    command = stated.command or _python_command(_python_file(folder, label))
    packages, indexes = read_requirements(folder)
    return Source(
        name if stated.name is None else stated.name,
        folder,
        command,
        packages,
        manifest,
        indexes=indexes,
        build=stated.build,
        by_lines=stated.by_lines,
        names_itself=stated.name is not None,
    )


def _python_command(script: str) -> list[str]:
    return ["python", f"./{script}" if script.startswith("-") else script]


def _script_in(folder: Path) -> Path | None:
    scripts = [path for path in entries(folder) if path.suffix.lower() == ".py" and path.is_file()]
    return file_named(folder, "bot.py") or (scripts[0] if len(scripts) == 1 else None)


def _python_file(folder: Path, label: str) -> str:
    found = entries(folder)
    inner = [path for path in found if path.is_dir()]
    places = [folder, *(path for path in inner if path.name == "src" or len(inner) == 1)]
    if scripts := list(filter(None, map(_script_in, places))):
        script = min(scripts, key=lambda each: bool(_PROJECT_SCRIPT.fullmatch(each.name)))
        return script.relative_to(folder).as_posix()
    kinds = {path.suffix.lower(): path.name for path in found}
    if ".ipynb" in kinds and ".py" not in kinds:
        raise BotError(_IS_A_NOTEBOOK.having(file=kinds[".ipynb"]))
    if ".py" not in kinds and (kind := next(filter(kinds.get, _COMPILED_LANGUAGES), None)):
        raise BotError(_NEEDS_BUILDING.having(file=kinds[kind]))
    if not found:
        raise BotError(
            "bot_empty", "{file} is empty. It should hold bot.py or a bot.toml.", file=label
        )
    holds = some(path.name + "/" * path.is_dir() for path in found)
    raise BotError(
        "bot_no_program",
        "{file} holds no bot.py, and no bot.toml with a command. It holds: {holds}.\nRename the "
        "file that calls run() to bot.py, or add a bot.toml with its command, such as command = "
        '"python -m mybot". A program that reads its turns from stdin also needs protocol = '
        '"lines" there.',
        file=label,
        holds=holds,
    )
