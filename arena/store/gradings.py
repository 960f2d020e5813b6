"""What of a private grading is open to those whom it graded."""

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
