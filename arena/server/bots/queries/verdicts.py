"""Each upload of a version, and the verdict of its trial."""

from dataclasses import dataclass
from datetime import datetime

from arena.server.bots.schemas import SubmissionState
from arena.server.core import locks
from arena.server.core.database import Connection
from arena.server.core.rows import first, one, stored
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
    is_entry: bool
    """Whether it was handed in to an assignment."""


_SUBMISSIONS = """
    SELECT s.id, s.state, s.reason, s.arrived_at, s.trial_id AS trial, s.version_id,
           v.number AS version, v.bot_id, b.name AS bot, b.owner_id,
           EXISTS (SELECT FROM submissions WHERE version_id = v.id AND id < s.id) AS unchanged,
           EXISTS (SELECT FROM entries WHERE submission_id = s.id) AS is_entry
    FROM submissions s JOIN versions v ON v.id = s.version_id JOIN bots b ON b.id = v.bot_id"""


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
    """But for entries to an assignment, which only their trials can reject."""
    query = """UPDATE submissions s SET state = 'rejected', reason = %s WHERE state = 'pending'
               AND NOT EXISTS (SELECT FROM entries WHERE submission_id = s.id)
               AND version_id IN (SELECT id FROM versions WHERE bot_id = %s)"""
    connection.execute(query, [stored(reason), bot_id])
