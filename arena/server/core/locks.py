"""Every lock that a transaction takes, and the one order in which it takes them.

Take them in the order of `Lock`, before writing what they guard. Each lasts until the transaction
ends. A change that reaches across people, bots and tournaments begins with `alone`, and is then
free of the order. To add a writer, add it to `tests/arena/server/core/test_locks.py`.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum, auto
from functools import wraps
from typing import ParamSpec, TypeVar

import psycopg

from arena.server.core.database import Connection, DeadlockError, connect, current_url, unavailable
from arena.server.core.rows import one


class Lock(IntEnum):
    SETTINGS = auto()
    PERSON = auto()
    """By id, with their teammates. Their requests take turns, so that their limits hold."""
    ASSIGNMENT = auto()
    """By id. Its entries, its gradings and its release take turns."""
    PLACEMENTS = auto()
    NEW_FRIENDLY = auto()
    FRIENDLY = auto()
    """By key."""
    MATCH = auto()
    """By id. Attempts at it, or at its parts, write their games one at a time."""
    TOURNAMENT = auto()
    """By id. Its changes of state take turns."""
    BOTS = auto()
    """All bots' names, versions, archives and verdicts."""
    WORKER = auto()
    """By name. Its processes lease one at a time."""
    DEALS = auto()
    """By commitment. The matches that share them choose their slices one at a time."""


# These are locks on rows, so that they also hold off a plain UPDATE.
_ROWS = {
    Lock.PERSON: "SELECT FROM users WHERE id = ANY(team_of(%s)) ORDER BY id FOR NO KEY UPDATE",
    Lock.ASSIGNMENT: "SELECT FROM assignments WHERE id = %s FOR NO KEY UPDATE",
    Lock.FRIENDLY: "SELECT FROM friendlies WHERE key = %s FOR UPDATE",
    Lock.TOURNAMENT: "SELECT FROM tournaments WHERE id = %s FOR NO KEY UPDATE",
}
_ARENA = 0x_E5C0BA  # every release agrees on this number, and holds it alone to migrate
_ALONE = 0
_P = ParamSpec("_P")
_T = TypeVar("_T")
_log = logging.getLogger(__name__)


def take(connection: Connection, lock: Lock, key: int | str = "") -> None:
    """Wait for it. Taking one that is held already does nothing."""
    _enter(connection, "pg_advisory_xact_lock_shared", lock)
    if lock in _ROWS:
        connection.execute(_ROWS[lock], [key])
    else:
        connection.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [int(lock), str(key)])


def alone(connection: Connection) -> None:
    """Wait until no other transaction holds a lock, and let none take one. Readers go on."""
    _enter(connection, "pg_advisory_xact_lock", _ALONE)


def lead(connection: Connection, job: str) -> bool:
    """Whether this connection is the one that does a job, until it closes. It never waits."""
    return bool(one(connection, "SELECT pg_try_advisory_lock(hashtext(%s)) AS won", [job])["won"])


@contextmanager
def leading(job: str) -> Iterator[bool]:
    """The same, for a job that is done outside any transaction."""
    with connect(current_url()) as connection:
        connection.autocommit = True
        try:
            won = lead(connection, job)
        except psycopg.OperationalError as error:
            raise unavailable(error) from error
        try:
            yield won
        finally:
            with suppress(psycopg.OperationalError):  # closing frees it too, but not at once
                connection.execute("SELECT pg_advisory_unlock_all()")


def retried(operation: Callable[_P, _T]) -> Callable[_P, _T]:
    """Do an operation of one transaction again, if PostgreSQL undid it to end a deadlock.

    The order cannot cover the rows that a statement locks by itself, as in a DELETE of old ones.
    """

    @wraps(operation)
    def twice(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return operation(*args, **kwargs)
        except DeadlockError:
            return operation(*args, **kwargs)

    return twice


def _enter(connection: Connection, function: str, rank: int) -> None:
    """What is held is noted in a setting, which ends or is rolled back just as the locks are."""
    ranks = "concat(current_setting('arena.locks', true), ' ', %s::int)"
    query = f"SELECT {function}({_ARENA}), set_config('arena.locks', {ranks}, true) AS ranks"
    held = [int(each) for each in one(connection, query, [int(rank)])["ranks"].split()[:-1]]
    if held and _ALONE not in held and rank not in held and rank < max(held):
        _log.error("Lock %r was taken after %r", rank, Lock(max(held)), stack_info=True)
