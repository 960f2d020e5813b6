"""Unpacks a stranger's archive. Nothing is written outside the folder, or past the limits."""

import errno
import gzip
import os
import posixpath
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Literal, NamedTuple

from arena.bots import contents
from arena.bots.contents import MB, Budget, SizeLimits
from arena.bots.errors import BotError

ARCHIVE_ENDINGS = (".zip", ".tar.gz", ".tgz", ".tar", ".rar", ".7z")
_FOREIGN = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip"}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LARGEST_READ = 4 * MB  # tarfile reads an extended header whole, whatever size it claims


class _Entry(NamedTuple):
    name: str
    kind: Literal["file", "folder", "link", "other"]
    size: int
    open: Callable[[], IO[bytes] | None]
    target: str = ""


def extract(archive: Path, label: str, folder: Path, limits: SizeLimits) -> None:
    """`label` is the archive's name for messages."""
    size = archive.stat().st_size
    if size > limits.packed_mb * MB:
        raise contents.too_large_packed(limits.packed_mb)
    with archive.open("rb") as file:
        start = file.read(4)
        file.seek(0)
        foreign = _FOREIGN.get(start) or label.lower().endswith((".rar", ".7z"))
        if not size:
            raise BotError("archive_empty", "{file} is empty. Make the archive again.", file=label)
        if foreign and not start.startswith(b"PK"):
            raise BotError(
                "archive_foreign",
                "{file} is a RAR or 7-Zip archive. Make a .zip or .tar.gz instead.",
                file=label,
            )
        try:
            found = _zip_entries(file, label) if start[:2] == b"PK" else _tar_entries(file, limits)
            _write(found, folder, limits)
        except (*_DAMAGE, EOFError, ValueError, OverflowError, RecursionError):
            raise BotError(
                "archive_damaged",
                "{file} is cut off, damaged, or not a .zip or .tar.gz. Make the archive again.",
                file=label,
            ) from None
        except NotImplementedError:
            raise BotError(
                "archive_compression",
                "{file} has unusual compression. Zip it with Deflate.",
                file=label,
            ) from None


def _write(entries: Iterator[_Entry], folder: Path, limits: SizeLimits) -> None:
    budget, links = Budget(limits), []
    for entry in entries:
        parts = _parts(entry.name)
        if not parts or entry.kind == "folder" or contents.is_left_out(parts):
            continue
        if entry.kind == "other":
            raise contents.not_a_file(entry.name)
        budget.spend(entry.size)
        path = folder.joinpath(*parts)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.kind == "link":
                links.append((path, entry))
            elif source := entry.open():
                with source, path.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                path.chmod(0o755)  # the archive may have lost a script's run bit
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise BotError(
                "archive_file_and_folder",
                "{name} is both a file and a folder in the archive.",
                name=entry.name,
            ) from None
        except OSError as error:
            if error.errno == errno.ENAMETOOLONG:
                raise BotError(
                    "archive_long_name",
                    "{name}... is too long a name. Shorten it.",
                    name=entry.name[:80],
                ) from None
            raise
    # Links come last, when every folder exists, so that nothing is written through one.
    for path, entry in links:
        target = Path(os.path.normpath(path.parent / entry.target))
        if not target.is_relative_to(folder) or os.path.lexists(path):
            raise contents.outside_link(entry.name)
        path.symlink_to(os.path.relpath(target, path.parent))


def _parts(name: str) -> list[str]:
    path = name.replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or (parts and path[0] == "/") or any(re.match("[A-Za-z]:", p) for p in parts):
        raise BotError(
            "archive_escapes",
            "{name} would land outside the bot's folder. Zip the folder itself.",
            name=name,
        )
    if len(parts) > 64:
        raise BotError("archive_too_deep", "{name}... is too many folders deep.", name=name[:80])
    return parts


def _zip_entries(file: IO[bytes], label: str) -> Iterator[_Entry]:
    with zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            if info.flag_bits & _ENCRYPTED:
                raise BotError(
                    "archive_encrypted",
                    "{file} is password-protected. Zip it without a password.",
                    file=label,
                )
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError  # zipfile puts no bound on what the others expand to
            if info.header_offset < 0:
                raise zipfile.BadZipFile
            name, mode = _zip_name(info), stat.S_IFMT(info.external_attr >> 16)
            entry = _Entry(name, "file", info.file_size, partial(archive.open, info))
            if name.endswith(("/", "\\")) or mode == stat.S_IFDIR:
                yield entry._replace(kind="folder")
            elif mode == stat.S_IFLNK:
                with archive.open(info) as link:
                    yield entry._replace(kind="link", target=link.read(1024).decode())
            else:
                yield entry if mode in (0, stat.S_IFREG) else entry._replace(kind="other")


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 without saying so, and Windows writes its console's code page."""
    if info.flag_bits & _UTF8_NAME:
        return info.filename
    written = info.filename.encode("cp437")  # undoes zipfile's own guess
    try:
        return written.decode()
    except UnicodeError:
        return written.decode("cp850")  # Western Europe's, which has all of cp437's accents


class _BoundedGzip(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _LARGEST_READ:
            raise tarfile.ReadError
        return super().read(size)


def _tar_entries(file: IO[bytes], limits: SizeLimits) -> Iterator[_Entry]:
    zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    stream = _BoundedGzip(fileobj=file, mode="rb") if zipped else file
    # What is left out is not counted, but skipping it still costs time.
    most_bytes, most_entries = 4 * limits.unpacked_mb * MB, 10 * limits.files
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for count, info in enumerate(archive):
            entry = _Entry(info.name, "other", info.size, partial(archive.extractfile, info))
            if info.isfile() or info.isdir():
                entry = entry._replace(kind="file" if info.isfile() else "folder")
            elif info.issym():
                entry = entry._replace(kind="link", target=info.linkname)
            elif info.islnk():
                up = "../" * (len(_parts(info.name)) - 1)
                entry = entry._replace(kind="link", target=posixpath.join(up, info.linkname))
            yield entry
            if info.size < 0 or info.offset_data + info.size > most_bytes:
                raise contents.too_large_unpacked(limits.unpacked_mb)
            if count > most_entries:
                raise contents.too_many_files(limits.files)
        stream.read(MB)  # to the end, where gzip notices a cut
