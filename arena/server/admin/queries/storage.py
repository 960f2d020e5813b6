"""What takes room, and what of it can go."""

from datetime import datetime
from typing import NamedTuple

from arena.server.admin.schemas import Pruned
from arena.server.bots.queries import archives
from arena.server.core.database import Connection
from arena.server.core.rows import column, one

_OLD_MATCHES = """
    SELECT m.id FROM matches m JOIN tournaments t ON t.id = m.tournament_id
    WHERE t.kind <> 'named' AND t.state IN ('finished', 'cancelled') AND t.ended_at <= %(before)s
      AND t.id NOT IN (SELECT tournament_id FROM gradings)"""
_REJECTED_VERSIONS = """
    SELECT v.id FROM versions v JOIN submissions s ON s.version_id = v.id
    JOIN tournaments t ON t.id = s.trial_id
    WHERE v.digest IS NOT NULL AND NOT EXISTS (SELECT FROM activations WHERE version_id = v.id)
    GROUP BY v.id
    HAVING bool_and(s.state = 'rejected' AND t.state IN ('finished', 'cancelled'))
       AND max(s.arrived_at) <= %(before)s"""


class Code(NamedTuple):
    """Digests, for a worker that clears its copies."""

    stored: set[str]
    in_use: set[str]
    """Of active versions, and of those in open tournaments."""


def prunable(connection: Connection, before: datetime) -> Pruned:
    """What `prune` would free."""
    query = f"""
        WITH old AS ({_OLD_MATCHES}), rejected AS ({_REJECTED_VERSIONS})
        SELECT g.n AS games, l.n AS logs, a.n AS archives,
               coalesce(g.size, 0) + coalesce(l.size, 0) + coalesce(a.size, 0) AS bytes
        FROM (SELECT count(*) AS n, sum(pg_column_size(games.*)) AS size FROM games
              WHERE match_id IN (TABLE old)) g,
             (SELECT count(*) AS n, sum(pg_column_size(output)) AS size FROM logs
              WHERE match_id IN (TABLE old)) l,
             (SELECT count(*) AS n, sum(octet_length(content)) AS size FROM archives
              WHERE NOT EXISTS (SELECT FROM versions WHERE digest = archives.digest
                                AND id NOT IN (TABLE rejected))) a"""
    return Pruned(**one(connection, query, {"before": before}), before=before)


def prune(connection: Connection, before: datetime) -> None:
    """Matches keep their summaries, from which all ratings are made. Call `locks.alone` first."""
    values = {"before": before}
    connection.execute(f"DELETE FROM logs WHERE match_id IN ({_OLD_MATCHES})", values)
    connection.execute(f"DELETE FROM games WHERE match_id IN ({_OLD_MATCHES})", values)
    connection.execute(
        f"""UPDATE matches SET pruned = true, pruned_at = now()
            WHERE NOT pruned AND id IN ({_OLD_MATCHES})""",
        values,
    )
    connection.execute(
        f"UPDATE versions SET digest = NULL WHERE id IN ({_REJECTED_VERSIONS})", values
    )
    archives.remove_unused(connection)


def ask_for_eviction(connection: Connection) -> None:
    """Have every worker clear its copies of what is not in use."""
    connection.execute("UPDATE evictions SET asked = asked + 1")


def evictions_asked(connection: Connection) -> int:
    return int(column(connection, "SELECT asked FROM evictions")[0])


def code(connection: Connection) -> Code:
    in_use = """
        SELECT digest FROM versions WHERE id IN (
            SELECT active_version_id FROM bots UNION
            SELECT version_id FROM entrants e JOIN tournaments t ON t.id = e.tournament_id
            WHERE t.state IN ('queued', 'running'))"""
    stored = column(connection, "SELECT digest FROM archives")
    return Code(set(stored), set(column(connection, in_use)))
