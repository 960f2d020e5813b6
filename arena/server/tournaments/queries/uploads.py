"""Uploads that web servers have received and not yet stored. A tournament waits for them."""

from collections.abc import Sequence
from datetime import datetime

from arena.store.database import Connection
from arena.store.rows import column

_ALIVE = "seen_at > now() - interval '60 s'"  # one that is silent for longer is not waited for
ARRIVED = f"(SELECT unnest(times) AS arrived_at FROM arrivals WHERE {_ALIVE}) AS arrived"


def report(
    connection: Connection, server: str, heard_until: datetime, times: Sequence[datetime]
) -> None:
    query = """INSERT INTO arrivals VALUES (%s, %s, %s, now()) ON CONFLICT (server) DO UPDATE
               SET heard_until = excluded.heard_until, times = excluded.times,
                   seen_at = now()"""
    connection.execute(query, [server, heard_until, list(times)])


def remove(connection: Connection, server: str) -> None:
    """Remove one that is stopping, and any that died."""
    connection.execute(f"DELETE FROM arrivals WHERE server = %s OR NOT {_ALIVE}", [server])


def all_heard(connection: Connection, until: datetime) -> bool:
    """Whether every upload that arrived by then has been reported."""
    query = f"SELECT server FROM arrivals WHERE {_ALIVE} AND heard_until <= %s"
    return not column(connection, query, [until])
