"""Bots' answers to the fixed positions, and the queue of those that have still to be asked.

Asking twice does no harm, so a question needs no heartbeat: it falls due again if no answer comes.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from psycopg.rows import tuple_row
from psycopg.types.json import Jsonb

from arena.server.core.database import Connection
from arena.server.core.rows import column, first
from arena.server.similarity.positions import LONGEST_SECONDS
from arena.server.tournaments.queries.leases import Abilities
from referee.plan.matches import TimeControl
from referee.rules import Rules

_MOST_ATTEMPTS = 3
_OPEN = f"a.moves IS NULL AND (a.attempts < {_MOST_ATTEMPTS} OR a.due_at > now())"
# While its team is graded on the same deals, a further process could carry cards between legs.
_DUE = f"""
    SELECT a.version_id, a.rules
    FROM answers a JOIN versions v ON v.id = a.version_id JOIN bots b ON b.id = v.bot_id
    JOIN users u ON u.id = b.owner_id
    WHERE a.moves IS NULL AND a.attempts < {_MOST_ATTEMPTS} AND a.due_at <= now()
      AND (a.awaited OR NOT %(awaited)s) AND v.runtimes <@ %(runtimes)s::text[]
      AND (%(trusted)s OR u.role = 'organiser') AND NOT EXISTS (
          SELECT FROM tournaments t JOIN entrants e ON e.tournament_id = t.id
          WHERE t.state = 'running' AND t.same_deals AND NOT e.gauntlet
            AND u.id = ANY(e.authors))"""


class Terms(Protocol):
    """Those of a tournament or an assignment."""

    @property
    def rules(self) -> Rules: ...
    @property
    def clock(self) -> TimeControl: ...
    @property
    def coach_in_bots(self) -> bool: ...


@dataclass(frozen=True)
class Question:
    version_id: int
    rules: Rules
    clock: TimeControl
    coach_in_bots: bool


class Answers(NamedTuple):
    moves: dict[int, bytes]
    """By version id."""
    waiting: list[int]


def add(connection: Connection, version_ids: Collection[int], terms: Terms, awaited: bool) -> None:
    """Have these asked, unless they were. One at which the arena failed gets another try later."""
    query = """
        INSERT INTO answers AS a (version_id, rules, move_time, bank, coach_in_bots, awaited)
        SELECT id, %s, %s, %s, %s, %s FROM versions WHERE id = ANY(%s) AND digest IS NOT NULL
        ORDER BY id
        ON CONFLICT (version_id, rules) DO UPDATE
        SET awaited = true, attempts = CASE WHEN a.due_at < now() - interval '10 minutes'
                                            THEN 0 ELSE a.attempts END
        WHERE a.moves IS NULL AND excluded.awaited"""
    clock, others = terms.clock, (terms.coach_in_bots, awaited, list(version_ids))
    connection.execute(query, [_key(terms.rules), clock.move_time, clock.bank, *others])


def answers(connection: Connection, version_ids: Collection[int], rules: Rules) -> Answers:
    query = f"""SELECT version_id, moves, {_OPEN} FROM answers a
                WHERE version_id = ANY(%s) AND rules = %s"""
    cursor = connection.cursor(row_factory=tuple_row)
    rows = cursor.execute(query, [list(version_ids), _key(rules)]).fetchall()
    moves = {version: moves for version, moves, _ in rows if moves is not None}
    return Answers(moves, [version for version, _, is_open in rows if is_open])


def take(connection: Connection, able: Abilities, only_awaited: bool) -> Question | None:
    query = f"""
        WITH chosen AS MATERIALIZED ({_DUE} ORDER BY a.due_at LIMIT 1 FOR UPDATE OF a SKIP LOCKED)
        UPDATE answers a
        SET attempts = attempts + 1, due_at = now() + interval '{2 * LONGEST_SECONDS} s'
        FROM chosen WHERE (a.version_id, a.rules) = (chosen.version_id, chosen.rules)
        RETURNING a.version_id, a.rules, move_time, bank, coach_in_bots"""
    return first(connection, _question, query, _values(able, only_awaited))


def any_due(connection: Connection, able: Abilities) -> bool:
    return bool(column(connection, f"{_DUE} LIMIT 1", _values(able, only_awaited=False)))


def save(connection: Connection, question: Question, moves: bytes) -> None:
    query = "UPDATE answers SET moves = %s WHERE version_id = %s AND rules = %s"
    connection.execute(query, [moves, question.version_id, _key(question.rules)])


def put_back(connection: Connection, question: Question, failed: bool) -> None:
    query = """UPDATE answers SET due_at = now(), attempts = attempts - %s
               WHERE version_id = %s AND rules = %s"""
    connection.execute(query, [int(not failed), question.version_id, _key(question.rules)])


def upload_times(connection: Connection, version_ids: Collection[int]) -> dict[int, datetime]:
    query = "SELECT id, created_at FROM versions WHERE id = ANY(%s)"
    cursor = connection.cursor(row_factory=tuple_row)
    return dict(cursor.execute(query, [list(version_ids)]).fetchall())


def author_names(connection: Connection) -> dict[int, str]:
    """Not the organiser's: they may have handed in everyone's bots as their own."""
    query = "SELECT id, name FROM users WHERE role <> 'organiser'"
    return dict(connection.cursor(row_factory=tuple_row).execute(query).fetchall())


def _question(rules: dict[str, Any], move_time: float, bank: float, **rest: Any) -> Question:
    return Question(rules=Rules(**rules), clock=TimeControl(move_time, bank), **rest)


def _key(rules: Rules) -> Jsonb:
    return Jsonb(rules.as_dict())


def _values(able: Abilities, only_awaited: bool) -> dict[str, Any]:
    trusted, runtimes = able.participants_code, list(able.runtimes)
    return {"awaited": only_awaited, "trusted": trusted, "runtimes": runtimes}
