"""The names that the organiser gave to tournaments."""

from typing import NamedTuple

from arena.store.database import Connection
from arena.store.rows import fetch


class Titled(NamedTuple):
    id: int
    name: str
    bots: list[str]
    """One person's bots that the organiser chose for it, to play or as baselines."""


def with_bots_of(connection: Connection, user_id: int) -> list[Titled]:
    """Every named tournament."""
    query = """
        SELECT id, name, ARRAY(
            SELECT b.name FROM bots b WHERE b.owner_id = %s AND (b.id = ANY(t.named_bots)
                OR t.baselines && ARRAY(SELECT id FROM versions WHERE bot_id = b.id))) AS bots
        FROM tournaments t WHERE kind = 'named' ORDER BY id"""
    return fetch(connection, Titled, query, [user_id])


def rename(connection: Connection, tournament_id: int, name: str) -> None:
    connection.execute("UPDATE tournaments SET name = %s WHERE id = %s", [name, tournament_id])
