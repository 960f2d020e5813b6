"""All that an arena stores, as a zip with one file of COPY text for each table."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import psycopg
from psycopg import sql

from arena.server.core.database import Connection, connect, unavailable
from arena.server.core.migrate import apply_migrations, refuse_newer, schema_version, table_names
from arena.server.core.rows import one
from arena.words.errors import ArenaError

_CONTENTS = "escoba-arena-backup.json"
_NOT_KEPT = ("arrivals", "migrations", "password_attempts", "sent_forms", "sessions", "workers")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)


def write_backup(url: str, file: IO[bytes]) -> None:
    """One consistent moment, even while matches are being played."""
    with (
        connect(url) as connection,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 1) as out,
    ):
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        version = schema_version(connection)
        if version == 0:
            raise ArenaError(
                "backup_of_nothing",
                "This arena has stored nothing yet, so there is nothing to back up.",
            )
        tables = {name: each for name, each in _tables(connection).items() if name not in _NOT_KEPT}
        out.writestr(_CONTENTS, json.dumps({"schema": version, "tables": tables}, indent=1))
        for table, columns in tables.items():
            with (
                out.open(f"{table}.copy", "w", force_zip64=True) as part,
                connection.cursor().copy(_copy(table, columns, "TO STDOUT")) as rows,
            ):
                for row in rows:
                    part.write(row)


def read_backup(url: str, file: IO[bytes], label: str) -> None:
    """Fill an empty arena, and migrate it. All of that happens, or none of it."""
    try:
        with zipfile.ZipFile(file) as backup, connect(url) as connection:
            contents = json.loads(backup.read(_CONTENTS))
            refuse_newer(contents["schema"], label)
            _clear(connection)
            apply_migrations(connection, up_to=contents["schema"])
            with _without_foreign_keys(connection):
                for table, columns in contents["tables"].items():
                    with backup.open(f"{table}.copy") as part:
                        _fill(connection, table, columns, part)
            apply_migrations(connection)
            connection.execute("ANALYZE")
    except (*_DAMAGE, psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError):
        raise ArenaError(
            "backup_damaged",
            "{file} is not a whole backup of an arena. Nothing was changed. "
            "<command>`arena backup` writes one.",
            file=label,
        ) from None
    except psycopg.OperationalError as error:
        raise unavailable(error) from error


@contextmanager
def _without_foreign_keys(connection: Connection) -> Iterator[None]:
    """Lets tables be filled in any order. Making the keys again checks every row."""
    query = """
        SELECT c.relname::text AS name, k.conname::text AS key, pg_get_constraintdef(k.oid) AS rule
        FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid
        WHERE k.contype = 'f' AND c.relnamespace = current_schema()::regnamespace
          AND c.relname = ANY(%s)"""
    keys = [
        (sql.Identifier(row["name"]), sql.Identifier(row["key"]), sql.SQL(row["rule"]))
        for row in connection.execute(query, [table_names()])
    ]
    for table, key, _ in keys:
        connection.execute(sql.SQL("ALTER TABLE {} DROP CONSTRAINT {}").format(table, key))
    yield
    for table, key, rule in keys:
        connection.execute(sql.SQL("ALTER TABLE {} ADD CONSTRAINT {} {}").format(table, key, rule))


def _fill(connection: Connection, table: str, columns: list[str], part: IO[bytes]) -> None:
    """Replace the table's rows, those that a migration put there included."""
    connection.execute(sql.SQL("TRUNCATE {}").format(sql.Identifier(table)))
    with connection.cursor().copy(_copy(table, columns, "FROM STDIN")) as rows:
        while chunk := part.read(1 << 20):
            rows.write(chunk)
    for column in columns:
        _resume_sequence(connection, table, column)


def _tables(connection: Connection) -> dict[str, list[str]]:
    """The arena's tables, with the columns that can be written."""
    query = """
        SELECT c.relname::text AS name, array_agg(a.attname::text ORDER BY a.attnum) AS columns
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
        WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind = 'r'
          AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = '' AND c.relname = ANY(%s)
        GROUP BY c.oid ORDER BY c.oid"""
    return {row["name"]: row["columns"] for row in connection.execute(query, [table_names()])}


def _clear(connection: Connection) -> None:
    if schema_version(connection) == 0:
        return
    apply_migrations(connection)  # from here on it is alone, so nobody is added
    query = "SELECT (SELECT count(*) FROM bots) + (SELECT count(*) - 1 FROM users) AS things"
    if one(connection, query)["things"]:
        raise ArenaError(
            "restore_not_empty",
            "This arena already holds bots or participants, and restoring would lose them.\n"
            "Restore into an empty one: set ARENA_HOME to a new folder.",
        )
    tables = sql.SQL(", ").join(map(sql.Identifier, _tables(connection)))
    connection.execute(sql.SQL("DROP TABLE {}").format(tables))


def _copy(table: str, columns: list[str], direction: str) -> sql.Composed:
    names = sql.SQL(", ").join(map(sql.Identifier, columns))
    return sql.SQL("COPY {} ({}) {}").format(sql.Identifier(table), names, sql.SQL(direction))


def _resume_sequence(connection: Connection, table: str, column: str) -> None:
    """If the column is numbered by itself, go on from the highest number in its own range."""
    sequence = one(connection, "SELECT pg_get_serial_sequence(%s, %s) AS name", [table, column])
    if sequence["name"]:
        query = sql.SQL("""SELECT setval(seqrelid, highest)
                           FROM pg_sequence, (SELECT max({}) AS highest FROM {}) AS found
                           WHERE seqrelid = %s::regclass AND highest >= seqstart""")
        names = sql.Identifier(column), sql.Identifier(table)
        connection.execute(query.format(*names), [sequence["name"]])
