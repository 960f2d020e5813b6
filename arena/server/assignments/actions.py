"""Adding, showing, changing, releasing and removing assignments."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain

from arena.server.assignments import grader
from arena.server.assignments.editing import columns_for
from arena.server.assignments.queries import assignments, authors, entries
from arena.server.assignments.queries.assignments import AssignmentRow
from arena.server.assignments.scale import Scale
from arena.server.assignments.schemas import (
    Assignment,
    AssignmentChange,
    Entry,
    NewAssignment,
    RemovedAssignment,
    Upload,
)
from arena.server.assignments.standing import Standing, phase_of, standings
from arena.server.bots.queries import entrants
from arena.server.core import locks
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import ConflictError, ForbiddenError
from arena.server.people.auth import read_by
from arena.server.people.deadline import is_late
from arena.server.people.schemas import Caller
from arena.server.tournaments import games
from arena.server.tournaments.queries import uploads
from referee.messages import Message
from referee.plan import deals

_REGRADING = {"baselines", "games", "terms", "coach_in_bots"}
_NAMED_AT_MOST = 5


@locks.retried
def add(caller: Caller, wanted: NewAssignment) -> Assignment:
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)  # so that a name that is found free stays free
        columns = columns_for(connection, wanted) | {"secret": deals.new_secret()}
        shown = _shown(connection, caller, assignments.insert(connection, columns))
    if shown.state == "closed":
        shown.warning = Message(
            "assignment_is_over", "That time has passed, so nobody can hand in to it."
        )
    return shown


@locks.retried
def change(caller: Caller, name: str, wanted: AssignmentChange) -> Assignment:
    """Other games or baselines have everyone graded again, so that all marks stay alike."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)
        before = assignments.find(connection, name)
        changes = columns_for(connection, wanted, before)
        regraded = _call_off_all(connection, before) if changes.keys() & _REGRADING else 0
        if changes.keys() & {"group_name", "closes_at"}:
            authors.unfix_unless_entered(connection, before.id)
        shown = _shown(connection, caller, assignments.update(connection, before.id, changes))
    if regraded:
        shown.warning = Message("graded_again", "Every entry will be graded again.")
    elif before.released_at and changes.keys() & {"scale", "penalty"}:
        shown.warning = Message(
            "released_marks_changed", "It has been released, so students see the new marks at once."
        )
    return shown


@locks.retried
def remove(caller: Caller, name: str, with_entries: bool = False) -> RemovedAssignment:
    """Its entries and marks go with it. The bots stay."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)
        assignment = assignments.find(connection, name)
        if not with_entries and assignments.count_entries(connection, assignment.id):
            raise ConflictError(
                "removal_loses_entries",
                "{name} has entries. They and their marks would be lost for good. "
                "<command>Add --yes to remove it all the same.",
                name=assignment.name,
            )
        _call_off_all(connection, assignment)
        assignments.remove(connection, assignment.id)
    return RemovedAssignment(name=assignment.name)


@locks.retried
def release(caller: Caller, name: str) -> Assignment:
    """It shows the deals, so it cannot be undone, and waits until every mark is in."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)
        assignment, now = assignments.find(connection, name), datetime.now(UTC)
        if not assignment.released_at:
            teams = grader.settle(connection, assignment)
            _refuse_early_release(connection, assignment, teams, now)
            assignment = assignments.update(connection, assignment.id, {"released_at": now})
        return _shown(connection, caller, assignment)


def list_assignments(caller: Caller) -> list[Assignment]:
    """A participant's own, or for staff all. In the order of their deadlines."""
    with transaction() as connection:
        shown = [_shown(connection, caller, each) for each in assignments.listed(connection)]
    return [each for each in shown if each.entries or caller.is_staff]


def open_to(caller: Caller) -> list[Assignment]:
    """Those to which a participant can hand in now."""
    listed = [] if caller.is_staff else list_assignments(caller)
    return [each for each in listed if each.entries[0].can_hand_in]


def unreleased_names() -> list[str]:
    with transaction() as connection:
        return [each.name for each in assignments.listed(connection) if not each.released_at]


def show(caller: Caller, name: str) -> Assignment:
    with transaction() as connection:
        assignment, teams = find_visible(connection, caller, name)
        return _shown(connection, caller, assignment, teams)


def export(caller: Caller, name: str) -> Iterator[str]:
    """The records of the gradings that count, of those whom the caller may see."""
    with transaction() as connection:
        assignment, teams = find_visible(connection, caller, name)
    refuse_before_release(caller, assignment)
    graded = {each.grading.tournament_id for each in teams if each.grading and each.grading.result}
    with read_by(caller):
        return chain(*[games.export(tournament_id) for tournament_id in sorted(graded)])


def find_visible(
    connection: Connection, caller: Caller, name: str
) -> tuple[AssignmentRow, list[Standing]]:
    """With the teams that the caller may see. Another group's does not exist for a participant."""
    assignment = assignments.find(connection, name)
    teams = _visible(connection, caller, assignment)
    if not teams and not caller.is_staff:
        raise assignments.not_found(name, [])
    return assignment, teams


def refuse_before_release(caller: Caller, assignment: AssignmentRow) -> None:
    if not caller.is_staff and not assignment.released_at:
        raise ForbiddenError(
            "not_released",
            "The marks and games of {name} have not been released yet.",
            name=assignment.name,
        )


def pass_mark_of(assignment: AssignmentRow) -> float:
    half = Scale.parse(assignment.scale).top / 2
    return half if assignment.pass_mark is None else assignment.pass_mark


