"""A version as it is stored: a plain zip of the bot's files, known by a hash of them."""

import hashlib
import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from arena.bots.contents import MB, SizeLimits, bot_files, over_limit
from arena.bots.manifest import MANIFEST
from arena.bots.source import Source


class Archive(NamedTuple):
    digest: str
    """Of the files' names and contents alone, so it is the same however they were handed in."""
    content: bytes


def pack(source: Source, limits: SizeLimits) -> Archive:
    files = {"bot.py": source.lone_file} if source.lone_file else bot_files(source.folder, limits)
    if source.manifest:
        files = {name: path for name, path in files.items() if name.lower() != MANIFEST}
        files[MANIFEST] = source.manifest
    digest, content = hashlib.sha256(), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, path in sorted(files.items()):
            size = path.stat().st_size
            if size > limits.unpacked_mb * MB:
                raise over_limit(f"{limits.unpacked_mb} MB unpacked")
            digest.update(f"{name}\0{size}\0".encode())
            entry = zipfile.ZipInfo(name)
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100755 << 16
            with path.open("rb") as file, archive.open(entry, "w") as packed:
                while chunk := file.read(MB):
                    digest.update(chunk)
                    packed.write(chunk)
                    if content.tell() > limits.packed_mb * MB:
                        raise over_limit(f"{limits.packed_mb} MB packed")
    return Archive(digest.hexdigest(), content.getvalue())


def unpack(content: bytes, folder: Path) -> None:
    """For what `pack` wrote. zipfile keeps even a forged one within the folder."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)
