"""Matches as plans and as results. Who plays which is in `leases`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from psycopg.rows import class_row, scalar_row, tuple_row

from arena.ratings import Summary
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch
from referee.plan.matches import MatchPlan

Summaries = list[tuple[list[int], Summary]]
"""For each finished match, its table and what `arena.ratings.summarise` made of it."""


@dataclass(frozen=True)
class FinishedMatch:
    id: int
    number: int
    entrants: list[int]
    games: int
    attempt: int | None
    """Only where a seat was remote, as only there do the deals depend on it."""
    deals_of: int | None


@dataclass(frozen=True)
class PlannedMatch:
    number: int
    stage: int
    entrants: list[int]
    summary: Summary | None
    """None until it has finished."""
    finished_at: datetime | None


def insert(
    connection: Connection,
    tournament_id: int,
    stage: int,
    entrants: Sequence[EntrantRow],
    plans: Iterable[MatchPlan],
) -> None:
    query = """COPY matches (tournament_id, stage, number, entrants, games, deals_of,
                             remote_bots, needs_sandbox, runtimes) FROM STDIN (FORMAT binary)"""
    with connection.cursor().copy(query) as copy:
        copy.set_types(
            ["int8", "int4", "int4", "int4[]", "int4", "int4", "int8[]", "bool", "text[]"]
        )
        for plan in plans:
            table = [entrants[position] for position in plan.table]
            remote_bots = [entrant.bot_id for entrant in table if entrant.remote]
            sandbox = any(entrant.needs_sandbox for entrant in table)
            runtimes = sorted({runtime for entrant in table for runtime in entrant.runtimes})
            planned = plan.number, list(plan.table), plan.games, plan.deals_of
            copy.write_row((tournament_id, stage, *planned, remote_bots, sandbox, runtimes))


def next_number(connection: Connection, tournament_id: int) -> int:
    query = "SELECT coalesce(max(number) + 1, 0) FROM matches WHERE tournament_id = %s"
    return int(column(connection, query, [tournament_id])[0])


def any_unfinished(connection: Connection, tournament_id: int) -> bool:
    query = """
        SELECT EXISTS (SELECT FROM matches WHERE tournament_id = %(id)s AND state = 'waiting')
            OR EXISTS (SELECT FROM matches WHERE tournament_id = %(id)s AND state = 'leased')"""
    return bool(column(connection, query, {"id": tournament_id})[0])


def drop(connection: Connection, tournament_id: int, only: Sequence[int] | None = None) -> int:
    """Delete unfinished matches, all or the rows with these ids. Returns the games they held."""
    query = """
        DELETE FROM matches
        WHERE tournament_id = %(id)s AND state <> 'finished'
          AND (%(only)s::bigint[] IS NULL OR id = ANY(%(only)s))
        RETURNING games"""
    cursor = connection.cursor(row_factory=scalar_row)
    values = {"id": tournament_id, "only": None if only is None else list(only)}
    games = 0
    while dropped := cursor.execute(query, values).fetchall():  # a part may be cut off meanwhile
        games += sum(dropped)
    return games


def forget_failures(connection: Connection, tournament_id: int) -> None:
    query = """UPDATE matches SET failures = 0, due_at = now()
               WHERE tournament_id = %s AND state = 'waiting' AND failures > 0"""
    connection.execute(query, (tournament_id,))


def finished(
    connection: Connection, tournament_id: int, first: int, limit: int | None
) -> list[FinishedMatch]:
    """In planned order, from match number `first` on."""
    query = """
        SELECT id, number, entrants, games, deals_of,
               CASE WHEN remote_bots <> '{}' THEN attempt END AS attempt
        FROM matches WHERE tournament_id = %s AND state = 'finished' AND number >= %s
        ORDER BY number LIMIT %s"""
    cursor = connection.cursor(row_factory=class_row(FinishedMatch))
    return cursor.execute(query, (tournament_id, first, limit)).fetchall()


def games_by_table(connection: Connection, tournament_id: int) -> Counter[frozenset[int]]:
    """Played or still to play. Two entrants may meet in several stages, in either order."""
    query = "SELECT entrants, sum(games) FROM matches WHERE tournament_id = %s GROUP BY entrants"
    counts = Counter[frozenset[int]]()
    for table, games in connection.cursor(row_factory=tuple_row).execute(query, [tournament_id]):
        counts[frozenset(table)] += games
    return counts


def pruned_at(connection: Connection, tournament_id: int) -> list[datetime | None]:
    """Empty if its games are there. Else when they were removed, or None if that is not known."""
    query = "SELECT pruned_at FROM matches WHERE tournament_id = %s AND pruned LIMIT 1"
    return column(connection, query, [tournament_id])


def summaries(connection: Connection, tournament_id: int) -> Summaries:
    """Tables are given as positions among the tournament's entrants."""
    query = """SELECT entrants, summary FROM matches
               WHERE tournament_id = %s AND state = 'finished' ORDER BY number"""
    return connection.cursor(row_factory=tuple_row).execute(query, (tournament_id,)).fetchall()


def planned(connection: Connection, tournament_id: int) -> list[PlannedMatch]:
    """All of them, in order."""
    query = """SELECT number, stage, entrants, finished_at,
                      CASE WHEN state = 'finished' THEN summary END AS summary
               FROM matches WHERE tournament_id = %s AND first_game = 0 ORDER BY number"""
    return fetch(connection, PlannedMatch, query, [tournament_id])
