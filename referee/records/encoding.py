"""Turns bytes into text, however Windows, a shell or a spreadsheet saved them.

Statistical detectors are no use here: on files of a few lines they misread even valid UTF-8.
"""

import codecs
import io
from json import detect_encoding
from typing import IO

_STRAY_BYTES = "as-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)


def decode_text(data: bytes) -> str:
    """Reads UTF-8, UTF-16 and UTF-32, with or without a mark, and Windows-1252."""
    return data.decode(detect_encoding(data), _STRAY_BYTES)


def decode_typed(data: bytes) -> str:
    """`decode_text` for a file that was typed, or pasted from a web page, on any system."""
    text = decode_text(data).replace("\xa0", " ")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def text_stream(stream: IO[bytes], start: bytes) -> IO[str]:
    """`decode_text` for a file that is too large to read whole. `start` is its first bytes."""
    return io.TextIOWrapper(stream, detect_encoding(start), _STRAY_BYTES)
