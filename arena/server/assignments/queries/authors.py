"""Who takes part in an assignment, and in which team."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from arena.server.core.database import Connection
from arena.server.core.rows import fetch


@dataclass(frozen=True)
class Author:
    id: int
    name: str
    student_id: str | None
    email: str | None
    groups: list[str]
    revoked: bool
    team: str | None
    is_fixed: bool
    """Whether their deadline has passed once. Until then, `team` follows the class list."""
    grading_id: int | None
    extended_until: datetime | None
    """Their own extension, or one of their groups'."""


def of_assignment(
    connection: Connection, assignment_id: int, team_of: int | None = None
) -> list[Author]:
    """All of them, or only this person and their teammates.

    Nobody joins a team that is fixed: a later one with its name gets a prime, as in `Pair 1′`.
    """
    query = """
        WITH authors AS (
            SELECT u.id, u.name, u.student_id, u.email, u.groups, u.token_hash IS NULL AS revoked,
                   CASE WHEN f.user_id IS NOT NULL THEN f.team ELSE u.team || repeat('′', (
                       SELECT count(DISTINCT team)::int FROM assignment_authors
                       WHERE assignment_id = a.id AND rtrim(team, '′') = u.team)) END AS team,
                   f.user_id IS NOT NULL AS is_fixed, f.grading_id,
                   (SELECT max(until) FROM assignment_extensions x
                    WHERE x.assignment_id = a.id AND (x.user_id = u.id
                          OR x.group_name = ANY(f.groups || u.groups))) AS extended_until
            FROM assignments a CROSS JOIN users u
            LEFT JOIN assignment_authors f ON (f.assignment_id, f.user_id) = (a.id, u.id)
            WHERE a.id = %(id)s AND u.role = 'participant' AND NOT u.erased
              AND (f.user_id IS NOT NULL OR a.released_at IS NULL
                   AND (a.group_name IS NULL OR a.group_name = ANY(u.groups))))
        SELECT * FROM authors WHERE %(user)s::bigint IS NULL OR id = %(user)s
            OR team = (SELECT team FROM authors WHERE id = %(user)s)"""
    return fetch(connection, Author, query, {"id": assignment_id, "user": team_of})


def fix(
    connection: Connection, assignment_id: int, graded: Sequence[tuple[Author, int | None]]
) -> None:
    """Keep these people's teams as they were read, unless that is done, and note their gradings."""
    query = """
        INSERT INTO assignment_authors
        SELECT %s, id, each.team, groups, grading
        FROM unnest(%s::bigint[], %s::text[], %s::bigint[]) AS each (id, team, grading)
        JOIN users USING (id)
        ON CONFLICT (assignment_id, user_id) DO UPDATE SET grading_id = excluded.grading_id"""
    ids, teams = [each.id for each, _ in graded], [each.team for each, _ in graded]
    connection.execute(query, [assignment_id, ids, teams, [grading for _, grading in graded]])


def unfix_unless_entered(connection: Connection, assignment_id: int) -> None:
    """For one whose group or date was set wrongly. A team that has handed in stays as it was."""
    query = """
        DELETE FROM assignment_authors f WHERE assignment_id = %s AND NOT EXISTS (
            SELECT FROM assignment_authors mate JOIN entries USING (assignment_id, user_id)
            WHERE assignment_id = f.assignment_id
              AND (user_id = f.user_id OR mate.team = f.team))"""
    connection.execute(query, [assignment_id])
