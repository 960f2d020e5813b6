"""Uploads, and the verdicts of their trials."""

from datetime import datetime

from arena.store.database import Connection, Row, one

_SUBMISSIONS = """
    SELECT s.id, s.state, s.reason, s.arrived_at, s.trial_id AS trial, s.version_id,
           v.number AS version, v.bot_id, b.name AS bot, b.owner_id
    FROM submissions s JOIN versions v ON v.id = s.version_id JOIN bots b ON b.id = v.bot_id"""


def add(connection: Connection, version_id: int, trial_id: int, arrived_at: datetime) -> int:
    query = """INSERT INTO submissions (version_id, trial_id, arrived_at) VALUES (%s, %s, %s)
               RETURNING id"""
    return int(one(connection, query, [version_id, trial_id, arrived_at])["id"])


def find(connection: Connection, submission_id: int) -> Row | None:
    return connection.execute(f"{_SUBMISSIONS} WHERE s.id = %s", [submission_id]).fetchone()


def lock_of_trial(connection: Connection, trial_id: int) -> Row:
    """With its bot locked, so that verdicts on one bot take turns."""
    query = f"{_SUBMISSIONS} WHERE s.trial_id = %s FOR NO KEY UPDATE OF b, s"
    return one(connection, query, [trial_id])


def settle(connection: Connection, submission_id: int, reason: str | None) -> None:
    query = "UPDATE submissions SET state = %s, reason = %s WHERE id = %s"
    connection.execute(query, ["rejected" if reason else "active", reason, submission_id])


def is_overtaken(connection: Connection, submission: Row) -> bool:
    """Whether a later submission of the same bot has already passed."""
    query = f"{_SUBMISSIONS} WHERE v.bot_id = %(bot_id)s AND s.id > %(id)s AND s.state = 'active'"
    return connection.execute(query, submission).fetchone() is not None


def reject_pending(connection: Connection, bot_id: int, reason: str) -> None:
    query = """UPDATE submissions SET state = 'rejected', reason = %s WHERE state = 'pending'
               AND version_id IN (SELECT id FROM versions WHERE bot_id = %s)"""
    connection.execute(query, [reason, bot_id])


def seconds_until_upload(connection: Connection, user_id: int, per_hour: int) -> int:
    """Count an upload and return 0, unless the user is over the rate."""
    connection.execute("DELETE FROM uploads WHERE arrived_at < now() - interval '1 hour'")
    query = """SELECT ceil(3600 - extract(epoch FROM now() - arrived_at))::int AS seconds
               FROM uploads WHERE user_id = %s ORDER BY arrived_at DESC OFFSET %s LIMIT 1"""
    if blocking := connection.execute(query, [user_id, per_hour - 1]).fetchone():
        return max(int(blocking["seconds"]), 1)
    connection.execute("INSERT INTO uploads (user_id, arrived_at) VALUES (%s, now())", [user_id])
    return 0
