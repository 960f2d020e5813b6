"""Whether the database can do its job: take a new connection, find room, and hold any text."""

import time

import psycopg

from arena.machine.home import Home
from arena.server.core.database import Connection, connect, current_url, unavailable
from arena.server.core.rows import one
from referee.messages import Message

# More than fits in `work_mem`, so the server writes about 1 MB to a temporary file beside its
# tables. That works on any server, and leaves nothing behind.
_SPILL = """
    SET LOCAL work_mem = '64kB';
    WITH rows AS MATERIALIZED (SELECT repeat('x', 1000) FROM generate_series(1, 1000))
    SELECT count(*) FROM rows;
    SET LOCAL work_mem TO DEFAULT;
    RELEASE room"""
_last_look = (0.0, True)


def check_new_connection() -> None:
    """Raise `UnavailableError` if none can be made, which a pool's old connections would hide."""
    connect(current_url()).close()


def has_room(connection: Connection) -> bool:
    """False while the database's disk is full. The caller's transaction can go on either way."""
    if Home().is_low_on_disk():  # before PostgreSQL finds out, which may stop it
        return False
    connection.execute("SAVEPOINT room")
    try:
        connection.execute(_SPILL, prepare=False)
    except psycopg.errors.DiskFull:
        connection.execute("ROLLBACK TO room")  # only now: psycopg then forgets what it prepared
        return False
    return True


def had_room_lately(connection: Connection) -> bool:
    """`has_room` as of up to a second ago, for those who ask all the time."""
    global _last_look
    if time.monotonic() > _last_look[0] + 1:
        _last_look = time.monotonic(), has_room(connection)
    return _last_look[1]


def encoding_advice(url: str) -> Message | None:
    """A warning, unless the database is in UTF-8."""
    try:
        with connect(url) as connection:
            encoding = one(connection, "SHOW server_encoding")["server_encoding"]
    except psycopg.OperationalError as error:
        raise unavailable(error) from error
    return (
        None
        if encoding == "UTF8"
        else Message(
            "database_encoding",
            "Warning: the database's encoding is {encoding}. Names and logs are safest in UTF-8: "
            "make a database with ENCODING 'UTF8' TEMPLATE template0, and restore a backup into "
            "it.",
            encoding=encoding,
        )
    )
