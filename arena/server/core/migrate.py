"""Brings a database up to this release's schema, one numbered file at a time."""

import re
import runpy
from pathlib import Path

import psycopg

from arena.server.core import locks
from arena.server.core.database import Connection, DiskFullError, UnavailableError, connect
from arena.server.core.rows import one
from arena.words.errors import ArenaError
from referee.messages import Message

_NEW_TABLE = re.compile(r"(?:CREATE (?:UNLOGGED )?TABLE|ALTER TABLE \w+ RENAME TO) (\w+)")
_FOLDER = Path(__file__).with_name("migrations")


def migrations() -> dict[int, str]:
    """The SQL of each version of the schema, oldest first."""
    scripts = sorted(_FOLDER.glob("*.sql"))
    return {int(script.name[:4]): script.read_text(encoding="utf-8") for script in scripts}


def latest_version() -> int:
    return max(migrations())


def table_names() -> list[str]:
    """Every table that a migration makes. The database may hold others, which are not ours."""
    return ["migrations", *_NEW_TABLE.findall("".join(migrations().values()))]


def schema_version(connection: Connection) -> int:
    """0 for a database that no arena has used."""
    if one(connection, "SELECT to_regclass('migrations') AS name")["name"] is None:
        return 0
    return int(one(connection, "SELECT coalesce(max(version), 0) AS v FROM migrations")["v"])


def refuse_newer(version: int, what: Message | str) -> None:
    """Raise if a database or a backup has a schema that this release does not know."""
    if version > (known := latest_version()):
        raise ArenaError(
            "schema_newer",
            "{what} is from a newer release: its schema is {schema}, and this release knows up to "
            "{known}. Upgrade escoba-arena. Nothing was changed.",
            what=what,
            schema=version,
            known=known,
        )


def apply_migrations(connection: Connection, up_to: int | None = None) -> None:
    """Migrate inside the caller's transaction. Parts that start together take turns."""
    locks.alone(connection)
    current = schema_version(connection)
    refuse_newer(current, Message("the_database", "The database"))
    if current == 0:
        connection.execute(
            "CREATE TABLE IF NOT EXISTS migrations"
            " (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())"
        )
    for version, script in migrations().items():
        if current < version and (up_to is None or version <= up_to):
            for step in _FOLDER.glob(f"{version:04}_*.py"):  # for what SQL cannot do
                runpy.run_path(str(step))["migrate"](connection)
            connection.execute(script)
            connection.execute("INSERT INTO migrations (version) VALUES (%s)", [version])


def migrate(url: str, up_to: int | None = None) -> None:
    """Apply all the migrations that are due, or none of them."""
    try:
        with connect(url) as connection:
            apply_migrations(connection, up_to)
    except (DiskFullError, psycopg.errors.DiskFull) as error:
        raise DiskFullError from error
    except (UnavailableError, psycopg.OperationalError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise UnavailableError(
            Message("database_unreachable", "Cannot reach the database: {cause}", cause=cause)
        ) from error
    except psycopg.ProgrammingError as error:
        cause = str(error).partition("\n")[0]
        raise ArenaError(
            "database_not_ours",
            "Cannot set up the database: {cause}. ARENA_DATABASE_URL must name the arena's own "
            "database, where it may create tables.",
            cause=cause,
        ) from error
