"""A class list's teams. Teammates read each other's code, so a doubtful team is refused."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from arena.server.class_lists.schemas import ListRow
from arena.server.people.schemas import Person
from arena.words.names import name_key
from referee.messages import Message


def refuse_doubtful_teams(rows: Sequence[ListRow], members: Sequence[Person]) -> None:
    """`rows` are those to be stored, matched but still as the file has them."""
    listed = {row.before.name for row in rows if row.before and row.person and row.person.team}
    staying, joining = defaultdict[str, list[str]](list), defaultdict[str, list[ListRow]](list)
    for member in members:
        if member.team and member.name not in listed:
            staying[_team(member)].append(member.name)
    people = [row.person for row in rows if row.person]
    named = {name_key(text): p for p in people for text in (p.name, p.id, p.email) if text}
    for row in rows:
        if row.person and row.person.team and _team(row.person) != _team(row.before):
            joining[_team(row.person)].append(row)
    for key, together in joining.items():
        new = [row.person for row in together if row.person]
        if why := _doubt(new, staying[key], named.get(key)):
            for row in together:
                row.outcome, row.why = "refused", why


def _doubt(new: list[Person], staying: list[str], namesake: Person | None) -> Message | None:
    team = new[0].team
    if namesake and len(new) == 1 and not staying and _team(namesake) == name_key(new[0].name):
        return Message(
            "list_team_is_partner",
            "The team {team} is a partner's name. Give both people one name for their team.",
            team=team,
        )
    if staying and len(new) > 1:
        return Message(
            "list_team_exists",
            "{team} is already the team of {members}, who would share bots with these people. "
            "Give the new team another name, or remove the old one.",
            team=team,
            members=staying,
        )
    groups = Counter(name_key(each.group) for each in new if each.group)
    in_all = set.intersection(*({name_key(group) for group in each.groups} for each in new))
    if not in_all and len(groups) > 1 and max(groups.values()) > 1:
        return Message(
            "list_team_in_groups",
            "The team {team} is in several groups. If each group numbers its own teams, name them "
            "apart, as A1 and B1. If it is one team, import the groups first and then the teams, "
            "ignoring the other column.",
            team=team,
        )
    return None


def _team(person: Person | None) -> str:
    return name_key(person.team or "") if person else ""
