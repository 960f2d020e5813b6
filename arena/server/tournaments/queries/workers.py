"""The workers and public referees that are running, as they report themselves."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from psycopg.rows import scalar_row
from psycopg.types.json import Jsonb

from arena.server.core.database import Connection
from arena.server.core.rows import fetch, stored
from arena.server.tournaments.schemas import WorkerKind
from referee.messages import Message

ALIVE_SECONDS = 10


@dataclass(frozen=True)
class WorkerRow:
    name: str
    kind: WorkerKind
    slots: int
    sandbox_problem: Message | None
    open_channels: Message | None
    runtimes: dict[str, str]
    full_disk: str | None
    """A folder that it needs, and that has no room. Meanwhile it takes no match."""
    seen_at: datetime
    playing: int
    """Matches that it holds now."""


def report(
    connection: Connection,
    name: str,
    kind: WorkerKind,
    slots: int,
    sandbox_problem: Message | None,
    runtimes: Mapping[str, str],
    full_disk: str | None = None,
    open_channels: Message | None = None,
) -> datetime:
    """Returns the time by the database's clock, which is the only one that all machines share."""
    query = """INSERT INTO workers
                   (name, kind, slots, sandbox_problem, runtimes, full_disk, open_channels,
                    seen_at)
               VALUES (%s, %s, %s, %s, %s, %s, %s, now())
               ON CONFLICT (name) DO UPDATE
               SET seen_at = now(), sandbox_problem = excluded.sandbox_problem,
                   runtimes = excluded.runtimes, full_disk = excluded.full_disk
               RETURNING seen_at"""
    cursor = connection.cursor(row_factory=scalar_row)
    known = slots, stored(sandbox_problem), Jsonb(dict(runtimes)), full_disk
    cursor.execute(query, (name, kind, *known, stored(open_channels)))
    seen_at: datetime = cursor.fetchall()[0]
    return seen_at


def remove(connection: Connection, name: str) -> None:
    """Remove one that is stopping, and any that died long ago."""
    query = "DELETE FROM workers WHERE name = %s OR seen_at < now() - interval '1 hour'"
    connection.execute(query, (name,))


def alive(connection: Connection) -> list[WorkerRow]:
    query = """
        SELECT w.*, (SELECT count(*) FROM matches WHERE state = 'leased' AND worker = w.name)
                    AS playing
        FROM workers w WHERE seen_at > now() - %s * interval '1 s' ORDER BY kind DESC, name"""
    return fetch(connection, WorkerRow, query, (ALIVE_SECONDS,))


def count_slots(connection: Connection) -> int:
    """How many matches between hosted bots can be played at once."""
    return sum(worker.slots for worker in alive(connection) if worker.kind == "worker")