def baselines_of(connection: Connection, assignment: AssignmentRow) -> list[tuple[str, int]]:
    """Each one's name and version, in their order."""
    rows = {each.version_id: each for each in entrants.with_ids(connection, assignment.baselines)}
    return [(rows[id].bot, rows[id].version) for id in assignment.baselines]


def _visible(connection: Connection, caller: Caller, assignment: AssignmentRow) -> list[Standing]:
    if not caller.is_staff:
        return standings(connection, assignment, caller.id)
    teams = standings(connection, assignment)
    return [each for each in teams if any(caller.may_act_for(a.id) for a in each.authors)]


def _call_off_all(connection: Connection, assignment: AssignmentRow) -> int:
    gradings = entries.gradings(connection, assignment.id).values()
    for grading in gradings:
        grader.call_off(connection, grading)
    return len(gradings)


def _refuse_early_release(
    connection: Connection, assignment: AssignmentRow, teams: Sequence[Standing], now: datetime
) -> None:
    config = load_config(connection)
    if is_late(now, end := _last_moment(assignment, teams)):
        able = [a.name for each in teams if each.last_moment == end for a in each.authors]
        raise ConflictError(
            "release_too_early",
            "{name} cannot be released before {at}, since {who} can hand in until then, and would "
            "know the deals.",
            name=assignment.name,
            at=config.in_zone(end),
            who=able if 0 < len(able) <= _NAMED_AT_MOST else Message("the_class", "the class"),
        )
    if waiting := _count_waiting(connection, assignment, teams):
        raise ConflictError(
            "release_must_wait",
            "1 entry of {name} is still being tried or graded. "
            "<command>`arena assignment show NAME --wait` waits for it.",
            "{count} entries of {name} are still being tried or graded. "
            "<command>`arena assignment show NAME --wait` waits for them.",
            count=waiting,
            name=assignment.name,
        )


def _last_moment(assignment: AssignmentRow, teams: Sequence[Standing]) -> datetime:
    """At which anyone can hand in."""
    able = [each for each in teams if not all(author.revoked for author in each.authors)]
    ends = [assignment.late_until or assignment.closes_at, *(each.last_moment for each in able)]
    return max(ends, key=datetime.timestamp)


def _count_waiting(
    connection: Connection, assignment: AssignmentRow, teams: Sequence[Standing]
) -> int:
    """An upload that came in time may still be with a web server, and is then nobody's yet."""
    if assignment.released_at:
        return 0
    ends = [end for each in teams for end in (each.deadline, each.last_moment)]
    passed = [end for end in ends if is_late(end, datetime.now(UTC))]
    unread = uploads.count_unread(connection, max(passed)) if passed else 0
    return sum(each.waits for each in teams) + unread


def _shown(
    connection: Connection,
    caller: Caller,
    assignment: AssignmentRow,
    teams: Sequence[Standing] | None = None,
) -> Assignment:
    """Field by field, so that the secret cannot slip in."""
    config, now = load_config(connection), datetime.now(UTC)
    teams = _visible(connection, caller, assignment) if teams is None else teams
    deadline = teams[0].deadline if teams and not caller.is_staff else assignment.closes_at
    return Assignment(
        name=assignment.name,
        state=phase_of(assignment, deadline, now),
        group=assignment.group_name,
        opens_at=assignment.opens_at and config.in_zone(assignment.opens_at),
        closes_at=config.in_zone(assignment.closes_at),
        late_until=assignment.late_until and config.in_zone(assignment.late_until),
        penalty=assignment.penalty,
        baselines=[f"{bot}@{version}" for bot, version in baselines_of(connection, assignment)],
        games=assignment.games,
        scale=assignment.scale,
        top_mark=Scale.parse(assignment.scale).top,
        pass_mark=pass_mark_of(assignment),
        allow_coach=assignment.coach_in_bots,
        rules=assignment.rules,
        **vars(assignment.clock),
        commitment=deals.commitment(assignment.secret),
        released_at=assignment.released_at and config.in_zone(assignment.released_at),
        entries=[_entry(each, caller, config, now) for each in teams],
        waiting=_count_waiting(connection, assignment, teams) if caller.is_staff else 0,
    )


def _entry(standing: Standing, caller: Caller, config: Config, now: datetime) -> Entry:
    takes_late = is_late(standing.deadline, standing.last_moment)
    shown = Entry(
        people=[each.name for each in standing.authors],
        team=standing.authors[0].team,
        deadline=config.in_zone(standing.deadline),
        late_until=config.in_zone(standing.last_moment) if takes_late else None,
        can_hand_in=standing.can_hand_in(now),
        state=standing.state,
        days_late=standing.days_late(config.zone),
    )
    passed = (each for each in reversed(standing.history) if each.state == "active")
    shown.passed = list(dict.fromkeys(f"{each.bot}@{each.version}" for each in passed))
    if entry := standing.entry:
        shown.bot, shown.version, shown.by_staff = entry.bot, entry.version, entry.by_staff
        shown.submitted_at = config.in_zone(entry.chosen_at)
    if last := next((each for each in reversed(standing.history) if each.is_upload), None):
        shown.latest = Upload(**vars(last), submission=last.submission_id)
    if caller.is_staff and standing.grading and standing.grading.failure:
        shown.waiting_for = Message(
            "wait_for_retry",
            "another try, which starts by itself. No bot is to blame. {cause}",
            cause=standing.grading.failure,
        )
    # How long a grading takes is something that a bot could use to tell of the deals.
    if not caller.is_staff and not standing.assignment.released_at and shown.state != "on_trial":
        shown.state = "entered" if entry else shown.state
    return shown
