"""Friendlies, kept as a secret and the moves so far; and each person's challenges."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import psycopg
from psycopg.types.json import Jsonb

from arena.server.core import locks
from arena.server.core.database import Connection, UnavailableError, connect, current_url
from arena.server.core.rows import column, fetch, first, one, stored
from referee.messages import Message
from referee.plan.matches import MatchSpec, TimeControl
from referee.results import Fault, PlayedGame
from referee.rules import Rules

_CHANNEL = "friendlies"
_KEPT = "f.moved_at > now() - CASE WHEN f.over THEN interval '7 days' ELSE interval '1 day' END"
_IN_PLAY = "NOT f.over AND f.moved_at > now() - interval '15 minutes'"
_ROWS = f"""
    SELECT f.key, u.name AS person, split_part(b.name, '#', 1) AS bot, f.version_id, f.rules,
           f.secret, f.rounds, f.faults, f.plays, f.over, f.reason, v.seconds_per_move
    FROM friendlies f LEFT JOIN users u ON u.id = f.user_id
    JOIN versions v ON v.id = f.version_id JOIN bots b ON b.id = v.bot_id
    WHERE {_KEPT}"""


class Visitor(NamedTuple):
    """Who plays: a user, or else a guest's browser, by a hash of its cookie."""

    user_id: int | None
    browser: str | None = None


@dataclass(frozen=True)
class FriendlyRow:
    key: str
    person: str | None
    bot: str
    version_id: int
    spec: MatchSpec
    rounds: bytes
    faults: list[Fault]
    plays: int
    over: bool
    reason: Message | None
    seconds_per_move: float
    """The bot's, in its trial."""


def _row(rules: dict[str, Any], secret: bytes, faults: list[list[Any]], **rest: Any) -> FriendlyRow:
    return FriendlyRow(
        spec=spec_of(Rules(**rules), secret), faults=[Fault(*each) for each in faults], **rest
    )


def spec_of(rules: Rules, secret: bytes) -> MatchSpec:
    """A friendly as a match of one game. Its bot's clock is the config's, not this one."""
    return MatchSpec(None, 0, 1, rules, TimeControl(), secret)


def add(
    connection: Connection, key: str, visitor: Visitor, version_id: int, spec: MatchSpec
) -> None:
    """A game that has not been dealt: `save` must follow."""
    query = """INSERT INTO friendlies (key, user_id, browser, version_id, rules, secret)
               VALUES (%s, %s, %s, %s, %s, %s)"""
    connection.execute(query, (key, *visitor, version_id, Jsonb(spec.rules.as_dict()), spec.secret))
    wake(connection, dealt=key)


def get(connection: Connection, key: str, lock: bool = False) -> FriendlyRow | None:
    """None if there is none, or it has expired."""
    if lock:
        locks.take(connection, locks.Lock.FRIENDLY, key)
    return first(connection, _row, f"{_ROWS} AND f.key = %s", [key])


def of_visitor(connection: Connection, visitor: Visitor) -> list[FriendlyRow]:
    """Those in play, and then the latest that are over."""
    query = f"""{_ROWS} AND (f.user_id = %s OR f.browser = %s)
                ORDER BY f.over, f.moved_at DESC LIMIT 100"""
    return fetch(connection, _row, query, visitor)


def player(connection: Connection, key: str) -> tuple[Visitor, bool] | None:
    """Whose game it is, and whether it is over."""
    query = "SELECT user_id, browser, over FROM friendlies WHERE key = %s"
    row = connection.execute(query, [key]).fetchone()
    return (Visitor(row["user_id"], row["browser"]), row["over"]) if row else None


def count_in_play(connection: Connection) -> tuple[int, int]:
    """How many have moved lately, and how many of those are guests'.

    It drops those that have expired, and holds off other starts until the transaction ends.
    """
    locks.take(connection, locks.Lock.NEW_FRIENDLY)
    connection.execute(f"DELETE FROM friendlies f WHERE NOT {_KEPT}")
    query = f"SELECT count(*) AS n, count(browser) AS guests FROM friendlies f WHERE {_IN_PLAY}"
    counts = one(connection, query)
    return counts["n"], counts["guests"]


