"""A later deadline for one person or one group."""

from datetime import UTC, datetime

from arena.server.assignments import allowances
from arena.server.assignments.queries import assignments
from arena.server.core import doorbell
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import InvalidError
from arena.server.grading.schemas import Extension, NewExtension
from arena.server.people.actions import find_charge
from arena.server.people.deadline import is_late
from arena.server.people.queries import deadlines, users
from arena.server.people.schemas import Caller
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.starts import closing_time
from arena.words.times import parse_time_or_never
from referee.messages import Message, sentences

_TELL_THE_ORGANISER = Message(
    "extension_misses_private", "A grading may not wait for this extension. Tell the organiser."
)


def extend(caller: Caller, wanted: NewExtension) -> Extension:
    """It replaces their earlier one. Of the closing time and all extensions, the latest holds."""
    if wanted.assignment:
        return _extend_assignment(caller, wanted.assignment, wanted)
    caller.require_staff()
    with transaction() as connection:
        config = load_config(connection)
        until = parse_time_or_never(wanted.until or "", config.zone)
        extension, theirs = _store(connection, caller, wanted, until)
    if until and not extension.warning:
        extension.warning = _warning(caller, config, until, theirs)
    doorbell.ring(doorbell.PLAN)  # a final may be waiting for the last deadline
    return extension


def _extend_assignment(caller: Caller, name: str, wanted: NewExtension) -> Extension:
    whom, is_group = wanted.name or wanted.group, bool(wanted.group)
    if not whom or (wanted.name and wanted.group):
        raise InvalidError(
            "extend_whom", "An extension takes a time, and either a person or a group."
        )
    with transaction() as connection:
        until = parse_time_or_never(wanted.until or "", load_config(connection).zone)
    name, whom, warning = allowances.extend(caller, name, whom, is_group, until)
    person, group = (None, whom) if is_group else (whom, None)
    return Extension(assignment=name, name=person, group=group, until=until, warning=warning)


def if_removed(caller: Caller, name: str | None = None, group: str | None = None) -> Message | None:
    """What would follow, if this person's or this group's extension were removed."""
    caller.require_staff()
    with transaction() as connection, connection.transaction(force_rollback=True):
        wanted = NewExtension(name=name, group=group, until=None)
        return _store(connection, caller, wanted, None)[0].warning


def _store(
    connection: Connection, caller: Caller, wanted: NewExtension, until: datetime | None
) -> tuple[Extension, list[str]]:
    """Returns it, with a warning if it brings a tournament forward, and the groups it concerns."""
    known = [each for each in tournaments.awaiting_closing(connection) if _knows(caller, each)]
    waiting = [(each, closing_time(connection, each)) for each in known]
    extension = Extension(until=until)
    if wanted.name and not wanted.group:
        person = find_charge(connection, caller, wanted.name)
        deadlines.extend_person(connection, person.id, until)
        team = [users.find_person(connection, each) for each in person.team_ids]
        extension.name, theirs = person.name, [group for each in team for group in each.groups]
        extension.teammates = [each.name for each in team if each.name != person.name]
    elif wanted.group and not wanted.name:
        extension.group = users.find_group(connection, wanted.group)
        caller.require_group(extension.group)
        deadlines.extend_group(connection, extension.group, until)
        theirs = [extension.group]
    else:
        raise InvalidError(
            "extend_whom", "An extension takes a time, and either a person or a group."
        )
    sooner = [said for each in waiting if (said := _brought_forward(connection, *each))]
    extension.warning = sentences(*sooner) if sooner else None
    return extension, theirs


def _knows(caller: Caller, tournament: TournamentRow) -> bool:
    return caller.is_organiser or not tournament.private


def _brought_forward(
    connection: Connection, tournament: TournamentRow, was: datetime
) -> Message | None:
    start, now = closing_time(connection, tournament), datetime.now(UTC)
    if max(start, now) >= was:
        return None
    if start <= now:
        return Message(
            "extension_starts_now",
            "Tournament {id}, {name}, was waiting for it, and so starts at once.",
            id=tournament.id,
            name=tournament.name,
        )
    at = load_config(connection).in_zone(start)
    return Message(
        "extension_starts_sooner",
        "Tournament {id}, {name}, was waiting for it, and so starts at {at}.",
        id=tournament.id,
        name=tournament.name,
        at=at,
    )


def _warning(caller: Caller, config: Config, until: datetime, theirs: list[str]) -> Message | None:
    """Why this extension may not do what was meant."""
    with transaction() as connection:
        names = [each.name for each in assignments.listed(connection) if not each.released_at]
    if names:
        return Message(
            "extension_binds_no_assignment",
            "This gives no more time for {names}. "
            "<command>For that, add --assignment NAME. "
            "<page /assignments>Give that on the assignment's page",
            names=names,
        )
    if config.closes_at is None:
        return Message(
            "extension_without_closing", "No closing time is set, so nobody has a deadline yet."
        )
    if not is_late(config.closes_at, until):
        return Message(
            "extension_too_early",
            "Submissions close at {at}, which is no earlier, so this changes nothing for now.",
            at=config.in_zone(config.closes_at),
        )
    if is_late(until, datetime.now(UTC)):
        return Message("extension_is_over", "That time has passed, so it gives no more time.")
    with transaction() as connection:
        for id, start in tournaments.starting_before(connection, until, theirs):
            if not _knows(caller, tournaments.get(connection, id)):
                return _TELL_THE_ORGANISER
            return Message(
                "extension_outlasts_tournament",
                "Tournament {id} starts at {at}, before this extension ends, and will not wait "
                "for it. For it to wait, cancel it and set it to start at closing.",
                id=id,
                at=config.in_zone(start),
            )
        if any(
            each.group_name in (None, *theirs) for each in tournaments.awaiting_closing(connection)
        ):
            return None
        begun = tournaments.latest_begun(connection, config.closes_at, theirs)
    if begun and not _knows(caller, begun):
        return _TELL_THE_ORGANISER
    return (
        Message(
            "extension_after_start",
            "Tournament {id} has already begun, and takes nothing that is handed in now. If you "
            "grade by it, start another at closing.",
            id=begun.id,
        )
        if begun
        else None
    )


def list_groups(caller: Caller) -> list[Extension]:
    """Every group that the caller serves, with its extension if it has one."""
    caller.require_staff()
    with transaction() as connection:
        extended = deadlines.of_groups(connection)
        return [
            Extension(group=name, until=extended.get(name))
            for name in users.group_names(connection)
            if caller.serves(name)
        ]
