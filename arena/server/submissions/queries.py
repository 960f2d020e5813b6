"""Each team's rate and quota of uploads, and each person's drafts in the editor."""

from arena.server.core.database import Connection
from arena.server.core.rows import column


def seconds_until_upload(connection: Connection, user_id: int, per_hour: int) -> int:
    """Count an upload and return 0, unless the user is over the rate."""
    connection.execute("DELETE FROM uploads WHERE arrived_at < now() - interval '1 hour'")
    query = """SELECT ceil(3600 - extract(epoch FROM now() - arrived_at))::int AS seconds
               FROM uploads WHERE user_id IN (SELECT unnest(team_of(%s)))
               ORDER BY arrived_at DESC OFFSET %s LIMIT 1"""
    if blocking := connection.execute(query, [user_id, per_hour - 1]).fetchone():
        return max(int(blocking["seconds"]), 1)
    connection.execute("INSERT INTO uploads (user_id, arrived_at) VALUES (%s, now())", [user_id])
    return 0


def bytes_of(connection: Connection, user_id: int, besides: str) -> int:
    """The size of a team's stored versions, without the archive that has this digest."""
    query = """SELECT coalesce(sum(octet_length(content)), 0) FROM archives
               WHERE digest <> %s AND digest IN (
                   SELECT digest FROM versions v JOIN bots b ON b.id = v.bot_id
                   WHERE owner_id IN (SELECT unnest(team_of(%s))))"""
    return int(column(connection, query, [besides, user_id])[0])


_ONE_DRAFT = "user_id = %s AND version_id IS NOT DISTINCT FROM %s"


def version_id(connection: Connection, owner_id: int, bot_key: str, number: int) -> int | None:
    """Of one of this person's team's bots. Number 0 is its latest version."""
    query = """SELECT v.id FROM versions v JOIN bots b ON b.id = v.bot_id
               WHERE b.owner_id = ANY(team_of(%s)) AND b.name_key = %s AND %s IN (0, v.number)
               ORDER BY v.number DESC LIMIT 1"""
    return next(iter(column(connection, query, [owner_id, bot_key, number])), None)


def owns_version(connection: Connection, owner_id: int, version_id: int) -> bool:
    query = """SELECT 1 FROM versions v JOIN bots b ON b.id = v.bot_id
               WHERE b.owner_id = ANY(team_of(%s)) AND v.id = %s"""
    return bool(column(connection, query, [owner_id, version_id]))


def read_draft(connection: Connection, user_id: int, version_id: int | None) -> bytes | None:
    query = f"SELECT code FROM editor_drafts WHERE {_ONE_DRAFT}"
    return next(iter(column(connection, query, [user_id, version_id])), None)


def other_drafts(connection: Connection, user_id: int, version_id: int) -> list[int]:
    """The numbers of this bot's other versions that have a draft. 0 is the starter."""
    query = """SELECT coalesce(v.number, 0) AS number
               FROM editor_drafts d LEFT JOIN versions v ON v.id = d.version_id
               WHERE d.user_id = %(user)s AND (v.id IS NULL OR v.id <> %(version)s
                     AND v.bot_id = (SELECT bot_id FROM versions WHERE id = %(version)s))
               ORDER BY number DESC"""
    return column(connection, query, {"user": user_id, "version": version_id})


def write_draft(connection: Connection, user_id: int, version_id: int | None, code: bytes) -> None:
    query = """INSERT INTO editor_drafts VALUES (%s, %s, %s)
               ON CONFLICT (user_id, coalesce(version_id, 0)) DO UPDATE SET code = excluded.code"""
    connection.execute(query, [user_id, version_id, code])


def remove_draft(connection: Connection, user_id: int, version_id: int | None) -> None:
    connection.execute(f"DELETE FROM editor_drafts WHERE {_ONE_DRAFT}", [user_id, version_id])
