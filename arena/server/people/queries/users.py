"""Users, their tokens and groups, and the invitation. A group exists while it has a member."""

from collections.abc import Iterable
from datetime import datetime

from arena.server.core import locks
from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch, first, one
from arena.server.people.queries import deadlines, sign_ins, teams
from arena.server.people.queries.callers import CALLER, team_is_in
from arena.server.people.queries.deadlines import EXTENDED_UNTIL
from arena.server.people.schemas import Caller, MemberRole, Person, User
from arena.words.errors import UsageError, nearest
from arena.words.names import alphabetical, name_key
from referee.messages import Message

ORGANISER_ID = 1
_ROLES = ("organiser", "assistant", "participant")
_PERSON = "name, student_id AS id, groups, email, team"


def by_token(connection: Connection, token_hash: bytes) -> Caller | None:
    query = f"SELECT {CALLER} FROM users u WHERE token_hash = %s"
    return first(connection, Caller, query, [token_hash])


def by_name(connection: Connection, name_key: str) -> Caller | None:
    query = f"SELECT {CALLER} FROM users u WHERE name_key = %s AND NOT erased"
    return first(connection, Caller, query, [name_key])


def names(connection: Connection) -> list[str]:
    return column(connection, "SELECT name FROM users WHERE NOT erased")


def over_bot_limit(connection: Connection, limit: int) -> list[str]:
    """The names of the participants who have more active bots than this."""
    query = """SELECT u.name FROM users u JOIN bots b ON b.owner_id = ANY(team_of(u.id))
               WHERE u.role = 'participant' AND b.active_version_id IS NOT NULL
               GROUP BY u.id HAVING count(*) > %s ORDER BY u.name_key"""
    return column(connection, query, [limit])


def count(connection: Connection) -> int:
    return int(one(connection, "SELECT count(*) FROM users WHERE NOT erased")["count"])


def listed(
    connection: Connection, closes_at: datetime | None, only: list[int] | None = None
) -> list[User]:
    """The organiser, the assistants, and then everyone by name. Or only those with these ids."""
    query = f"""
        SELECT name, student_id AS id, groups, email, team, role, token_hash IS NULL AS revoked,
               created_at, extended_until,
               CASE WHEN role = 'participant' AND %(closes_at)s::timestamptz IS NOT NULL
                    THEN greatest(%(closes_at)s, {EXTENDED_UNTIL}) END AS deadline,
               ARRAY(SELECT name FROM unnest(team_of(users.id)) mate JOIN bots ON owner_id = mate
                     WHERE kind <> 'house' AND active_version_id IS NOT NULL
                     ORDER BY name_key) AS bots
        FROM users WHERE NOT erased AND coalesce(id = ANY(%(only)s::bigint[]), true)
    """
    found = fetch(connection, User, query, {"closes_at": closes_at, "only": only})
    return sorted(found, key=lambda user: (_ROLES.index(user.role), alphabetical(user.name)))


def add(connection: Connection, name: str, name_key: str, token_hash: bytes) -> int:
    """A participant with a name that is free. Returns their row's id."""
    query = """INSERT INTO users (name, name_key, role, token_hash)
               VALUES (%s, %s, 'participant', %s) RETURNING id"""
    return int(one(connection, query, [name, name_key, token_hash])["id"])


def set_token(connection: Connection, user_id: int, token_hash: bytes | None) -> None:
    connection.execute("UPDATE users SET token_hash = %s WHERE id = %s", [token_hash, user_id])


def lock(connection: Connection, user_id: int) -> bool:
    """Make their team's requests take turns until the transaction ends. False if revoked."""
    locks.take(connection, locks.Lock.PERSON, user_id)
    query = "SELECT token_hash IS NOT NULL AS valid FROM users WHERE id = %s"
    return bool(one(connection, query, [user_id])["valid"])


def team_of(connection: Connection, user_id: int) -> list[int]:
    """Their id and their teammates', in order."""
    return column(connection, "SELECT unnest(team_of(%s))", [user_id])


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


class Spellings:
    """A group or a team is spelled as it was the first time, whatever case is typed later."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._groups: dict[str, str] = {}
        self._teams: dict[str, str] = {}
        for person in people:
            self.of(person)

    def of(self, person: Person) -> Person:
        groups = [self._groups.setdefault(name_key(each), each) for each in person.groups]
        team = person.team and self._teams.setdefault(name_key(person.team), person.team)
        return person.changed(groups=groups, team=team)


def members(connection: Connection, role: MemberRole = "participant") -> dict[int, Person]:
    """Everyone with this role, by their row's id."""
    query = f"""SELECT id AS user_id, {_PERSON} FROM users
                WHERE role = %s AND NOT erased ORDER BY name_key"""
    return {row.pop("user_id"): Person(**row) for row in connection.execute(query, [role])}


def find_person(connection: Connection, user_id: int) -> Person:
    return fetch(connection, Person, f"SELECT {_PERSON} FROM users WHERE id = %s", [user_id])[0]


def add_person(connection: Connection, person: Person, token_hash: bytes) -> int:
    """Their name and id must be free. Returns their row's id."""
    user_id = add(connection, person.name, name_key(person.name), token_hash)
    change_person(connection, user_id, person)
    sign_ins.set_link(connection, user_id, token_hash)
    return user_id


def change_person(connection: Connection, user_id: int, person: Person) -> None:
    """Their role changes too, if this is a `Member`."""
    deadlines.keep_on_leaving(connection, user_id, person.groups)
    teams.end_tokens_on_leaving(connection, user_id, person.team)
    query = """UPDATE users SET name = %(name)s, name_key = %(key)s, student_id = %(id)s,
                                groups = %(groups)s, email = %(email)s, team = %(team)s,
                                role = coalesce(%(role)s, role)
               WHERE id = %(user)s"""
    values = {"role": None, **dict(person), "key": name_key(person.name), "user": user_id}
    connection.execute(query, values)


def group_names(connection: Connection) -> list[str]:
    query = "SELECT DISTINCT unnest(groups) FROM users WHERE role = 'participant'"
    return sorted(column(connection, query), key=alphabetical)


def find_group(connection: Connection, typed: str) -> str:
    """The group's name as it is stored, whatever the case of `typed`."""
    known = group_names(connection)
    for name in known:
        if name_key(name) == name_key(typed):
            return name
    choices = (
        Message("groups_are", "The groups are: {groups}.", groups=known[:20])
        if known
        else Message("no_groups_yet", "Nobody has a group yet.")
    )
    near = nearest(typed, known)
    raise UsageError(
        "no_such_group",
        "No group is named {name}. {near} {choices}",
        name=typed,
        near=near,
        choices=choices,
    )


def bots_of_group(connection: Connection, group: str) -> list[str]:
    """The names of the bots that the group's members own, or share with a teammate."""
    query = f"SELECT b.name FROM bots b JOIN users u ON u.id = b.owner_id WHERE {team_is_in('%s')}"
    return column(connection, query, [group])
