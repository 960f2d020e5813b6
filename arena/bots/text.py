"""Reads the small text files that authors write, as any editor or shell saved them."""

from pathlib import Path

from arena.bots.errors import BotError
from referee.records.encoding import sniff_encoding

_LARGEST = 100_000


def read_text(path: Path) -> str:
    if path.stat().st_size > _LARGEST:
        raise BotError(f"{path.name} is over {_LARGEST // 1000} KB. It should be a few lines.")
    data = path.read_bytes()
    try:
        text = data.decode(sniff_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    text = text.replace("\xa0", " ")  # as pasted from a web page
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def file_named(folder: Path, name: str) -> Path | None:
    """The file with this name, in whatever case."""
    found = [path for path in folder.iterdir() if path.name.lower() == name and path.is_file()]
    if len(found) > 1:
        if folder / name in found:
            return folder / name
        both = " and ".join(sorted(path.name for path in found))
        raise BotError(f"The bot holds {both}. Keep one, named {name}.")
    return found[0] if found else None
