"""Who is playing which slice of a grading's deals."""

from collections.abc import Sequence

from arena.store import locks
from arena.store.database import Connection
from arena.store.leases import Lease
from arena.store.rows import column

_OWNER = """(SELECT b.owner_id FROM entrants e JOIN versions v ON v.id = e.version_id
             JOIN bots b ON b.id = v.bot_id
             WHERE (e.tournament_id, e.position) = ({0}.tournament_id, {0}.entrants[1]))"""


def move_on(connection: Connection, lease: Lease, machine: str, left: Sequence[int]) -> int | None:
    """Leave its slice, and take the first of those left that is free, if one is.

    A slice is busy while another match plays it on this machine, or for this owner on any.
    """
    locks.take(connection, locks.Lock.TOURNAMENT, lease.tournament_id)
    query = f"""
        UPDATE matches m SET machine = %(machine)s, slice = (
            SELECT min(wanted) FROM unnest(%(left)s::integer[]) AS wanted WHERE NOT EXISTS (
                SELECT FROM matches other
                WHERE other.state = 'leased' AND other.tournament_id = m.tournament_id
                  AND other.id <> m.id AND (other.deals_of, other.slice) = (m.deals_of, wanted)
                  AND (other.machine = %(machine)s
                       OR {_OWNER.format("other")} = {_OWNER.format("m")})))
        WHERE m.id = %(match_id)s AND m.attempt = %(attempt)s AND m.state = 'leased'
        RETURNING slice"""
    values = {**vars(lease), "machine": machine, "left": list(left)}
    return next(iter(column(connection, query, values)), None)
