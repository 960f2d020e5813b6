"""The languages that the organiser has added, and how fetching each is going."""

from datetime import datetime
from typing import NamedTuple

from arena.server.core.database import Connection
from arena.server.core.rows import stored
from referee.messages import Message


class LanguageRow(NamedTuple):
    asked_at: datetime
    news: Message | None
    failed: bool


def added(connection: Connection) -> dict[str, LanguageRow]:
    return {
        row["name"]: LanguageRow(
            row["asked_at"], row["news"] and Message.from_json(row["news"]), row["failed"]
        )
        for row in connection.execute("SELECT * FROM languages")
    }


def add(connection: Connection, name: str) -> None:
    """Asking again forgets a failure, and has it tried at once."""
    query = """INSERT INTO languages (name) VALUES (%s) ON CONFLICT (name)
               DO UPDATE SET asked_at = now(), news = NULL, failed = false WHERE languages.failed"""
    connection.execute(query, [name])


def report(connection: Connection, name: str, news: Message | None, failed: bool) -> None:
    query = "UPDATE languages SET news = %s, failed = %s WHERE name = %s"
    connection.execute(query, [stored(news), failed, name])
