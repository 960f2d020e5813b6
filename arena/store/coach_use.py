"""Whether each version can play without the coach's networks."""

from collections.abc import Collection

from arena.store import locks
from arena.store.database import Connection
from arena.store.entrants import CoachUse
from arena.store.rows import column


def active_and_unknown(connection: Connection) -> list[int]:
    query = """SELECT v.id FROM bots b JOIN versions v ON v.id = b.active_version_id
               WHERE v.coach = 'unknown'"""
    return column(connection, query)


def begin_checks(connection: Connection, version_ids: Collection[int]) -> list[int]:
    """Returns those that nobody else has begun to check."""
    locks.take(connection, locks.Lock.BOTS)
    query = """UPDATE versions SET coach = 'checking' WHERE id = ANY(%s) AND coach = 'unknown'
               RETURNING id"""
    return column(connection, query, [list(version_ids)])


def note(connection: Connection, version_id: int, use: CoachUse) -> None:
    connection.execute("UPDATE versions SET coach = %s WHERE id = %s", [use, version_id])
