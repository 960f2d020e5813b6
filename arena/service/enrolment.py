"""Importing a class list: who in it is new, and who is known already."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from arena.service.callers import new_token, token_hash
from arena.service.class_list import Listed, read_class_list, refuse_rows
from arena.shapes.people import Caller, Enrolled, Imported, Person
from arena.store import roster
from arena.store.database import transaction
from arena.words.names import LONGEST_PERSON, name_key
from referee.messages import Message

_NUMBER = re.compile(r" \(\d+\)$")
_ROOM = LONGEST_PERSON - len(" (9999)")
_AS_TYPED = str.maketrans("\u2018\u2019\u2013\u2014", "''--")  # undoes a word processor's changes


class Member(NamedTuple):
    user_id: int
    person: Person


def import_class(caller: Caller, content: bytes) -> Imported:
    """Add the new, and update the known. All of the list is taken, or none of it."""
    caller.require_organiser()
    listed, notes = read_class_list(content)
    done = Imported(people=[], updated=[], unchanged=0, notes=notes)
    with transaction() as connection:
        roster.lock(connection)
        members = [Member(*each) for each in roster.members(connection).items()]
        taken = {name_key(each.person.name) for each in members} | {name_key(caller.name)}
        spelled = roster.Spellings(each.person for each in members)
        for (place, wanted), known in _matched(listed, members):
            person = spelled.of(_merged(wanted, known))
            if known is None or name_key(person.name) != name_key(known.person.name):
                person.name = next(n for n in _numbered(person.name) if name_key(n) not in taken)
                taken.add(name_key(person.name))
                if person.name != wanted.name:
                    done.notes.append(Message("list_namesake", place=place, name=person.name))
            if known is None:
                token = new_token("user")
                roster.add(connection, person, token_hash(token))
                done.people.append(Enrolled(**dict(person), token=token))
            elif person == known.person:
                done.unchanged += 1
            else:
                roster.change(connection, known.user_id, person)
                done.updated.append(person)
                if name_key(person.name) != name_key(known.person.name):
                    names = {"old": known.person.name, "new": person.name}
                    done.notes.append(Message("list_renamed", place=place, **names))
    return done


def _merged(wanted: Person, known: Member | None) -> Person:
    """An empty cell changes nothing, and a namesake keeps their number."""
    if known is None:
        return wanted.model_copy()
    is_numbered = _base_key(known.person.name) == _base_key(wanted.name) and _NUMBER.search(
        known.person.name
    )
    return known.person.changed(
        name=known.person.name if is_numbered else wanted.name,
        id=wanted.id or known.person.id,
        groups=wanted.groups or known.person.groups,
    )


def _matched(
    listed: Sequence[Listed], members: Sequence[Member]
) -> list[tuple[Listed, Member | None]]:
    """Each person of the list, with the member who has their id, or else their name."""
    problems, rows = list[Message](), list[Listed]()
    with_id: dict[str, Listed] = {}
    for row in listed:
        first = with_id.setdefault(name_key(row.person.id), row) if row.person.id else row
        if first is row:
            rows.append(row)
        elif first.person != row.person:
            problems.append(
                Message("list_id_twice", place=row.place, id=row.person.id, first=first.place)
            )

    by_id = {name_key(each.person.id): each for each in members if each.person.id}
    by_name = defaultdict(list)
    for member in members:
        by_name[_base_key(member.person.name)].append(member)
    unknown = [row for row in rows if name_key(row.person.id or "") not in by_id]
    times = Counter(name_key(row.person.name) for row in unknown)

    matched: list[tuple[Listed, Member | None]] = []
    for row in rows:
        name, student_id = row.person.name, row.person.id
        if known := by_id.get(name_key(student_id or "")):
            if _is_someone_else(row.person, known.person):
                problems.append(
                    Message(
                        "list_id_of_another", place=row.place, id=student_id, name=known.person.name
                    )
                )
            matched.append((row, known))
            continue
        namesakes = by_name[_base_key(name)]
        if _NUMBER.search(name):
            namesakes = [each for each in namesakes if name_key(each.person.name) == name_key(name)]
        # A spreadsheet that opens a list and saves it again drops the ids' leading zeros.
        bare = (student_id or "").lstrip("0")
        if same := [m for m in namesakes if bare and (m.person.id or "").lstrip("0") == bare]:
            problems.append(
                Message(
                    "list_id_zeros",
                    place=row.place,
                    name=name,
                    id=student_id,
                    known=same[0].person.id,
                )
            )
        could_be = [each for each in namesakes if not (student_id and each.person.id)]
        is_claimed = any(name_key(each.person.id or "") in with_id for each in could_be)
        is_repeated = times[name_key(name)] > 1 and (could_be or not student_id)
        if len(could_be) > 1 or is_claimed or is_repeated:
            problems.append(Message("list_name_ambiguous", place=row.place, name=name))
        matched.append((row, could_be[0] if could_be else None))
    refuse_rows(problems)
    return matched


def _is_someone_else(listed: Person, known: Person) -> bool:
    """Two classes' lists may each number their people from 1. One must not replace the other."""
    first, second = (set(re.findall(r"\w+", _base_key(each.name))) for each in (listed, known))
    in_groups = {name_key(each.group) for each in (listed, known) if each.group}
    return len(in_groups) > 1 and not (first <= second or second <= first)


def _numbered(name: str) -> Iterator[str]:
    """Names are public and ids are not, so namesakes are told apart by a number."""
    yield name
    for number in count(2):
        yield f"{name[:_ROOM].rstrip()} ({number})"


def _base_key(name: str) -> str:
    return name_key(_NUMBER.sub("", name)[:_ROOM]).translate(_AS_TYPED)
