"""Which of a bot's games the coach looks at."""

from typing import NamedTuple

from arena.server.bots.queries.bots import ACTIVATED_AT
from arena.server.core.database import Connection
from arena.server.core.rows import fetch

_RECENT_MATCHES = 30


class Seated(NamedTuple):
    """A game's id, and the side that a bot had in it."""

    game: str
    side: int


def recent_games(
    connection: Connection, bot_id: int, limit: int
) -> tuple[int | None, list[Seated]]:
    """The number of its active version, or else of its last to have played, and games of that.

    They are spread evenly over its recent matches, and so over its rivals.
    """
    query = f"""
        SELECT v.id, v.number FROM versions v JOIN bots b ON b.id = v.bot_id
        WHERE b.id = %s AND (v.id = b.active_version_id OR EXISTS (
            SELECT FROM entrants e JOIN tournaments t ON t.id = e.tournament_id
            WHERE e.version_id = v.id AND t.kind <> 'trial'))
        ORDER BY v.id IS NOT DISTINCT FROM b.active_version_id DESC,
                 {ACTIVATED_AT} DESC NULLS LAST, v.number DESC LIMIT 1"""
    version = connection.execute(query, [bot_id]).fetchone()
    if version is None:
        return None, []
    query = f"""
        WITH recent AS (
            SELECT m.*, array_position(m.entrants, e.position) - 1 AS own
            FROM entrants e JOIN tournaments t ON t.id = e.tournament_id
            JOIN matches m ON m.tournament_id = t.id AND e.position = ANY(m.entrants)
            WHERE e.version_id = %(version)s AND m.state = 'finished'
              AND t.kind IN ('named', 'placement') AND NOT t.private AND NOT m.pruned
            ORDER BY m.finished_at DESC LIMIT {_RECENT_MATCHES})
        SELECT concat_ws('-', m.tournament_id, m.number, g.number) AS game,
               array_position(g.seating, m.own::smallint) - 1 AS side
        FROM recent m JOIN games g ON g.match_id = m.id AND g.number < %(limit)s
        ORDER BY g.number, m.id DESC LIMIT %(limit)s"""
    values = {"version": version["id"], "limit": limit}
    return version["number"], fetch(connection, Seated, query, values)
