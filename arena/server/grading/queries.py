"""What marks need to know of people and their games."""

from dataclasses import dataclass
from datetime import datetime

from psycopg.rows import tuple_row

from arena.server.core.database import Connection
from arena.server.core.rows import fetch
from arena.words.names import alphabetical


@dataclass(frozen=True)
class Student:
    id: int
    name: str
    student_id: str | None
    groups: list[str]
    team: str | None
    revoked: bool


def students(connection: Connection) -> list[Student]:
    """Every participant, by their first group and then by name."""
    query = """SELECT id, name, student_id, groups, team, token_hash IS NULL AS revoked FROM users
               WHERE role = 'participant' AND NOT erased"""
    return sorted(
        fetch(connection, Student, query),
        key=lambda s: (not s.groups, alphabetical("".join(s.groups[:1])), alphabetical(s.name)),
    )


def handed_in_at(connection: Connection, tournament_id: int) -> dict[int, datetime]:
    """By entrant's version id, when the last upload of it before the tournament's start arrived."""
    query = """
        SELECT e.version_id, max(s.arrived_at)
        FROM entrants e JOIN tournaments t ON t.id = e.tournament_id
        JOIN submissions s ON s.version_id = e.version_id AND s.state = 'active'
        WHERE t.id = %s AND s.arrived_at <= coalesce(t.started_at, now()) GROUP BY e.version_id"""
    return dict(connection.cursor(row_factory=tuple_row).execute(query, [tournament_id]).fetchall())


def digests_of_play(connection: Connection, tournament_id: int) -> dict[int, str]:
    """By position, a hash of every card and move in an entrant's games on the same deals.

    Forfeited games are left out, since the referee's moves are alike for everyone.
    """
    query = """
        SELECT position, md5(string_agg(played, '' ORDER BY deals_of)) FROM (
            SELECT m.entrants[1] AS position, m.deals_of,
                   md5(string_agg(g.rounds, '' ORDER BY g.number)) AS played
            FROM matches m JOIN games g ON g.match_id = m.id
            WHERE m.tournament_id = %s AND m.deals_of IS NOT NULL AND g.faults IS NULL
            GROUP BY m.id
        ) by_match GROUP BY position"""
    return dict(connection.cursor(row_factory=tuple_row).execute(query, [tournament_id]).fetchall())
