"""What is known of the participants: names, ids, e-mail addresses, groups and teams."""

from collections.abc import Iterable

from arena.shapes.people import Person
from arena.store import sign_ins, users
from arena.store.database import Connection
from arena.store.rows import fetch
from arena.words.names import name_key

_PERSON = "name, student_id AS id, groups, email, team"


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


def members(connection: Connection) -> dict[int, Person]:
    """Every participant, by their row's id."""
    query = f"""SELECT id AS user_id, {_PERSON} FROM users
                WHERE role = 'participant' AND NOT erased ORDER BY name_key"""
    return {row.pop("user_id"): Person(**row) for row in connection.execute(query)}


def find(connection: Connection, user_id: int) -> Person:
    return fetch(connection, Person, f"SELECT {_PERSON} FROM users WHERE id = %s", [user_id])[0]


def add(connection: Connection, person: Person, token_hash: bytes) -> int:
    """Their name and id must be free. Returns their row's id."""
    user_id = users.add(connection, person.name, name_key(person.name), token_hash)
    change(connection, user_id, person)
    sign_ins.set_link(connection, user_id, token_hash)
    return user_id


def change(connection: Connection, user_id: int, person: Person) -> None:
    query = """UPDATE users SET name = %(name)s, name_key = %(key)s, student_id = %(id)s,
                                groups = %(groups)s, email = %(email)s, team = %(team)s
               WHERE id = %(user)s"""
    connection.execute(query, {**dict(person), "key": name_key(person.name), "user": user_id})
