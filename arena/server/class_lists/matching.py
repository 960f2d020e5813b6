"""Which enrolled person each row of a class list is. Where that is in doubt, it is asked."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from arena.server.class_lists.columns import plain
from arena.server.class_lists.schemas import ImportChoices, ListRow
from arena.server.people.schemas import Person
from arena.words.errors import UsageError
from arena.words.names import LONGEST_PERSON, name_key
from referee.messages import Message

NUMBERED = re.compile(r" \(\d+\)$")
ROOM = LONGEST_PERSON - len(" (9999)")
_AS_TYPED = str.maketrans("\u2018\u2019\u2013\u2014", "''--")  # undoes a word processor's changes
_AMBIGUOUS = Message(
    "list_name_ambiguous",
    "{name} could be more than one person. Give each of them an id, in the list "
    "and in the arena, or leave out the repeated row.",
)


def base_key(name: str) -> str:
    """The same for namesakes, whatever number tells them apart."""
    return name_key(NUMBERED.sub("", name)[:ROOM]).translate(_AS_TYPED)


def match(rows: Sequence[ListRow], members: Sequence[Person], choices: ImportChoices) -> None:
    """Set each row's `before`: the member with its id, or else its e-mail, or else its name."""
    listed = _each_id_once(rows)
    matcher = _Matcher(members, [person for _, person in listed], choices)
    for row, person in listed:
        try:
            row.before = matcher.member_in(row, person)
        except UsageError as error:
            row.outcome, row.why = "refused", error.message

    def identity(row: ListRow, person: Person) -> tuple[str | None, ...]:
        if row.before:
            return (row.before.name,)
        return name_key(person.name), person.id or _key(person.email)

    sure = [(row, person) for row, person in listed if row.outcome == "added"]
    times = Counter(identity(*each) for each in sure)
    new_names = Counter(name_key(person.name) for row, person in sure if not row.before)
    for row, person in sure:
        is_bare = not (row.before or person.id or person.email)
        if times[identity(row, person)] > 1 or (is_bare and new_names[name_key(person.name)] > 1):
            row.outcome, row.why = ("refused", _AMBIGUOUS.having(name=person.name))


def _each_id_once(rows: Sequence[ListRow]) -> list[tuple[ListRow, Person]]:
    """Some exports have a row for each of a person's groups. The first such row gets them all."""
    listed = list[tuple[ListRow, Person]]()
    with_id: dict[str, tuple[ListRow, Person]] = {}
    for row in rows:
        if (person := row.person) is None:
            continue
        first, known = with_id.setdefault(_key(person.id), (row, person))
        if first is row or not person.id:
            listed.append((row, person))
        elif name_key(known.name) == name_key(person.name):
            known.groups = known.changed(groups=known.groups + person.groups).checked().groups
            known.email, known.team = known.email or person.email, known.team or person.team
            row.outcome, row.why = (
                "left_out",
                Message(
                    "list_row_repeated",
                    "It repeats a person ({first}), who gets the groups of both rows.",
                    first=first.place,
                ),
            )
        else:
            row.outcome = "refused"
            row.why = Message(
                "list_id_twice",
                "The id {id} is also in another row, with another name ({first}).",
                id=person.id,
                first=first.place,
            )
    return listed


