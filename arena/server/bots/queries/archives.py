"""Bots' files, by their digest. They pass in slices, so that none is ever whole in memory."""

import os
import struct
from collections.abc import Iterator
from typing import IO

from arena.server.core import locks
from arena.server.core.database import Connection, transaction
from arena.server.core.rows import column

_SLICE = 4 << 20
# https://www.postgresql.org/docs/current/sql-copy.html, "Binary Format"
_COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_TRAILER = struct.pack("!h", -1)


def add(connection: Connection, digest: str, file: IO[bytes]) -> None:
    """Store a file, unless one with this digest is stored."""
    locks.take(connection, locks.Lock.BOTS)
    if column(connection, "SELECT 1 FROM archives WHERE digest = %s", [digest]):
        return
    key, size = digest.encode(), file.seek(0, os.SEEK_END)
    file.seek(0)
    query = "COPY archives (digest, content) FROM STDIN (FORMAT binary)"
    with connection.cursor().copy(query) as copy:
        copy.write(_COPY_HEADER + struct.pack(f"!hi{len(key)}si", 2, len(key), key, size))
        while part := file.read(_SLICE):
            copy.write(part)
        copy.write(_COPY_TRAILER)


def read(digest: str) -> Iterator[bytes]:
    """Each slice has a transaction of its own, so that a slow reader holds none open."""
    query = "SELECT substring(content FROM %s FOR %s) AS part FROM archives WHERE digest = %s"
    start = 1
    while True:
        with transaction() as connection:
            (row,) = connection.execute(query, [start, _SLICE, digest], binary=True)
        yield row["part"]
        if len(row["part"]) < _SLICE:
            return
        start += _SLICE


def remove_unused(connection: Connection) -> None:
    """Delete those that no version has. Call `locks.alone` first."""
    query = """DELETE FROM archives
               WHERE NOT EXISTS (SELECT FROM versions WHERE digest = archives.digest)"""
    connection.execute(query)
