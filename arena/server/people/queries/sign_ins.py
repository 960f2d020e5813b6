"""Sign-in links, passwords, attempts at them, and browsers' sessions.

Whoever changes a person's link or password, or starts a session, holds that person's lock.
"""

from collections.abc import Sequence
from datetime import timedelta

from arena.server.core.database import Connection
from arena.server.core.rows import column, first, one
from arena.server.people.queries.callers import CALLER
from arena.server.people.schemas import Caller

_ADMITTED = f"SELECT {CALLER} FROM users u JOIN {{}} ON user_id = id WHERE token_hash IS NOT NULL"


def shut_out(connection: Connection, user_id: int) -> None:
    """Their link and password stop working, and all their browsers are signed out."""
    connection.execute("DELETE FROM passwords WHERE user_id = %s", [user_id])
    connection.execute("DELETE FROM sessions WHERE user_id = %s", [user_id])


def set_link(connection: Connection, user_id: int, link_hash: bytes) -> None:
    """From now on, their only way into the site."""
    query = """INSERT INTO passwords (user_id, link_hash) VALUES (%s, %s) ON CONFLICT (user_id)
               DO UPDATE SET link_hash = excluded.link_hash, password_hash = NULL"""
    connection.execute(query, [user_id, link_hash])
    connection.execute("DELETE FROM sessions WHERE user_id = %s", [user_id])


def by_link(connection: Connection, link_hash: bytes) -> Caller | None:
    query = f"{_ADMITTED.format('passwords')} AND link_hash = %s"
    return first(connection, Caller, query, [link_hash])


def unused_links(connection: Connection, link_hashes: Sequence[bytes]) -> set[bytes]:
    query = "SELECT link_hash FROM passwords WHERE link_hash = ANY(%s)"
    return set(column(connection, query, [list(link_hashes)]))


def without_password(connection: Connection) -> list[int]:
    """The ids of those, but for the organiser, whose link is still unused."""
    query = f"""{_ADMITTED.format("passwords")} AND role <> 'organiser'
                AND link_hash IS NOT NULL ORDER BY name_key"""
    return column(connection, query)


def by_name_or_id(connection: Connection, name_key: str, student_id: str) -> Caller | None:
    query = f"""{_ADMITTED.format("passwords")}
                AND (name_key = %(name)s OR lower(student_id) = lower(%(id)s))
                ORDER BY name_key = %(name)s DESC LIMIT 1"""
    return first(connection, Caller, query, {"name": name_key, "id": student_id})


def password_hash(connection: Connection, user_id: int) -> str | None:
    query = "SELECT password_hash FROM passwords WHERE user_id = %s"
    return next(iter(column(connection, query, [user_id])), None)


def set_password(connection: Connection, user_id: int, hashed: str) -> None:
    """Uses up their link, and signs all their browsers out."""
    query = "UPDATE passwords SET link_hash = NULL, password_hash = %s WHERE user_id = %s"
    connection.execute(query, [hashed, user_id])
    connection.execute("DELETE FROM sessions WHERE user_id = %s", [user_id])


def count_attempt(connection: Connection, source_hash: bytes, window: timedelta) -> tuple[int, int]:
    """The attempts from this source in its window, with this one, and the seconds left of it."""
    connection.execute("DELETE FROM password_attempts WHERE first_at < now() - %s", [window])
    query = """INSERT INTO password_attempts AS a (source_hash) VALUES (%s)
               ON CONFLICT (source_hash) DO UPDATE SET attempts = a.attempts + 1
               RETURNING attempts, ceil(extract(epoch FROM first_at + %s - now())) AS seconds"""
    row = one(connection, query, [source_hash, window])
    return row["attempts"], int(row["seconds"])


def forget_attempts(connection: Connection, source_hash: bytes) -> None:
    connection.execute("DELETE FROM password_attempts WHERE source_hash = %s", [source_hash])


def start_session(connection: Connection, user_id: int, browser: str, session_hash: bytes) -> None:
    query = """INSERT INTO sessions (user_id, browser, session_hash) VALUES (%s, %s, %s)
               ON CONFLICT (user_id, browser)
               DO UPDATE SET session_hash = excluded.session_hash, started_at = now()"""
    connection.execute(query, [user_id, browser, session_hash])


def end_session(connection: Connection, session_hash: bytes) -> None:
    query = "UPDATE sessions SET session_hash = NULL WHERE session_hash = %s"
    connection.execute(query, [session_hash])


def by_session(connection: Connection, session_hash: bytes, longest: timedelta) -> Caller | None:
    query = f"{_ADMITTED.format('sessions')} AND session_hash = %s AND started_at > now() - %s"
    return first(connection, Caller, query, [session_hash, longest])


def has_used(connection: Connection, user_id: int, browser: str) -> bool:
    """Whether they have signed in from this browser with their present password."""
    query = "SELECT 1 FROM sessions WHERE user_id = %s AND browser = %s"
    return bool(column(connection, query, [user_id, browser]))


def adopt_guest_games(connection: Connection, browser: str, user_id: int) -> None:
    """A guest's games become those of the person who signs in at that browser."""
    query = "UPDATE friendlies SET user_id = %s, browser = NULL WHERE browser = %s"
    connection.execute(query, [user_id, browser])
