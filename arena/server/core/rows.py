"""Queries whose results have a type."""

from collections.abc import Callable
from typing import Any, TypeVar

from psycopg.rows import kwargs_row, scalar_row
from psycopg.types.json import Jsonb

from arena.server.core.database import Connection, Row
from referee.messages import Message

_Row = TypeVar("_Row")
_MESSAGE_COLUMNS = ("failure", "reason", "sandbox_problem", "open_channels")


def fetch(
    connection: Connection, row: Callable[..., _Row], query: str, values: Any = None
) -> list[_Row]:
    """Every row, made by calling `row` with its columns by name."""

    def make(**columns: Any) -> _Row:
        for name in _MESSAGE_COLUMNS:
            if columns.get(name) is not None:
                columns[name] = Message.from_json(columns[name])
        return row(**columns)

    return connection.cursor(row_factory=kwargs_row(make)).execute(query, values).fetchall()


def first(
    connection: Connection, row: Callable[..., _Row], query: str, values: Any = None
) -> _Row | None:
    """The first row, if there is one."""
    return next(iter(fetch(connection, row, query, values)), None)


def column(connection: Connection, query: str, values: Any = None) -> list[Any]:
    """The first column of every row."""
    return connection.cursor(row_factory=scalar_row).execute(query, values).fetchall()


def stored(message: Message | None) -> Jsonb | None:
    """A message as the value of a jsonb column."""
    return Jsonb(message.as_json()) if message else None


def one(connection: Connection, query: str, values: Any = None) -> Row:
    """The row of a query that always gives one."""
    row = connection.execute(query, values).fetchone()
    if row is None:
        raise LookupError(f"No row from: {query}")
    return row
