"""Users, their tokens and the class's invitation."""

from datetime import datetime

from arena.shapes.people import Caller, User
from arena.store import locks
from arena.store.database import Connection, one
from arena.store.deadlines import EXTENDED_UNTIL
from arena.store.rows import column, fetch, first
from arena.words.names import alphabetical

ORGANISER_ID = 1


def by_token(connection: Connection, token_hash: bytes) -> Caller | None:
    query = "SELECT id, name, role FROM users WHERE token_hash = %s"
    return first(connection, Caller, query, [token_hash])


def by_name(connection: Connection, name_key: str) -> Caller | None:
    query = "SELECT id, name, role FROM users WHERE name_key = %s AND NOT erased"
    return first(connection, Caller, query, [name_key])


def names(connection: Connection) -> list[str]:
    return column(connection, "SELECT name FROM users WHERE NOT erased")


def over_bot_limit(connection: Connection, limit: int) -> list[str]:
    """The names of the participants who have more active bots than this."""
    query = """SELECT u.name FROM users u JOIN bots b ON b.owner_id = u.id
               WHERE u.role = 'participant' AND b.active_version_id IS NOT NULL
               GROUP BY u.id HAVING count(*) > %s ORDER BY u.name_key"""
    return column(connection, query, [limit])


def count(connection: Connection) -> int:
    return int(one(connection, "SELECT count(*) FROM users WHERE NOT erased")["count"])


def listed(connection: Connection, closes_at: datetime | None) -> list[User]:
    """The organiser, and then everyone by name."""
    query = f"""
        SELECT name, student_id AS id, groups, email, team, role, token_hash IS NULL AS revoked,
               created_at, extended_until,
               CASE WHEN role = 'participant' AND %(closes_at)s::timestamptz IS NOT NULL
                    THEN greatest(%(closes_at)s, {EXTENDED_UNTIL}) END AS deadline,
               ARRAY(SELECT name FROM bots
                     WHERE owner_id = users.id AND kind <> 'house' AND active_version_id IS NOT NULL
                     ORDER BY name_key) AS bots
        FROM users WHERE NOT erased
    """
    found = fetch(connection, User, query, {"closes_at": closes_at})
    return sorted(found, key=lambda user: (user.role != "organiser", alphabetical(user.name)))


def add(connection: Connection, name: str, name_key: str, token_hash: bytes) -> int:
    """A participant with a name that is free. Returns their row's id."""
    query = """INSERT INTO users (name, name_key, role, token_hash)
               VALUES (%s, %s, 'participant', %s) RETURNING id"""
    return int(one(connection, query, [name, name_key, token_hash])["id"])


def set_token(connection: Connection, user_id: int, token_hash: bytes | None) -> None:
    connection.execute("UPDATE users SET token_hash = %s WHERE id = %s", [token_hash, user_id])


def lock(connection: Connection, user_id: int) -> bool:
    """Make this user's requests take turns until the transaction ends. False if revoked."""
    locks.take(connection, locks.Lock.PERSON, user_id)
    query = "SELECT token_hash IS NOT NULL AS valid FROM users WHERE id = %s"
    return bool(one(connection, query, [user_id])["valid"])


def set_invitation(connection: Connection, token_hash: bytes | None) -> None:
    locks.take(connection, locks.Lock.SETTINGS)
    connection.execute("DELETE FROM invitations")
    if token_hash is not None:
        connection.execute("INSERT INTO invitations (token_hash) VALUES (%s)", [token_hash])


def is_invitation(connection: Connection, token_hash: bytes) -> bool:
    query = "SELECT 1 FROM invitations WHERE token_hash = %s"
    return connection.execute(query, [token_hash]).fetchone() is not None


def invited_at(connection: Connection) -> datetime | None:
    made: datetime | None = one(connection, "SELECT max(created_at) FROM invitations")["max"]
    return made