def save(connection: Connection, key: str, game: PlayedGame, waiting: bool, over: bool) -> None:
    """Store the moves so far. `waiting` is whether a bot has a choice to make."""
    query = """UPDATE friendlies SET rounds = %s, faults = %s, over = %s, reason = NULL,
                      due_at = CASE WHEN %s THEN now() END
               WHERE key = %s"""
    faults = Jsonb([fault[:4] for fault in game.faults])
    connection.execute(query, (game.rounds, faults, over, waiting, key))
    if waiting:
        wake(connection)


def count_play(connection: Connection, key: str) -> None:
    """Note that the person has played."""
    query = "UPDATE friendlies SET plays = plays + 1, moved_at = now() WHERE key = %s"
    connection.execute(query, [key])


def remove(connection: Connection, key: str) -> None:
    """Forget a game."""
    connection.execute("DELETE FROM friendlies WHERE key = %s", [key])


def is_waiting(connection: Connection, key: str) -> bool:
    """Whether a bot has a choice to make in it."""
    query = "SELECT key FROM friendlies WHERE key = %s AND due_at IS NOT NULL"
    return bool(column(connection, query, [key]))


def due(connection: Connection) -> list[FriendlyRow]:
    """Those in which a bot is to be asked, longest waiting first."""
    return fetch(connection, _row, f"{_ROWS} AND f.due_at <= now() ORDER BY f.due_at")


def put_off(connection: Connection, keys: list[str], seconds: float, reason: Message) -> None:
    """Leave these games waiting, since their bot cannot be asked now."""
    query = """UPDATE friendlies SET due_at = now() + %s * interval '1 s', reason = %s
               WHERE key = ANY(%s) AND due_at IS NOT NULL"""
    connection.execute(query, (seconds, stored(reason), keys))


def wake(connection: Connection, dealt: str = "") -> None:
    """End the wait of `watching`, once the transaction commits. `dealt` is a new game's key."""
    connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, dealt))


@contextmanager
def watching() -> Iterator[Callable[[float], list[str] | None]]:
    """Gives a wait, of at most some seconds, for a game to be dealt or to fall due.

    The wait returns the keys of those dealt. Of several processes only one answers, and the others
    get None.
    """
    with connect(current_url()) as connection:
        connection.autocommit = True

        def wait(seconds: float) -> list[str] | None:
            heard = list(connection.notifies(timeout=seconds, stop_after=1))
            heard += connection.notifies(timeout=0)
            dealt = [each.payload for each in heard if each.payload]
            return dealt if locks.lead(connection, "answer friendlies") else None

        try:
            connection.execute(f"LISTEN {_CHANNEL}")
            yield wait
        except psycopg.OperationalError as error:
            raise UnavailableError from error


def challenges_of(connection: Connection, user_id: int, limit: int, offset: int) -> list[int]:
    """Their ids, newest first."""
    query = (
        "SELECT id FROM tournaments WHERE challenger_id = %s ORDER BY id DESC LIMIT %s OFFSET %s"
    )
    return column(connection, query, [user_id, limit, offset])


def count_challenges(connection: Connection, user_id: int) -> int:
    query = "SELECT count(*) FROM tournaments WHERE challenger_id = %s"
    return int(column(connection, query, [user_id])[0])


def seconds_until_challenge(connection: Connection, user_id: int, per_hour: int) -> int:
    """0 unless this person's team has made so many in the last hour."""
    query = """SELECT ceil(3600 - extract(epoch FROM now() - created_at))::int FROM tournaments
               WHERE challenger_id IN (SELECT unnest(team_of(%s)))
               ORDER BY id DESC OFFSET %s LIMIT 1"""
    return max([0, *column(connection, query, [user_id, per_hour - 1])])
