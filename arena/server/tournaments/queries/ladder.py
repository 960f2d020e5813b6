"""Placements: the small tournaments whose games make the ladder."""

from psycopg.rows import scalar_row, tuple_row

from arena.server.core.database import Connection
from arena.server.core.rows import one
from arena.server.tournaments.queries.matches import Summaries


def unplaced(connection: Connection, ladder_key: str) -> list[int]:
    """The ids of active versions that have no placement under these terms, oldest first."""
    query = """SELECT v.id FROM bots b JOIN versions v ON v.id = b.active_version_id
               WHERE b.kind <> 'house' AND v.placed_under IS DISTINCT FROM %s ORDER BY v.id"""
    return connection.cursor(row_factory=scalar_row).execute(query, [ladder_key]).fetchall()


def mark_placed(connection: Connection, version_id: int, ladder_key: str) -> None:
    query = "UPDATE versions SET placed_under = %s WHERE id = %s"
    connection.execute(query, [ladder_key, version_id])


def unmark_placed(connection: Connection, version_id: int, ladder_key: str | None) -> None:
    query = "UPDATE versions SET placed_under = NULL WHERE id = %s AND placed_under = %s"
    connection.execute(query, [version_id, ladder_key])


def count_placements(connection: Connection, version_id: int) -> int:
    """How many placements this version has been given, under any terms."""
    query = """SELECT count(*) FROM entrants e JOIN tournaments t ON t.id = e.tournament_id
               WHERE e.version_id = %s AND e.position = 0 AND t.kind = 'placement'"""
    return int(one(connection, query, [version_id])["count"])


def outdated(connection: Connection, ladder_key: str) -> dict[int, list[int]]:
    """By placement, its waiting matches that have a version or terms that are no longer current."""
    query = """
        SELECT t.id, array_agg(m.id) FROM tournaments t JOIN matches m ON m.tournament_id = t.id
        WHERE t.kind = 'placement' AND t.state = 'running' AND m.state = 'waiting'
          AND (t.ladder_key <> %s OR EXISTS (
              SELECT FROM entrants e JOIN versions v ON v.id = e.version_id
              JOIN bots b ON b.id = v.bot_id
              WHERE e.tournament_id = t.id AND e.position = ANY(m.entrants)
                AND b.kind <> 'house' AND b.active_version_id IS DISTINCT FROM v.id))
        GROUP BY t.id ORDER BY t.id"""
    return dict(connection.cursor(row_factory=tuple_row).execute(query, [ladder_key]).fetchall())


def being_placed(connection: Connection, ladder_key: str) -> list[str]:
    """The names of the bots whose placement has not ended, or is about to begin."""
    query = """
        SELECT b.name FROM bots b JOIN versions v ON v.id = b.active_version_id
        WHERE (b.kind = 'hosted' AND v.placed_under IS DISTINCT FROM %s) OR v.id IN (
            SELECT e.version_id FROM tournaments t
            JOIN entrants e ON e.tournament_id = t.id AND e.position = 0
            WHERE t.kind = 'placement' AND (t.state IN ('queued', 'running')
                                            OR t.retry_at IS NOT NULL))
        ORDER BY b.name_key"""
    return connection.cursor(row_factory=scalar_row).execute(query, [ladder_key]).fetchall()


def games_played(connection: Connection, ladder_key: str) -> int:
    query = "SELECT coalesce(sum(games_played), 0) AS games FROM tournaments WHERE ladder_key = %s"
    return int(one(connection, query, [ladder_key])["games"])


def count_matches(connection: Connection, ladder_key: str) -> int:
    query = """SELECT count(*) FROM tournaments t JOIN matches m ON m.tournament_id = t.id
               WHERE t.ladder_key = %s AND m.state = 'finished'"""
    return int(one(connection, query, [ladder_key])["count"])


def summaries(connection: Connection, ladder_key: str) -> Summaries:
    """Tables are given as version ids."""
    query = """
        SELECT ARRAY(SELECT e.version_id FROM unnest(m.entrants) WITH ORDINALITY AS at (entrant, n)
                     JOIN entrants e ON (e.tournament_id, e.position) = (t.id, entrant) ORDER BY n),
               m.summary
        FROM tournaments t JOIN matches m ON m.tournament_id = t.id
        WHERE t.ladder_key = %s AND m.state = 'finished' ORDER BY m.id"""
    return connection.cursor(row_factory=tuple_row).execute(query, [ladder_key]).fetchall()
