"""The uploads that a tournament waits for: those that a web server holds, and those on trial."""

from collections.abc import Sequence
from datetime import datetime

from arena.server.core.database import Connection
from arena.server.core.rows import column
from arena.server.people.queries.callers import TEAM_IS_ADMITTED, team_is_in

_ALIVE = "seen_at > now() - interval '60 s'"  # one that is silent for longer is not waited for
ARRIVED = f"(SELECT unnest(times) AS arrived_at FROM arrivals WHERE {_ALIVE}) AS arrived"


def report_arrivals(
    connection: Connection, server: str, heard_until: datetime, times: Sequence[datetime]
) -> None:
    query = """INSERT INTO arrivals VALUES (%s, %s, %s, now()) ON CONFLICT (server) DO UPDATE
               SET heard_until = excluded.heard_until, times = excluded.times,
                   seen_at = now()"""
    connection.execute(query, [server, heard_until, list(times)])


def remove_server(connection: Connection, server: str) -> None:
    """Remove one that is stopping, and any that died."""
    connection.execute(f"DELETE FROM arrivals WHERE server = %s OR NOT {_ALIVE}", [server])


def all_heard(connection: Connection, until: datetime) -> bool:
    """Whether every upload that arrived by then has been reported."""
    query = f"SELECT server FROM arrivals WHERE {_ALIVE} AND heard_until <= %s"
    return not column(connection, query, [until])


def count_unread(connection: Connection, until: datetime) -> int:
    """The uploads that had arrived by then and are not stored yet, or 1 if that is not known."""
    query = f"SELECT count(*) FROM {ARRIVED} WHERE arrived_at <= %s"
    return int(column(connection, query, [until])[0]) or int(not all_heard(connection, until))


_UNTRIED = f"""
    submissions s JOIN versions v ON v.id = s.version_id JOIN bots b ON b.id = v.bot_id
    JOIN users u ON u.id = b.owner_id JOIN tournaments t ON t.id = s.trial_id
    WHERE s.state = 'pending' AND s.arrived_at <= %(until)s AND {TEAM_IS_ADMITTED}
      AND (%(group)s::text IS NULL OR {team_is_in("%(group)s")})"""


def count_untried(connection: Connection, until: datetime, group: str | None) -> int:
    """The uploads that had arrived by then and have no verdict, but for those of revoked people.

    Those still being unpacked all count; of the rest, with a group, only its members'.
    """
    query = f"""
        SELECT (SELECT count(*) FROM {ARRIVED} WHERE arrived_at <= %(until)s) + count(*)
        FROM {_UNTRIED}"""
    return int(column(connection, query, {"until": until, "group": group})[0])


def untried_trials(connection: Connection, until: datetime, group: str | None) -> list[int]:
    """The trials of those uploads: first any that have failed, and then the newest."""
    query = f"SELECT t.id FROM {_UNTRIED} ORDER BY t.state <> 'failed', t.id DESC"
    return column(connection, query, {"until": until, "group": group})


def needless_trials(connection: Connection) -> list[int]:
    """Those that have not begun, and whose verdict could change nothing.

    Either it has been given, or a later upload has become active. The earlier upload still
    matters to a tournament that takes its entries from between the two, and as an entry.
    """
    query = """
        SELECT t.id FROM tournaments t JOIN submissions s ON s.trial_id = t.id
        JOIN versions v ON v.id = s.version_id
        WHERE (t.state IN ('queued', 'running') OR t.retry_at IS NOT NULL)
          AND NOT EXISTS (SELECT FROM matches WHERE tournament_id = t.id AND state = 'leased')
          AND (s.state <> 'pending' OR s.id NOT IN (SELECT submission_id FROM entries) AND EXISTS (
              SELECT FROM submissions later JOIN versions ON versions.id = later.version_id
              WHERE bot_id = v.bot_id AND later.state = 'active' AND later.arrived_at > s.arrived_at
                AND EXISTS (SELECT FROM activations WHERE bot_id = v.bot_id
                            AND version_id = later.version_id AND chosen_at > s.arrived_at)
                AND NOT EXISTS (SELECT FROM tournaments WHERE state = 'queued'
                                AND entries_until BETWEEN s.arrived_at AND later.arrived_at)))
        ORDER BY t.id"""
    return column(connection, query)
