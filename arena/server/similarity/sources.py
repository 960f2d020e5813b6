"""Where compared files come from: a stored version, or a zip of earlier work."""

import io
import tempfile
import threading
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Mapping
from functools import partial

from cachetools import TTLCache, cached

from arena.bots.contents import MB, SizeLimits, is_left_out
from arena.server.bots.queries import archives
from arena.server.core.errors import InvalidError, TooLargeError
from arena.server.similarity.code import Code, read_code

LIMITS = SizeLimits()
_MOST_FOLDERS = 1000
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".rar", ".7z")
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError


@cached(TTLCache(1000, ttl=600), lock=threading.Lock())  # while a teacher goes through the pairs
def stored_code(digest: str) -> Code:
    with tempfile.SpooledTemporaryFile(4 * MB) as file:
        file.writelines(archives.read(digest))
        with zipfile.ZipFile(file) as archive:
            return _code(archive, {each.filename: each for each in archive.infolist()})


def too_large() -> TooLargeError:
    return TooLargeError(
        "earlier_work_too_large",
        "Earlier work may have {mb} MB packed, {unpacked} MB unpacked, {files:,} files and "
        "{folders:,} bots. Compare it in parts.",
        mb=LIMITS.packed_mb,
        unpacked=LIMITS.unpacked_mb,
        files=LIMITS.files,
        folders=_MOST_FOLDERS,
    )


def earlier_work(content: bytes) -> dict[str, Code]:
    """By name, each folder or lone file of a zip, or of the one folder that holds all of it."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            found = {name: _code(archive, files) for name, files in _folders(archive).items()}
    except _DAMAGE:
        raise InvalidError(
            "earlier_work_unreadable",
            "This is not a .zip file, or it is damaged or has a password. Zip a folder that holds "
            "a folder for each bot.",
        ) from None
    if not any(code.texts for code in found.values()):
        raise InvalidError(
            "earlier_work_empty", "The earlier work holds no code. It needs a folder for each bot."
        )
    return {name: code for name, code in sorted(found.items()) if code.texts or code.data}


def _folders(archive: zipfile.ZipFile) -> dict[str, dict[str, zipfile.ZipInfo]]:
    listed = archive.infolist()
    if len(listed) > LIMITS.files or sum(e.file_size for e in listed) > LIMITS.unpacked_mb * MB:
        raise too_large()
    paths = [(e.filename.replace("\\", "/").split("/"), e) for e in listed if not e.is_dir()]
    paths = [(parts, entry) for parts, entry in paths if not is_left_out(parts)]
    is_wrapped = len({p[0] for p, _ in paths}) == 1 and all(len(p) > 1 for p, _ in paths)
    folders: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
    for parts, entry in paths:
        top, *below = parts[is_wrapped:]
        if len(below) < 2 and parts[-1].lower().endswith(_ARCHIVES):
            raise InvalidError(
                "earlier_work_packed",
                "{name} is an archive, and its code would not be compared. Unpack it first.",
                name="/".join([top, *below])[:200],
            )
        folders[top]["/".join(below) or top] = entry
    if len(folders) > _MOST_FOLDERS:
        raise too_large()
    return folders


def _code(archive: zipfile.ZipFile, entries: Mapping[str, zipfile.ZipInfo]) -> Code:
    return read_code({name: (e.file_size, partial(archive.open, e)) for name, e in entries.items()})
