"""Importing a class list: who is added, changed, left out and missing."""

from collections.abc import Iterator
from itertools import count

from arena.server.class_lists.matching import NUMBERED, ROOM, base_key, match
from arena.server.class_lists.reading import read_class_list
from arena.server.class_lists.schemas import ImportChoices, Imported, Preview
from arena.server.class_lists.teams import refuse_doubtful_teams
from arena.server.core import locks
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import InvalidError
from arena.server.people.queries import users
from arena.server.people.schemas import Caller, Person
from arena.server.people.sign_in import enrol
from arena.words.names import name_key
from referee.messages import Message


def preview_class(caller: Caller, content: bytes, choices: ImportChoices) -> Preview:
    """What `import_class` would do, and what stands in its way. It stores nothing."""
    caller.require_organiser()
    found = read_class_list(content, choices)
    with transaction() as connection:
        _plan(connection, found, caller, choices)
    return found


@locks.retried
def import_class(caller: Caller, content: bytes, choices: ImportChoices) -> Imported:
    """Add the new, and update the known. While any row is wrong or in doubt, nothing is stored."""
    caller.require_organiser()
    found = read_class_list(content, choices)
    with transaction() as connection:
        locks.alone(connection)  # so that a name that is found free stays free
        _plan(connection, found, caller, choices)
        if found.refusal:
            raise InvalidError(found.refusal)
        user_ids = {member.name: user_id for user_id, member in users.members(connection).items()}
        for row in found.with_outcome("changed"):
            assert row.before and row.person
            users.change_person(connection, user_ids[row.before.name], row.person)
        enrolled = [enrol(connection, person) for person in found.people]
    return Imported.model_validate(dict(found) | {"people": enrolled})


def _plan(connection: Connection, found: Preview, caller: Caller, choices: ImportChoices) -> None:
    """Turn each row's person into what would be stored, and fill in the totals."""
    members = list(users.members(connection).values())
    assistants = list(users.members(connection, "assistant").values())
    match(found.rows, members + assistants, choices)
    for row in found.with_outcome("added"):
        if row.before in assistants:  # whose groups are their rights, which no list may change
            row.outcome, row.why = "left_out", Message("list_assistant", "They are an assistant.")
    refuse_doubtful_teams(found.with_outcome("added"), members)
    taken = {name_key(each.name) for each in members + assistants} | {name_key(caller.name)}
    spellings = users.Spellings(members + assistants)
    for row in found.with_outcome("added"):
        assert row.person
        wanted, known = row.person, row.before
        person = row.person = spellings.of(_merged(wanted, known))
        if row.why and row.why.code == "list_id_dropped":
            found.notes.append(row.remark)
        if known is None or name_key(person.name) != name_key(known.name):
            person.name = next(n for n in _numbered(person.name) if name_key(n) not in taken)
            taken.add(name_key(person.name))
            if person.name != wanted.name:
                found.notes.append(
                    Message(
                        "list_namesake",
                        "{place}: Someone else has that name, so this person is {name}.",
                        place=row.place,
                        name=person.name,
                    )
                )
            if known:
                names = {"old": known.name, "new": person.name}
                found.notes.append(
                    Message(
                        "list_renamed",
                        "{place}: {old} is now named {new}.",
                        place=row.place,
                        **names,
                    )
                )
        if known:
            row.outcome = "unchanged" if person == known else "changed"
    found.people = [row.person for row in found.with_outcome("added") if row.person]
    found.updated = [row.person for row in found.with_outcome("changed") if row.person]
    found.unchanged = len(found.with_outcome("unchanged"))
    listed = {row.before.name for row in found.rows if row.before and row.outcome != "left_out"}
    found.missing = [each for each in members if found.rows and each.name not in listed]
    found.notes += [
        Message(
            "list_left_out",
            "{place}: {name} is left out. {why}",
            place=row.place,
            name=row.text,
            why=row.why,
        )
        for row in found.with_outcome("left_out")
    ]


def _merged(wanted: Person, known: Person | None) -> Person:
    """An empty cell changes nothing, and a namesake keeps their number."""
    if known is None:
        return wanted
    filled = {field: value for field, value in wanted if value and field != "group"}
    if base_key(known.name) == base_key(wanted.name) and NUMBERED.search(known.name):
        del filled["name"]
    return known.changed(**filled)


def _numbered(name: str) -> Iterator[str]:
    """Names are public and ids are not, so namesakes are told apart by a number."""
    yield name
    for number in count(2):
        yield f"{name[:ROOM].rstrip()} ({number})"
