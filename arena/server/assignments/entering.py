"""Handing in: which assignment an upload is for, whether it is in time, and choosing a version."""

from contextlib import suppress
from datetime import UTC, datetime
from math import ceil
from typing import NamedTuple

from arena.server.assignments.queries import assignments, entries
from arena.server.assignments.queries.assignments import AssignmentRow
from arena.server.assignments.schemas import NO_ASSIGNMENT, Activated
from arena.server.assignments.standing import Standing, standing_of
from arena.server.bots import actions as bots
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.schemas import Bot
from arena.server.core import locks
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import ConflictError, InvalidError
from arena.server.people.deadline import is_late
from arena.server.people.schemas import Caller
from arena.server.tournaments.queries import tournaments
from arena.words.names import name_key, split_version
from referee.messages import Message, sentences


class Target(NamedTuple):
    """An assignment to which something is being handed in."""

    id: int
    name: str
    author_id: int
    by_staff: bool


def target_of(caller: Caller, owner: Caller, to: str | None, moment: datetime) -> Target | None:
    """The one named, or else the owner's only open one. None is for the ladder alone."""
    with transaction() as connection:
        if to:
            standing = _named(connection, to, owner.id, owner.name)
        else:
            standing = _only(_open_to(connection, owner.id, moment))
        if standing is None:
            return None
        _refuse_unless_open(connection, standing, moment, caller.is_staff)
    return Target(standing.assignment.id, standing.assignment.name, owner.id, caller.is_staff)


def hold(connection: Connection, target: Target, moment: datetime) -> AssignmentRow:
    """Lock it, and refuse unless it takes an entry of this moment."""
    assignment = assignments.lock(connection, target.id)
    standing = standing_of(connection, assignment, target.author_id) if assignment else None
    if standing is None:
        raise assignments.not_found(target.name, [])
    _refuse_unless_open(connection, standing, moment, target.by_staff)
    return standing.assignment


def enter(connection: Connection, target: Target, submission_id: int, moment: datetime) -> None:
    """Call `hold` first."""
    entries.add(connection, target.id, target.author_id, submission_id, moment, target.by_staff)
    assignments.look_again(connection, target.id)


def as_config(assignment: AssignmentRow, config: Config) -> Config:
    """For a trial, which has the assignment's rules but never its deals."""
    return config.model_copy(update={**assignment.terms, "coach_in_bots": assignment.coach_in_bots})


def outcome(
    connection: Connection, submission_id: int, owner_id: int
) -> tuple[str | None, Message | None]:
    """The assignment that an upload was for, and what now counts there."""
    if (made := entries.made_by_upload(connection, submission_id)) is None:
        return None, _not_entered(connection, owner_id)
    standing = standing_of(connection, assignments.find(connection, made[0]), made[1])
    return made[0], _what_counts(connection, standing) if standing else None


@locks.retried
def activate(caller: Caller, bot_text: str, to: str | None = None) -> Activated:
    """Choose a version: for the ladder, and for the open assignment to which it was handed in."""
    now = datetime.now(UTC)
    with transaction() as connection:
        bot = bots.managed(connection, caller, split_version(bot_text)[0])
        author_id = bot.owner_id if caller.is_staff else caller.id
        standing = _chosen_for(connection, bot_text, to, author_id, bot.owner, now)
        if standing is None:
            said = _not_entered(connection, author_id)
        else:
            said = _choose(connection, standing, bot_text, author_id, caller.is_staff, now)
    if standing is None:
        return Activated(**dict(bots.activate(caller, bot_text)), entered=said)
    with suppress(ConflictError):  # the ladder has a deadline and a limit of its own
        bots.activate(caller, bot_text)
    shown = bots.show_bot(bot.name).model_dump(include=set(Bot.model_fields))
    return Activated(**shown, assignment=standing.assignment.name, entered=said)


def _chosen_for(
    connection: Connection, bot_text: str, to: str | None, author_id: int, name: str, now: datetime
) -> Standing | None:
    if to:
        return _named(connection, to, author_id, name)
    if not (still_open := _open_to(connection, author_id, now)):
        return None
    wanted = bots.version_to_activate(connection, bot_text).version_id
    return _only([s for s in still_open if any(e.version_id == wanted for e in s.history)])


def _choose(
    connection: Connection,
    standing: Standing,
    bot_text: str,
    author_id: int,
    by_staff: bool,
    now: datetime,
) -> Message | None:
    target = Target(standing.assignment.id, standing.assignment.name, author_id, by_staff)
    assignment = hold(connection, target, now)
    version = bots.version_to_activate(connection, bot_text)
    enter(connection, target, _passed_under(connection, assignment, version), now)
    after = standing_of(connection, assignment, author_id)
    return _what_counts(connection, after) if after else None


