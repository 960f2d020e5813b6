"""Each person's own deadline: the closing time, or a later one given to them or to a group."""

from collections.abc import Collection
from datetime import datetime

from arena.server.core import locks
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection

EXTENDED_UNTIL = """(
    SELECT max(greatest(mate.extended_until, g.extended_until))
    FROM users mate LEFT JOIN group_extensions g ON g.group_name = ANY(mate.groups)
    WHERE mate.id = users.id OR mate.team = users.team)"""
"""The latest extension of a row of `users`: of anyone in their team, or of those ones' groups."""


def of_people(
    connection: Connection, config: Config, user_ids: Collection[int]
) -> dict[int, datetime]:
    """By user id, in the arena's zone. No deadline binds those who are missing."""
    if config.closes_at is None:
        return {}
    query = f"""SELECT id, greatest(%s, {EXTENDED_UNTIL}) AS at FROM users
                WHERE id = ANY(%s) AND role = 'participant'"""
    rows = connection.execute(query, [config.closes_at, list(user_ids)])
    return {row["id"]: config.in_zone(row["at"]) for row in rows}


def of_person(connection: Connection, config: Config, user_id: int) -> datetime | None:
    """None for the staff, and while no closing time is set."""
    return of_people(connection, config, [user_id]).get(user_id)


def latest(connection: Connection, config: Config, group: str | None = None) -> datetime | None:
    """When the last of a group, or of everybody, must have handed in. The revoked do not count."""
    if config.closes_at is None:
        return None
    query = f"""SELECT greatest(%(closes_at)s, max({EXTENDED_UNTIL})) AS at FROM users
                WHERE role = 'participant' AND token_hash IS NOT NULL
                  AND (%(group)s::text IS NULL OR %(group)s = ANY(groups))"""
    (row,) = connection.execute(query, {"closes_at": config.closes_at, "group": group})
    return config.in_zone(row["at"])


def extend_person(connection: Connection, user_id: int, until: datetime | None) -> None:
    """And each of their teammates, who keeps it on leaving. None removes the extension."""
    locks.take(connection, locks.Lock.PERSON, user_id)
    query = "UPDATE users SET extended_until = %s WHERE id = ANY(team_of(%s))"
    connection.execute(query, [until, user_id])


def extend_group(connection: Connection, group: str, until: datetime | None) -> None:
    """It holds for those who join the group later too. None removes it."""
    connection.execute("DELETE FROM group_extensions WHERE group_name = %s", [group])
    if until is not None:
        query = """INSERT INTO group_extensions VALUES (%s, %s) ON CONFLICT (group_name)
                   DO UPDATE SET extended_until = excluded.extended_until"""
        connection.execute(query, [group, until])


def keep_on_leaving(connection: Connection, user_id: int, new_groups: list[str]) -> None:
    """Before a person's groups change: the extensions of those that they leave become their own."""
    left = """u.id = %(user)s AND u.role = 'participant'
              AND group_name = ANY(u.groups) AND group_name <> ALL(%(groups)s::text[])"""
    values = {"user": user_id, "groups": new_groups}
    query = f"""UPDATE users u SET extended_until = greatest(u.extended_until, (
                    SELECT max(g.extended_until) FROM group_extensions g WHERE {left}))
                WHERE id = %(user)s"""
    connection.execute(query, values)
    query = f"""INSERT INTO assignment_extensions
                SELECT assignment_id, u.id, NULL, until FROM assignment_extensions, users u
                WHERE {left}"""
    connection.execute(query, values)


def of_groups(connection: Connection) -> dict[str, datetime]:
    """The groups' extensions."""
    rows = connection.execute("SELECT * FROM group_extensions")
    return {row["group_name"]: row["extended_until"] for row in rows}
