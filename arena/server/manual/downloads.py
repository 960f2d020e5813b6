"""What an author downloads: a starter, and this arena's own package."""

import hashlib
import io
import tempfile
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from arena.i18n import reader_language
from arena.kit.new import create_bot
from arena.server.manual import chapters
from arena.server.web.envelope import RELEASE

STARTERS = sorted(each.name for each in (files("arena.kit") / "templates").iterdir())
WHEEL_NAME = f"escoba_arena-{RELEASE}-py3-none-any.whl"
_PACKAGES = ("arena", "referee", "workers", "sample_bots")
_MADE_HERE = {"__pycache__", "_compiled", "node_modules"}
_WHEEL = "Wheel-Version: 1.0\nGenerator: escoba-arena\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def starter(language: str) -> dict[str, bytes]:
    """What `arena new bot` writes, by path. A bot of that name is named after whoever sends it."""
    return _starter(language, reader_language.get())


@cache
def _starter(language: str, _read_in: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory(prefix="escoba-starter-") as parent:
        create_bot(Path(parent, "bot"), language, fetch_packages=False)
        return dict(_files_in(Path(parent, "bot"), "bot"))


@cache
def wheel() -> bytes:
    """The files that this arena runs from, packed for pip.

    It leaves out the compiled modules, so that it installs on any system.
    """
    content = dict(_files_in(chapters.FOLDER, "arena/server/manual/docs", "*.md"))
    for package in _PACKAGES:
        content.update(_files_in(Path(str(files(package))), package, without=_MADE_HERE))
    info, installed = f"escoba_arena-{RELEASE}.dist-info", distribution("escoba-arena")
    for name in ("METADATA", "entry_points.txt"):
        content[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    content[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in content.items()]
    content[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return zipped(content)


def zipped(content: Mapping[str, bytes]) -> bytes:
    """Files, by path, as a zip."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in content.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _files_in(
    folder: Path, prefix: str, pattern: str = "*", without: Collection[str] = ()
) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob(pattern)):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(part in without or part[0] == "." for part in parts):
            yield "/".join([prefix, *parts]), path.read_bytes()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
