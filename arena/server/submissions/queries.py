"""What people have typed in the editor, by the version that they began from."""

from arena.store.database import Connection
from arena.store.rows import column

_ONE = "user_id = %s AND version_id IS NOT DISTINCT FROM %s"


def version_id(connection: Connection, owner_id: int, bot_key: str, number: int) -> int | None:
    """Of one of this owner's bots. Number 0 is its latest version."""
    query = """SELECT v.id FROM versions v JOIN bots b ON b.id = v.bot_id
               WHERE b.owner_id = %s AND b.name_key = %s AND %s IN (0, v.number)
               ORDER BY v.number DESC LIMIT 1"""
    return next(iter(column(connection, query, [owner_id, bot_key, number])), None)


def owns(connection: Connection, owner_id: int, version_id: int) -> bool:
    query = """SELECT 1 FROM versions v JOIN bots b ON b.id = v.bot_id
               WHERE b.owner_id = %s AND v.id = %s"""
    return bool(column(connection, query, [owner_id, version_id]))


def read(connection: Connection, user_id: int, version_id: int | None) -> bytes | None:
    query = f"SELECT code FROM editor_drafts WHERE {_ONE}"
    return next(iter(column(connection, query, [user_id, version_id])), None)


def others(connection: Connection, user_id: int, version_id: int) -> list[int]:
    """The numbers of this bot's other versions that have a draft. 0 is the starter."""
    query = """SELECT coalesce(v.number, 0) AS number
               FROM editor_drafts d LEFT JOIN versions v ON v.id = d.version_id
               WHERE d.user_id = %(user)s AND (v.id IS NULL OR v.id <> %(version)s
                     AND v.bot_id = (SELECT bot_id FROM versions WHERE id = %(version)s))
               ORDER BY number DESC"""
    return column(connection, query, {"user": user_id, "version": version_id})


def write(connection: Connection, user_id: int, version_id: int | None, code: bytes) -> None:
    query = """INSERT INTO editor_drafts VALUES (%s, %s, %s)
               ON CONFLICT (user_id, coalesce(version_id, 0)) DO UPDATE SET code = excluded.code"""
    connection.execute(query, [user_id, version_id, code])


def remove(connection: Connection, user_id: int, version_id: int | None) -> None:
    connection.execute(f"DELETE FROM editor_drafts WHERE {_ONE}", [user_id, version_id])
