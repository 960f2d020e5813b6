"""Assignments' rows, with their extensions and overrides."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from psycopg.types.json import Jsonb

from arena.server.core import locks
from arena.server.core.config.schemas import Terms
from arena.server.core.database import Connection
from arena.server.core.errors import NotFoundError
from arena.server.core.rows import column, fetch, one
from arena.words.errors import nearest
from arena.words.names import name_key
from referee.plan.matches import TimeControl
from referee.rules import Rules


@dataclass(frozen=True)
class AssignmentRow:
    id: int
    name: str
    name_key: str
    group_name: str | None
    opens_at: datetime | None
    closes_at: datetime
    late_until: datetime | None
    penalty: float
    scale: str
    pass_mark: float | None
    baselines: list[int]
    games: int
    terms: dict[str, Any]
    coach_in_bots: bool
    secret: bytes
    released_at: datetime | None
    due_at: datetime | None

    @property
    def rules(self) -> Rules:
        return Terms(**self.terms).rules

    @property
    def clock(self) -> TimeControl:
        return Terms(**self.terms).clock


def listed(connection: Connection) -> list[AssignmentRow]:
    """In the order of their deadlines."""
    return fetch(connection, AssignmentRow, "SELECT * FROM assignments ORDER BY closes_at, id")


def find(connection: Connection, name: str) -> AssignmentRow:
    every = listed(connection)
    if found := next((each for each in every if each.name_key == name_key(name)), None):
        return found
    raise not_found(name, [each.name for each in every])


def not_found(name: str, known: list[str]) -> NotFoundError:
    return NotFoundError(
        "no_such_assignment",
        "No assignment is named {name}. {near} "
        "<command>See `arena assignment list`. "
        "<page /assignments>See the assignments",
        name=name,
        near=nearest(name, known),
    )


def lock(connection: Connection, assignment_id: int) -> AssignmentRow | None:
    """As it is once the lock is held. None if it has been removed."""
    locks.take(connection, locks.Lock.ASSIGNMENT, assignment_id)
    query = "SELECT * FROM assignments WHERE id = %s"
    return next(iter(fetch(connection, AssignmentRow, query, [assignment_id])), None)


def insert(connection: Connection, columns: dict[str, Any]) -> AssignmentRow:
    values = ", ".join(f"%({name})s" for name in columns)
    query = f"INSERT INTO assignments ({', '.join(columns)}) VALUES ({values}) RETURNING *"
    return fetch(connection, AssignmentRow, query, _storable(columns))[0]


def update(connection: Connection, assignment_id: int, columns: dict[str, Any]) -> AssignmentRow:
    changes = "".join(f"{name} = %({name})s, " for name in columns)
    query = f"UPDATE assignments SET {changes} due_at = now() WHERE id = %(id)s RETURNING *"
    return fetch(connection, AssignmentRow, query, {**_storable(columns), "id": assignment_id})[0]


def _storable(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: Jsonb(value) if name == "terms" else value for name, value in columns.items()}


def remove(connection: Connection, assignment_id: int) -> None:
    connection.execute("DELETE FROM assignments WHERE id = %s", [assignment_id])


def due(connection: Connection) -> list[int]:
    query = "SELECT id FROM assignments WHERE due_at <= now() AND released_at IS NULL ORDER BY id"
    return column(connection, query)


def look_again(connection: Connection, assignment_id: int, at: datetime | None = None) -> None:
    """Have a worker see what there is to grade: then, or at once."""
    query = "UPDATE assignments SET due_at = coalesce(%s, now()) WHERE id = %s"
    connection.execute(query, [at, assignment_id])


def extend(
    connection: Connection, assignment_id: int, whom: list[int] | str, until: datetime | None
) -> None:
    """`whom` is a team's people, or a group. It replaces what they had, and None removes that."""
    people, group = ([None], whom) if isinstance(whom, str) else (whom, None)
    values = {"id": assignment_id, "people": people, "group": group, "until": until}
    query = """DELETE FROM assignment_extensions WHERE assignment_id = %(id)s
               AND (user_id = ANY(%(people)s::bigint[]) OR group_name = %(group)s)"""
    connection.execute(query, values)
    if until:
        query = """INSERT INTO assignment_extensions
                   SELECT %(id)s, unnest(%(people)s::bigint[]), %(group)s, %(until)s"""
        connection.execute(query, values)


@dataclass(frozen=True)
class Override:
    user_id: int
    mark: float
    why: str
    by: str


def overrides(connection: Connection, assignment_id: int) -> dict[int, Override]:
    """By user id."""
    query = """SELECT user_id, mark, why, u.name AS by FROM overrides JOIN users u ON u.id = by_id
               WHERE assignment_id = %s"""
    return {each.user_id: each for each in fetch(connection, Override, query, [assignment_id])}


def override(
    connection: Connection, assignment_id: int, user_id: int, mark: float | None, why: str, by: int
) -> None:
    """A mark of None removes it."""
    query = "DELETE FROM overrides WHERE assignment_id = %s AND user_id = %s"
    connection.execute(query, [assignment_id, user_id])
    if mark is not None:
        query = "INSERT INTO overrides VALUES (%s, %s, %s, %s, %s)"
        connection.execute(query, [assignment_id, user_id, mark, why, by])


def count_entries(connection: Connection, assignment_id: int) -> int:
    query = "SELECT count(DISTINCT user_id) FROM entries WHERE assignment_id = %s"
    return int(one(connection, query, [assignment_id])["count"])


def needing_bot_of(connection: Connection, user_id: int) -> list[str]:
    """The names of the unreleased ones that have a bot of this person's as a baseline."""
    query = """SELECT name FROM assignments WHERE released_at IS NULL AND baselines && ARRAY(
                   SELECT v.id FROM versions v JOIN bots b ON b.id = bot_id WHERE owner_id = %s)"""
    return column(connection, query, [user_id])
