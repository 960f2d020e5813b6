"""A match that is cut has a row for each part, which is leased and fails by itself.

All its games and logs belong to the row of game 0, which is the whole match again at the end.
"""

from psycopg.types.json import Jsonb

from arena.ratings import Summary
from arena.server.core.database import Connection
from arena.server.core.rows import column
from arena.server.tournaments.queries.leases import Lease

_SAME_MATCH = "tournament_id = %(tournament_id)s AND number = %(number)s"
_COPIED = """tournament_id, stage, number, entrants, remote_bots, needs_sandbox, runtimes,
             failures"""


def held_by_others(connection: Connection, lease: Lease) -> int:
    """How many of the workers' slots play for other tournaments."""
    query = """SELECT count(*) FROM matches
               WHERE state = 'leased' AND remote_bots = '{}' AND tournament_id <> %s"""
    return int(column(connection, query, [lease.tournament_id])[0])


def games_left(connection: Connection, lease: Lease, slots: int) -> int:
    """In its stage. Matches beyond two for each slot are not counted: none is cut by then."""
    query = """
        SELECT sum(games) FROM (
            SELECT games - progress AS games FROM matches
            WHERE tournament_id = %(id)s AND state = 'leased'
            UNION ALL (SELECT games FROM matches
                       WHERE tournament_id = %(id)s AND state = 'waiting' LIMIT %(enough)s)
        ) unplayed"""
    values = {"id": lease.tournament_id, "enough": max(2 * slots, 0)}
    return int(column(connection, query, values)[0])


def paces(connection: Connection, lease: Lease) -> list[float]:
    """The seconds that each bot at the table took for a move in its trial."""
    query = """SELECT v.seconds_per_move FROM entrants e JOIN versions v ON v.id = e.version_id
               WHERE e.tournament_id = %s AND e.position = ANY(%s)"""
    return column(connection, query, [lease.tournament_id, lease.entrants])


def cut(connection: Connection, lease: Lease, games: int) -> None:
    """Leave it its first so many games, and queue the rest."""
    query = f"""
        WITH kept AS (UPDATE matches SET games = %(kept)s WHERE id = %(id)s RETURNING *)
        INSERT INTO matches (first_game, games, {_COPIED})
        SELECT first_game + games, %(rest)s, {_COPIED} FROM kept"""
    connection.execute(query, {"id": lease.id, "kept": games, "rest": lease.games - games})


def summaries(connection: Connection, lease: Lease) -> list[Summary | None]:
    """Of all its match's parts, in order. None for each that is still to be played."""
    query = f"SELECT summary FROM matches WHERE {_SAME_MATCH} ORDER BY first_game"
    return column(connection, query, vars(lease))


def join(connection: Connection, lease: Lease, summary: Summary) -> None:
    """Make its match one finished row."""
    query = f"""
        WITH gone AS (DELETE FROM matches WHERE {_SAME_MATCH} AND first_game > 0 RETURNING attempt)
        UPDATE matches
        SET state = 'finished', games = %(match_games)s, summary = %(summary)s, finished_at = now(),
            attempt = greatest(attempt, (SELECT max(attempt) FROM gone))
        WHERE id = %(match_id)s"""
    connection.execute(query, {**vars(lease), "summary": Jsonb(summary)})
