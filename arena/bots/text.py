"""Reads the small text files that authors write, as any editor or shell saved them."""

import tomllib
from pathlib import Path
from typing import Any

from arena.bots.errors import BotError
from referee.records.encoding import decode_typed

_LARGEST = 100_000


def read_text(path: Path, largest: int = _LARGEST) -> str:
    if path.stat().st_size > largest:
        raise BotError(
            "bot_text_too_long",
            "{file} is over {kilobytes} KB. It should be a few lines.",
            file=path.name,
            kilobytes=largest // 1000,
        )
    return decode_typed(path.read_bytes())


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text + "\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = str(error).replace("end of document", f"line {len(text.splitlines())}, its end")
        raise BotError(
            "manifest_syntax",
            '{file} does not parse: {cause}.\nIt has lines such as name = "la-sota", in '
            "straight quotes, with / in paths.",
            file=path.name,
            cause=cause,
        ) from None


def file_named(folder: Path, name: str) -> Path | None:
    """The file with this name, in whatever case."""
    found = [path for path in folder.iterdir() if path.name.lower() == name and path.is_file()]
    if len(found) > 1:
        if folder / name in found:
            return folder / name
        names = sorted(path.name for path in found)
        raise BotError(
            "bot_same_file_twice",
            "The bot holds {names}. Keep one, named {name}.",
            names=names,
            name=name,
        )
    return found[0] if found else None
