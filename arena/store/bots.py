"""Bots, their versions, and the versions' archives."""

from typing import Literal

from arena.store.database import Connection, Row, one
from arena.store.entrants import ONLINE

Kind = Literal["hosted", "remote", "house"]

_BOTS = f"""
    SELECT b.id, b.name, b.kind, b.owner_id, u.name AS owner, b.active_version_id,
           v.number AS version, b.created_at, {ONLINE} AS online,
           (SELECT count(*) FROM versions WHERE bot_id = b.id) AS versions,
           CASE WHEN v.id IS NOT NULL THEN 'active'
                WHEN 'pending' = ANY(tried.states) THEN 'pending'
                WHEN b.kind = 'remote' OR 'active' = ANY(tried.states) THEN 'retired'
                ELSE 'rejected' END AS state
    FROM bots b JOIN users u ON u.id = b.owner_id
    LEFT JOIN versions v ON v.id = b.active_version_id,
    LATERAL (SELECT array_agg(DISTINCT s.state) AS states
             FROM submissions s JOIN versions ON versions.id = s.version_id
             WHERE bot_id = b.id) tried
    WHERE b.kind <> 'house'"""


def by_name(connection: Connection, name_key: str) -> Row | None:
    return connection.execute(f"{_BOTS} AND b.name_key = %s", [name_key]).fetchone()


def by_token(connection: Connection, token_hash: bytes) -> Row | None:
    """An active remote bot whose owner has not been revoked."""
    query = """SELECT b.id, b.name FROM bots b JOIN users u ON u.id = b.owner_id
               WHERE b.token_hash = %s AND u.token_hash IS NOT NULL"""
    return connection.execute(query, [token_hash]).fetchone()


def listed(connection: Connection, limit: int, offset: int) -> list[Row]:
    query = f"{_BOTS} ORDER BY b.name_key LIMIT %s OFFSET %s"
    return connection.execute(query, [limit, offset]).fetchall()


def owned_by(connection: Connection, owner_id: int) -> list[Row]:
    query = f"{_BOTS} AND b.owner_id = %s ORDER BY b.name_key"
    return connection.execute(query, [owner_id]).fetchall()


def names(connection: Connection) -> list[str]:
    return [
        row["name"] for row in connection.execute("SELECT name FROM bots WHERE kind <> 'house'")
    ]


def lock_or_add(connection: Connection, name: str, name_key: str, owner_id: int, kind: Kind) -> Row:
    """The bot of this name, which is made if there is none."""
    query = """INSERT INTO bots (name, name_key, owner_id, kind) VALUES (%s, %s, %s, %s)
               ON CONFLICT (name_key) DO NOTHING"""
    connection.execute(query, [name, name_key, owner_id, kind])
    query = "SELECT id, name, kind, owner_id FROM bots WHERE name_key = %s FOR NO KEY UPDATE"
    return one(connection, query, [name_key])


def version_with(
    connection: Connection, bot_id: int, digest: str | None, content: bytes = b""
) -> Row:
    """A locked bot's version with these files, which is made if there is none."""
    query = "SELECT id, number FROM versions WHERE bot_id = %s AND digest IS NOT DISTINCT FROM %s"
    if version := connection.execute(query, [bot_id, digest]).fetchone():
        return version
    if digest is not None:
        query = "INSERT INTO archives (digest, content) VALUES (%s, %b) ON CONFLICT DO NOTHING"
        connection.execute(query, [digest, content])
    query = """INSERT INTO versions (bot_id, number, digest)
               SELECT %(bot)s, coalesce(max(number), 0) + 1, %(digest)s
               FROM versions WHERE bot_id = %(bot)s RETURNING id, number"""
    return one(connection, query, {"bot": bot_id, "digest": digest})


def versions(connection: Connection, bot_id: int) -> list[Row]:
    """Newest first."""
    query = """
        SELECT v.id, v.number AS version, v.digest, v.created_at,
               CASE WHEN b.active_version_id = v.id THEN 'active'
                    WHEN latest.state IN ('pending', 'rejected') THEN latest.state
                    ELSE 'inactive' END AS state
        FROM versions v JOIN bots b ON b.id = v.bot_id LEFT JOIN LATERAL (
            SELECT state FROM submissions WHERE version_id = v.id ORDER BY id DESC LIMIT 1
        ) latest ON true
        WHERE v.bot_id = %s ORDER BY v.number DESC"""
    return connection.execute(query, [bot_id]).fetchall()


def activate(connection: Connection, bot_id: int, version_id: int | None) -> None:
    connection.execute("UPDATE bots SET active_version_id = %s WHERE id = %s", [version_id, bot_id])


def set_token(connection: Connection, bot_id: int, token_hash: bytes | None) -> None:
    connection.execute("UPDATE bots SET token_hash = %s WHERE id = %s", [token_hash, bot_id])
