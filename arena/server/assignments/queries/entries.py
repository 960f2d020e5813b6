"""What was handed in to an assignment or chosen for it, and the gradings of that."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from psycopg.types.json import Jsonb

from arena.server.bots.schemas import SubmissionState
from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch
from arena.server.tournaments.schemas import State
from referee.messages import Message


@dataclass(frozen=True)
class EntryRow:
    user_id: int
    chosen_at: datetime
    by_staff: bool
    submission_id: int
    state: SubmissionState
    is_upload: bool
    """Else it is a later choice of what was uploaded before."""
    version_id: int
    version: int
    bot: str
    digest: str | None


@dataclass(frozen=True)
class GradingRow:
    tournament_id: int
    version_id: int
    state: State
    failure: Message | None
    result: dict[str, Any] | None


def add(
    connection: Connection,
    assignment_id: int,
    user_id: int,
    submission_id: int,
    chosen_at: datetime,
    by_staff: bool,
) -> None:
    query = "INSERT INTO entries VALUES (%s, %s, %s, %s, %s)"
    connection.execute(query, [assignment_id, user_id, submission_id, chosen_at, by_staff])


def of_people(
    connection: Connection, assignment_id: int, user_ids: Collection[int]
) -> list[EntryRow]:
    """Oldest first."""
    query = """
        SELECT e.user_id, e.chosen_at, e.by_staff, e.submission_id, s.state, s.version_id,
               e.chosen_at = s.arrived_at AS is_upload, v.number AS version, v.digest, b.name AS bot
        FROM entries e JOIN submissions s ON s.id = e.submission_id
        JOIN versions v ON v.id = s.version_id JOIN bots b ON b.id = v.bot_id
        WHERE e.assignment_id = %s AND e.user_id = ANY(%s) ORDER BY e.chosen_at, s.id"""
    return fetch(connection, EntryRow, query, [assignment_id, list(user_ids)])


def made_by_upload(connection: Connection, submission_id: int) -> tuple[str, int] | None:
    """The name of the assignment to which it was uploaded, and for whom."""
    query = """SELECT a.name, e.user_id FROM entries e JOIN assignments a ON a.id = assignment_id
               JOIN submissions s ON s.id = submission_id
               WHERE s.id = %s AND e.chosen_at = s.arrived_at"""
    found = connection.execute(query, [submission_id]).fetchone()
    return (found["name"], found["user_id"]) if found else None


def passed_trials(connection: Connection, version_id: int) -> dict[int, int]:
    """The ids of the trials that a version has passed, by their submissions' ids."""
    query = "SELECT id, trial_id FROM submissions WHERE version_id = %s AND state = 'active'"
    return {row["id"]: row["trial_id"] for row in connection.execute(query, [version_id])}


def gradings(
    connection: Connection, assignment_id: int, version_ids: Collection[int] | None = None
) -> dict[int, GradingRow]:
    """By version id: all of them, or those of these versions."""
    query = """SELECT tournament_id, version_id, result, t.state, t.failure
               FROM gradings JOIN tournaments t ON t.id = tournament_id
               WHERE assignment_id = %s AND coalesce(version_id = ANY(%s::bigint[]), true)"""
    values = [assignment_id, None if version_ids is None else list(version_ids)]
    return {each.version_id: each for each in fetch(connection, GradingRow, query, values)}


def add_grading(
    connection: Connection, assignment_id: int, version_id: int, tournament_id: int
) -> None:
    query = "INSERT INTO gradings (tournament_id, assignment_id, version_id) VALUES (%s, %s, %s)"
    connection.execute(query, [tournament_id, assignment_id, version_id])


def store_result(connection: Connection, tournament_id: int, result: dict[str, Any]) -> None:
    query = "UPDATE gradings SET result = %s WHERE tournament_id = %s"
    connection.execute(query, [Jsonb(result), tournament_id])


def remove_grading(connection: Connection, tournament_id: int) -> None:
    connection.execute("DELETE FROM gradings WHERE tournament_id = %s", [tournament_id])


def count_marked(connection: Connection, assignment_id: int) -> int:
    """How many versions have a result that is somebody's."""
    query = "SELECT count(DISTINCT grading_id) FROM assignment_authors WHERE assignment_id = %s"
    return int(column(connection, query, [assignment_id])[0])


def digest_of_play(connection: Connection, tournament_id: int) -> str | None:
    """A hash of every card and move in a grading. Forfeited games are alike for everyone."""
    query = """SELECT md5(string_agg(md5(g.rounds), '' ORDER BY m.number, g.number))
               FROM matches m JOIN games g ON g.match_id = m.id
               WHERE m.tournament_id = %s AND g.faults IS NULL"""
    digest: str | None = column(connection, query, [tournament_id])[0]
    return digest
