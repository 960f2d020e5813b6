"""Teams: the participants who have one team name. They share bots, limits and deadlines.

A bot stays its owner's, who first handed it in. So joining and leaving move nothing, and undo
each other. Results stay with those who were the team when the tournament began.
"""

from arena.server.core import doorbell, locks
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import ConflictError, InvalidError, NotFoundError
from arena.server.people.actions import find_participant
from arena.server.people.queries import teams, users
from arena.server.people.schemas import Caller, NewTeam, Team
from arena.words.errors import nearest
from arena.words.names import LONGEST_PERSON, check_name, name_key


def list_teams(caller: Caller) -> list[Team]:
    """A participant gets their own, and an assistant those of their people."""
    with transaction() as connection:
        return teams.listed(connection, None if caller.is_organiser else caller.stands_for)


def add_team(caller: Caller, wanted: NewTeam) -> Team:
    """Nobody is taken out of a team, and no team grows unless all of it is named."""
    caller.require_organiser()
    name = check_name(wanted.name.strip(), "team", "", LONGEST_PERSON)
    if not wanted.members:
        raise InvalidError("team_of_nobody", "Name the people who are in the team.")
    with transaction() as connection:
        locks.alone(connection)  # a person's lock is their team's
        people = [find_participant(connection, each) for each in wanted.members]
        if known := _named(connection, name):
            name = known.name
            if set(known.members) - {each.name for each in people}:
                raise ConflictError(
                    "team_name_taken",
                    "{team} is the team of {members}. Choose another name, or name them too.",
                    team=name,
                    members=known.members,
                )
        for person in people:
            if (other := users.find_person(connection, person.id).team) not in (None, name):
                raise ConflictError(
                    "in_another_team",
                    "{name} is in the team {team}. Remove that team first, or change theirs. "
                    "<command>`arena user set NAME --team TEAM` moves one person.",
                    name=person.name,
                    team=other,
                )
        teams.join(connection, name, [each.id for each in people])
        return teams.listed(connection, [people[0].id])[0]


def remove_team(caller: Caller, name: str) -> Team:
    """Returns it as it was. Each of its bots stays with its owner."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)
        if (team := _named(connection, name)) is None:
            raise NotFoundError(
                "no_such_team",
                "No team is named {name}. {near} <command>See `arena team list`.",
                name=name,
                near=nearest(name, [each.name for each in teams.listed(connection)]),
            )
        teams.dissolve(connection, team.name)
    doorbell.ring(doorbell.PLAN)  # a tournament may have waited for a teammate's extension
    return team


def _named(connection: Connection, name: str) -> Team | None:
    return next((t for t in teams.listed(connection) if name_key(t.name) == name_key(name)), None)
