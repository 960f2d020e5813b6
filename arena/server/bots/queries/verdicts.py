"""Uploads, and the verdicts of their trials."""

from dataclasses import dataclass
from datetime import datetime

from arena.shapes.bots import SubmissionState
from arena.store import locks
from arena.store.arrivals import ARRIVED
from arena.store.database import Connection, one
from arena.store.rows import column, first, stored
from referee.messages import Message


@dataclass(frozen=True)
class SubmissionRow:
    id: int
    state: SubmissionState
    reason: Message | None
    arrived_at: datetime
    trial: int
    version_id: int
    version: int
    bot_id: int
    bot: str
    owner_id: int
    unchanged: bool


_SUBMISSIONS = """
    SELECT s.id, s.state, s.reason, s.arrived_at, s.trial_id AS trial, s.version_id,
           v.number AS version, v.bot_id, b.name AS bot, b.owner_id,
           EXISTS (SELECT FROM submissions WHERE version_id = v.id AND id < s.id) AS unchanged
    FROM submissions s JOIN versions v ON v.id = s.version_id JOIN bots b ON b.id = v.bot_id"""
_UNTRIED = """
    submissions s JOIN versions v ON v.id = s.version_id JOIN bots b ON b.id = v.bot_id
    JOIN users u ON u.id = b.owner_id JOIN tournaments t ON t.id = s.trial_id
    WHERE s.state = 'pending' AND s.arrived_at <= %(until)s AND u.token_hash IS NOT NULL
      AND (%(group)s::text IS NULL OR %(group)s = ANY(u.groups))"""


def add(connection: Connection, version_id: int, trial_id: int, arrived_at: datetime) -> int:
    query = """INSERT INTO submissions (version_id, trial_id, arrived_at) VALUES (%s, %s, %s)
               RETURNING id"""
    return int(one(connection, query, [version_id, trial_id, arrived_at])["id"])


def find(connection: Connection, submission_id: int) -> SubmissionRow | None:
    return first(connection, SubmissionRow, f"{_SUBMISSIONS} WHERE s.id = %s", [submission_id])


def lock_of_trial(connection: Connection, trial_id: int) -> SubmissionRow | None:
    """With the bots locked, so that verdicts take turns. None if it tries a stored version."""
    locks.take(connection, locks.Lock.BOTS)
    query = f"{_SUBMISSIONS} WHERE s.trial_id = %s"
    return first(connection, SubmissionRow, query, [trial_id])


def settle(connection: Connection, submission_id: int, reason: Message | None) -> None:
    """Reject it for this reason, or with None pass it."""
    query = "UPDATE submissions SET state = %s, reason = %s WHERE id = %s"
    connection.execute(query, ["rejected" if reason else "active", stored(reason), submission_id])


def reject_pending(connection: Connection, bot_id: int, reason: Message) -> None:
    query = """UPDATE submissions SET state = 'rejected', reason = %s WHERE state = 'pending'
               AND version_id IN (SELECT id FROM versions WHERE bot_id = %s)"""
    connection.execute(query, [stored(reason), bot_id])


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

    Either it has been given, or a later upload of the bot has passed. The earlier upload still
    matters to a tournament that takes its entries from between the two.
    """
    query = """
        SELECT t.id FROM tournaments t JOIN submissions s ON s.trial_id = t.id
        JOIN versions v ON v.id = s.version_id
        WHERE (t.state IN ('queued', 'running') OR t.retry_at IS NOT NULL)
          AND NOT EXISTS (SELECT FROM matches WHERE tournament_id = t.id AND state = 'leased')
          AND (s.state <> 'pending' OR EXISTS (
              SELECT FROM submissions later JOIN versions ON versions.id = later.version_id
              WHERE bot_id = v.bot_id AND later.state = 'active' AND later.arrived_at > s.arrived_at
                AND NOT EXISTS (SELECT FROM tournaments WHERE state = 'queued'
                                AND entries_until BETWEEN s.arrived_at AND later.arrived_at)))
        ORDER BY t.id"""
    return column(connection, query)


def seconds_until_upload(connection: Connection, user_id: int, per_hour: int) -> int:
    """Count an upload and return 0, unless the user is over the rate."""
    connection.execute("DELETE FROM uploads WHERE arrived_at < now() - interval '1 hour'")
    query = """SELECT ceil(3600 - extract(epoch FROM now() - arrived_at))::int AS seconds
               FROM uploads WHERE user_id = %s ORDER BY arrived_at DESC OFFSET %s LIMIT 1"""
    if blocking := connection.execute(query, [user_id, per_hour - 1]).fetchone():
        return max(int(blocking["seconds"]), 1)
    connection.execute("INSERT INTO uploads (user_id, arrived_at) VALUES (%s, now())", [user_id])
    return 0
