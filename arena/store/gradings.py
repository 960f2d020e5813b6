"""Gradings: what is open to those whom they graded, and which will not wait."""

from datetime import datetime

from arena.store.database import Connection
from arena.store.rows import column

# Two tournaments have one secret, and so the same deals, only if they have one seed.
IS_HANDED_BACK = """(
    t.same_deals AND t.state = 'finished' AND NOT (t.seeded AND EXISTS (
        SELECT FROM tournaments other
        WHERE other.secret = t.secret AND other.state IN ('queued', 'running', 'failed'))))"""
"""Whether tournament `t` is a grading whose deals nobody has still to play."""

OWN_ENTRIES = f"""
    SELECT e.position, e.version_id FROM entrants e
    JOIN versions ev ON ev.id = e.version_id JOIN bots eb ON eb.id = ev.bot_id
    WHERE e.tournament_id = t.id AND NOT e.gauntlet AND eb.owner_id = %(reader)s
      AND {IS_HANDED_BACK}"""
"""The entrants of `t` whose games the reader may read. Not a baseline: it has met everyone."""


def own_positions(connection: Connection, tournament_id: int, reader_id: int) -> list[int]:
    query = f"""SELECT own.position FROM tournaments t, LATERAL ({OWN_ENTRIES}) own
                WHERE t.id = %(id)s"""
    return column(connection, query, {"id": tournament_id, "reader": reader_id})


def starting_before(
    connection: Connection, moment: datetime, groups: list[str]
) -> list[tuple[int, datetime]]:
    """The id and start of those set for a fixed time, for everybody or for one of these groups."""
    query = """SELECT id, entries_until FROM tournaments
               WHERE state = 'queued' AND kind = 'named' AND NOT at_closing AND entries_until < %s
                 AND (group_name IS NULL OR group_name = ANY(%s)) ORDER BY id"""
    return [
        (row["id"], row["entries_until"]) for row in connection.execute(query, [moment, groups])
    ]
