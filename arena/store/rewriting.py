"""Writes tables' files anew. PostgreSQL leaves a deleted row's bytes there until it needs them."""

import time
from collections.abc import Sequence

import psycopg
from psycopg import sql

from arena.store.database import Connection, UnavailableError, connect, current_url, one
from arena.store.migrate import table_names
from arena.store.rows import column

PATIENCE_SECONDS = 5.0
_OLDER_READERS = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) <= %(now)s::xid8 OR EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND backend_type = 'client backend'
          AND age(backend_xmin) >= age(%(now)s::xid8::xid)) AS found"""


def after_erasure(connection: Connection) -> list[str]:
    """The tables to rewrite: the games, which are large, only if this transaction changed any."""
    query = """SELECT relname::text FROM pg_stat_xact_user_tables WHERE relname = ANY(%s)
               AND schemaname = current_schema() AND (relname <> 'games' OR n_tup_upd > 0)"""
    return column(connection, query, [table_names()])


def rewrite(tables: Sequence[str]) -> bool:
    """Each is locked only while it is copied. False if a long reader or a full disk stops it."""
    names = sql.SQL(", ").join(map(sql.Identifier, tables))
    try:
        with connect(current_url()) as connection:
            connection.autocommit = True
            connection.execute(f"SET lock_timeout = {round(PATIENCE_SECONDS * 1000)}")
            connection.execute(sql.SQL("ANALYZE {}").format(names))  # statistics quote rows
            if not _outwait_readers(connection):
                return False
            connection.execute(sql.SQL("VACUUM FULL {}, pg_statistic").format(names))
    except (UnavailableError, psycopg.OperationalError):
        return False
    return True


def _outwait_readers(connection: Connection) -> bool:
    """A row is copied too while a transaction that began before its deletion could read it."""
    now = one(connection, "SELECT pg_current_xact_id()::text AS now")
    until = time.monotonic() + PATIENCE_SECONDS
    while one(connection, _OLDER_READERS, now)["found"]:
        if time.monotonic() > until:
            return False
        time.sleep(0.02)
    return True