class _Matcher:
    def __init__(
        self, members: Sequence[Person], listed: Sequence[Person], choices: ImportChoices
    ) -> None:
        self._choices = choices
        self._by_id = {_key(each.id): each for each in members if each.id}
        self._listed_ids = {_key(each.id) for each in listed if each.id}
        self._listed_emails = Counter(_key(each.email) for each in listed)
        self._by_email: Mapping[str, list[Person]] = defaultdict(list)
        self._by_name: Mapping[str, list[Person]] = defaultdict(list)
        for member in members:
            self._by_email[_key(member.email)].append(member)
            self._by_name[base_key(member.name)].append(member)

    def member_in(self, row: ListRow, person: Person) -> Person | None:
        """Who the row is or may be. If its id is somebody else's, it loses that."""
        if holder := self._by_id.get(_key(person.id)):
            why = Message(
                "list_id_of_another",
                "The id {id} is that of {known}. Is {name} that person under a new name, or "
                "somebody else, who is then added with no id?",
                id=person.id,
                known=_told(holder),
                name=person.name,
            )
            if _is_alike(person, holder) or self._is_same(row, why):
                return holder
            row.why = Message(
                "list_id_dropped",
                "{name} does not get the id {id}, which is that of {known}.",
                id=person.id,
                known=holder.name,
                name=person.name,
            )
            person.id = None
        known = self._with_email(person) or self._with_name(person, bool(holder))
        if known is None or _agree(person, known):
            return known
        why = Message(
            "list_same_or_namesake",
            "{known} is enrolled already. Is {listed} the same person, or somebody else?",
            listed=_told(person),
            known=_told(known),
        )
        return known if not holder and self._is_same(row, why) else None

    def _is_same(self, row: ListRow, why: Message) -> bool:
        """As the organiser has said. Until they have, the row is a question about that member."""
        row.answers, choices = ["same", "new", "skip"], self._choices
        answer = choices.answer_to(row.row, row.answers) or choices.answer_to("all", row.answers)
        if answer is None:
            row.outcome, row.why = "asked", why
        elif answer == "skip":
            row.outcome, row.why = "left_out", Message("list_skipped", "You chose so.")
        return answer != "new"

    def _with_email(self, person: Person) -> Person | None:
        """Siblings may share an address, so it counts only with a name that is alike."""
        if not person.email or self._listed_emails[_key(person.email)] > 1:
            return None
        found = [
            each
            for each in self._by_email[_key(person.email)]
            if _key(each.id) not in self._listed_ids and _shared_words(person, each)
        ]
        return found[0] if len(found) == 1 else None

    def _with_name(self, person: Person, lost_id: bool) -> Person | None:
        namesakes = [m for m in self._by_name[base_key(person.name)] if not (lost_id and m.id)]
        if NUMBERED.search(person.name):
            namesakes = [each for each in namesakes if name_key(each.name) == name_key(person.name)]
        # A spreadsheet that opens a list and saves it again drops the ids' leading zeros.
        bare = (person.id or "").lstrip("0")
        if same := [each for each in namesakes if bare and (each.id or "").lstrip("0") == bare]:
            raise UsageError(
                "list_id_zeros",
                "{name} has the id {id} here, and {known} in the arena. Make the leading zeros "
                "agree.",
                name=person.name,
                id=person.id,
                known=same[0].id,
            )
        could_be = [each for each in namesakes if not (person.id and each.id)]
        could_be = [each for each in could_be if _agree(person, each)] or could_be
        if len(could_be) > 1 or any(_key(each.id) in self._listed_ids for each in could_be):
            raise UsageError(_AMBIGUOUS.having(name=person.name))
        return could_be[0] if could_be else None


def _key(text: str | None) -> str:
    return name_key(text or "")


def _told(person: Person) -> str:
    """With what tells them from a namesake."""
    details = ", ".join(filter(None, [person.id, *person.groups, person.email]))
    return f"{person.name} ({details})" if details else person.name


def _shared_words(listed: Person, known: Person) -> int:
    """How many words the shorter name has, if the other has them all."""
    first, second = (set(re.findall(r"\w+", plain(base_key(p.name)))) for p in (listed, known))
    return len(first & second) if first <= second or second <= first else 0


def _are_in_other_groups(listed: Person, known: Person) -> bool:
    first, second = ({name_key(group) for group in each.groups} for each in (listed, known))
    return bool(first and second) and not first & second


def _is_alike(listed: Person, known: Person) -> bool:
    """Of two with one id. Two classes' lists may each number their people from 1."""
    if base_key(listed.name) == base_key(known.name):
        return True
    return _shared_words(listed, known) > _are_in_other_groups(listed, known)


def _agree(listed: Person, known: Person) -> bool:
    """Of two with one name or one e-mail: whether nothing else says that they are two people."""
    if listed.id and known.id:
        return False
    if listed.email and known.email:
        return _key(listed.email) == _key(known.email)
    return not _are_in_other_groups(listed, known)
