"""Connections and transactions, which outlive a fork and a restart of PostgreSQL."""

import atexit
import json
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import psycopg
from psycopg.rows import dict_row
from psycopg.types.json import set_json_dumps
from psycopg_pool import ConnectionPool, PoolTimeout

from arena.machine.home import Home
from arena.words.errors import ArenaError, UsageError
from referee.messages import Message

Row = dict[str, Any]
Connection = psycopg.Connection[Row]

POOL_SIZE = 16
"""The most transactions that a process has open. Others wait their turn."""
TURN_WAIT_SECONDS = 60
POOL_WAIT_SECONDS = 0.5
IDLE_SECONDS = 15
_OPTIONS: dict[str, Any] = {
    "row_factory": dict_row,
    "client_encoding": "utf8",
    "connect_timeout": 5,
    # A server that vanishes without closing its sockets is noticed in about 15 s.
    "keepalives_idle": 6,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
}
# A NUL that psycopg caught, one that the server caught in text or JSON, a number out of range.
_UNSTORABLE = (None, "22021", "22P05", "22003")

logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # UnavailableError says it once
# A database in SQL_ASCII takes any UTF-8, but refuses JSON's \u escapes.
set_json_dumps(partial(json.dumps, ensure_ascii=False))

_lock = threading.Lock()
_url: str | None = None
_log = logging.getLogger(__name__)
# By process id: a forked child must neither use its parent's connections nor close them.
_pools: dict[int, tuple[ConnectionPool[Connection], threading.Semaphore]] = {}


class UnavailableError(ArenaError):
    """PostgreSQL does not answer. Trying again later is safe; `__cause__` holds the detail."""

    def __init__(self, message: Message | None = None) -> None:
        super().__init__(
            message
            or Message(
                "database_not_answering",
                "The arena's database is not answering. Try again shortly.",
            )
        )


class DiskFullError(UnavailableError):
    """Nothing can be stored until someone frees space. It is nobody's fault, and loses nothing."""

    def __init__(self, message: Message | None = None) -> None:
        super().__init__(
            message
            or Message(
                "database_disk_full",
                "The disk of the arena's database is full. Nothing is lost, and the arena goes on "
                "by itself once the organiser frees some space.",
            )
        )


class DeadlockError(UnavailableError):
    """PostgreSQL undid this transaction, so that another could go on. See `locks`."""


def unavailable(error: psycopg.Error) -> UnavailableError:
    """Names the disk if PostgreSQL did, or if the private one is down with no room to recover."""
    if isinstance(error, psycopg.errors.DeadlockDetected):
        _log.error("A deadlock: %s", error)
        return DeadlockError(
            Message(
                "changes_collided",
                "Another change was being made at the same moment, so this one was not made. Try "
                "again.",
            )
        )
    went_down = error.sqlstate is None or error.sqlstate.startswith("57P")
    if isinstance(error, psycopg.errors.DiskFull) or (went_down and Home().is_low_on_disk()):
        return DiskFullError()
    return UnavailableError()


def is_outage(error: Exception) -> bool:
    """Whether a query failed because of the server, so that it may work when tried again."""
    return isinstance(error, psycopg.OperationalError | UnavailableError)


def use(url: str | None) -> None:
    """Send this process's transactions to `url`; with None, to the database of the environment."""
    global _url
    close()
    _url = url


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()  # another thread may have held it


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


@atexit.register
def close() -> None:
    """Close this process's connections. The next transaction opens new ones."""
    with _lock:
        pool, _ = _pools.pop(os.getpid(), (None, None))
    if pool is not None:
        pool.close(timeout=1)


def connect(url: str) -> Connection:
    """A connection of one's own, outside the pool. Used with `with`, it commits and closes."""
    try:
        return _readable(Connection.connect(url, **_OPTIONS))
    except psycopg.OperationalError as error:
        raise unavailable(error) from error


@contextmanager
def transaction() -> Iterator[Connection]:
    """Commit when the block ends; roll back if it raises."""
    try:
        with _borrowed() as connection, connection:
            yield connection
    except (psycopg.OperationalError, psycopg.errors.IdleInTransactionSessionTimeout) as error:
        raise unavailable(error) from error
    except psycopg.DataError as error:
        if error.sqlstate not in _UNSTORABLE:
            raise
        raise UsageError(
            "value_unstorable", "A number is out of range, or a text holds a NUL character."
        ) from error
    except UnicodeEncodeError as error:
        raise UsageError("value_not_unicode", "A text is not valid Unicode.") from error


@contextmanager
def _borrowed() -> Iterator[Connection]:
    pool, turns = _pool()
    if not turns.acquire(timeout=TURN_WAIT_SECONDS):
        raise UnavailableError(
            Message("database_busy", "The arena is too busy to answer. Try again shortly.")
        )
    with ExitStack() as held:
        held.callback(turns.release)
        try:
            connection = pool.getconn()
            held.callback(pool.putconn, connection)
        except PoolTimeout:
            # The pool is backing off after a restart, or the server is down. Dialling tells which.
            connection = connect(str(pool.conninfo))
            held.callback(connection.close)
            _configure(connection)
        yield connection


def _pool() -> tuple[ConnectionPool[Connection], threading.Semaphore]:
    with _lock:
        if os.getpid() not in _pools:
            pool = ConnectionPool(
                current_url(),
                kwargs=_OPTIONS,
                min_size=1,
                max_size=POOL_SIZE,
                configure=_configure,
                check=ConnectionPool.check_connection,
                timeout=POOL_WAIT_SECONDS,
                reconnect_timeout=1,
                max_idle=60,
                num_workers=1,
                open=True,
            )
            _pools[os.getpid()] = pool, threading.Semaphore(POOL_SIZE)
        return _pools[os.getpid()]


def _configure(connection: Connection) -> None:
    # A process frozen in mid-transaction must not hold its locks for ever.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_SECONDS}s'")
    _readable(connection)


def _readable(connection: Connection) -> Connection:
    """Whatever the server's own styles, times are written as psycopg and `restore` read them."""
    connection.execute("SET DateStyle = ISO; SET IntervalStyle = postgres")
    connection.commit()
    return connection


def current_url() -> str:
    """The database that this process's transactions go to."""
    from arena.machine.environment import server_urls

    return _url or server_urls()[0]