def _passed_under(connection: Connection, assignment: AssignmentRow, version: EntrantRow) -> int:
    """The id of an upload of it whose trial was no easier than the assignment's."""
    for submission_id, trial_id in entries.passed_trials(connection, version.version_id).items():
        trial, clock = tournaments.get(connection, trial_id), assignment.clock
        in_time = trial.move_time <= clock.move_time and trial.bank <= clock.bank
        has_coach = assignment.coach_in_bots or not trial.coach_in_bots
        if trial.rules == assignment.rules and in_time and has_coach:
            return submission_id
    raise ConflictError(
        "not_tried_for_assignment",
        "{bot} has passed no trial under the rules of {name}. Hand it in to {name}.",
        bot=f"{version.bot}@{version.version}",
        name=assignment.name,
    )


def _named(connection: Connection, to: str, user_id: int, person: str) -> Standing | None:
    if name_key(to) == NO_ASSIGNMENT:
        return None
    assignment = assignments.find(connection, to)
    if standing := standing_of(connection, assignment, user_id):
        return standing
    raise not_for(assignment, person)


def not_for(assignment: AssignmentRow, person: str) -> ConflictError:
    return ConflictError(
        "assignment_not_for_them",
        "{name} is not an assignment of {person}'s.",
        name=assignment.name,
        person=person,
    )


def _unreleased(connection: Connection, user_id: int) -> list[Standing]:
    unreleased = [each for each in assignments.listed(connection) if not each.released_at]
    return [found for each in unreleased if (found := standing_of(connection, each, user_id))]


def _open_to(connection: Connection, user_id: int, moment: datetime) -> list[Standing]:
    return [each for each in _unreleased(connection, user_id) if each.can_hand_in(moment)]


def _only(candidates: list[Standing]) -> Standing | None:
    if len(candidates) > 1:
        raise InvalidError(
            "which_assignment",
            "Several assignments are open: {names}. "
            "<command>Say which with --to NAME, or give --to none for the ladder alone. "
            "<page /assignments>Choose one",
            names=[each.assignment.name for each in candidates],
        )
    return next(iter(candidates), None)


def _refuse_unless_open(
    connection: Connection, standing: Standing, moment: datetime, by_staff: bool
) -> None:
    assignment, phase = standing.assignment, standing.phase(moment)
    if phase == "released":
        raise already_released(assignment)
    if by_staff or standing.can_hand_in(moment):
        return
    config = load_config(connection)
    if assignment.opens_at and phase == "upcoming":
        raise ConflictError(
            "assignment_not_open",
            "{name} opens at {at}.",
            name=assignment.name,
            at=config.in_zone(assignment.opens_at),
        )
    raise ConflictError(
        "assignment_closed",
        "{name} closed at {at}, and this arrived at {arrived}. Only your teacher can give you "
        "more time.",
        name=assignment.name,
        at=config.in_zone(standing.last_moment),
        # Rounded up, so that it never reads as the deadline's own second.
        arrived=config.in_zone(datetime.fromtimestamp(ceil(moment.timestamp()), UTC)),
    )


def already_released(assignment: AssignmentRow) -> ConflictError:
    return ConflictError(
        "assignment_released",
        "{name} has been released, so its deals are known, and nothing more can be played on "
        "them. Its scale, its penalty and single marks can still be changed.",
        name=assignment.name,
    )


def _what_counts(connection: Connection, standing: Standing) -> Message:
    assignment, entry, config = standing.assignment, standing.entry, load_config(connection)
    due = Message("entry_is_due", "Your deadline is {at}.", at=config.in_zone(standing.deadline))
    if entry is None:
        none = Message("no_entry_yet", "You have no entry in {name} yet.", name=assignment.name)
        return sentences(none, due)
    bot = f"{entry.bot}@{entry.version}"
    counts = Message(
        "entry_counts",
        "{bot} is your entry in {name}, in the name of {who}.",
        bot=bot,
        name=assignment.name,
        who=" · ".join(author.name for author in standing.authors),
    )
    if not (days := standing.days_late(config.zone)):
        return sentences(counts, due)
    late = Message(
        "entry_is_late",
        "It is 1 day late, which takes {penalty:g} off its mark.",
        "It is {count} days late, which takes {penalty:g} off its mark.",
        count=days,
        penalty=days * assignment.penalty,
    )
    passed = [each for each in standing.history if each.state == "active"]
    in_time = [each for each in passed if not is_late(standing.deadline, each.chosen_at)]
    if not in_time or not standing.can_hand_in(datetime.now(UTC)):
        return sentences(counts, late)
    way_back = Message(
        "entry_in_time_was",
        "You can go back to {bot}, which was in time. <command>`arena activate {bot}` does that.",
        bot=f"{in_time[-1].bot}@{in_time[-1].version}",
    )
    return sentences(counts, late, way_back)


def _not_entered(connection: Connection, user_id: int) -> Message | None:
    """So that nobody takes an upload to the ladder for an entry."""
    names = [each.assignment.name for each in _unreleased(connection, user_id)]
    said = Message("not_an_entry", "This does not change your entry in {names}.", names=names)
    return said if names else None
