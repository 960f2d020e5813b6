"""Protobuf's encoding of one field."""

from typing import Final

_BYTES: Final = [bytes([each]) for each in range(256)]
_NUMBER: Final = 0
_FIXED64: Final = 1
_SIZED: Final = 2


def varint(value: int) -> bytes:
    return _BYTES[value] if value < 128 else _BYTES[value & 127 | 128] + varint(value >> 7)


def number(field: int, value: int) -> bytes:
    return _BYTES[field << 3 | _NUMBER] + varint(value)


def fixed64(field: int, value: bytes) -> bytes:
    return _BYTES[field << 3 | _FIXED64] + value


def sized(field: int, content: bytes) -> bytes:
    """A message, a string, or a packed list."""
    return _BYTES[field << 3 | _SIZED] + varint(len(content)) + content


class Scanner:
    """Steps through the fields of a message that the referee wrote."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        self.data: Final = data
        self.at = start
        self._end: Final = end
        self.value = 0  # of a number
        self.start = start  # of any other field's content, which runs up to `at`

    def next(self) -> int:
        """Read a field and return its number, or 0 at the end."""
        if self.at >= self._end:
            return 0
        tag = self._varint()
        kind = tag & 7
        if kind == _NUMBER:
            self.value = self._varint()
        else:
            size = self._varint() if kind == _SIZED else 8 if kind == _FIXED64 else 4
            self.start = self.at
            self.at += size
        return tag >> 3

    def content(self) -> bytes:
        return self.data[self.start : self.at]

    def inner(self) -> "Scanner":
        return Scanner(self.data, self.start, self.at)

    def _varint(self) -> int:
        byte = self.data[self.at]
        self.at += 1
        return byte if byte < 128 else byte & 127 | self._varint() << 7
