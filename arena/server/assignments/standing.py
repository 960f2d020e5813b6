"""How each team stands in an assignment: its deadline, the entry that counts, and how late."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from math import ceil

from arena.server.assignments.queries import authors, entries
from arena.server.assignments.queries.assignments import AssignmentRow
from arena.server.assignments.queries.authors import Author
from arena.server.assignments.queries.entries import EntryRow, GradingRow
from arena.server.assignments.schemas import AssignmentState, EntryState
from arena.server.core.database import Connection
from arena.server.people.deadline import is_late
from arena.words.names import alphabetical


@dataclass
class Standing:
    assignment: AssignmentRow
    authors: list[Author]
    deadline: datetime
    history: list[EntryRow]
    """Oldest first."""
    entry: EntryRow | None
    grading: GradingRow | None = None
    """Of that entry."""

    @property
    def last_moment(self) -> datetime:
        """At which they can hand in."""
        return max(self.deadline, self.assignment.late_until or self.deadline, key=_instant)

    @property
    def on_trial(self) -> bool:
        return any(each.state == "pending" for each in self.history)

    @property
    def state(self) -> EntryState:
        if self.on_trial:
            return "on_trial"
        if self.entry is None:
            return "rejected" if self.history else "none"
        if self.grading and self.grading.result:
            return "graded"
        return "grading" if is_late(self.deadline, datetime.now(UTC)) else "entered"

    @property
    def waits(self) -> bool:
        """Whether its deadline has passed, and its result is still to come."""
        return is_late(self.deadline, datetime.now(UTC)) and self.state in ("on_trial", "grading")

    def phase(self, moment: datetime) -> AssignmentState:
        return phase_of(self.assignment, self.deadline, moment)

    def can_hand_in(self, moment: datetime) -> bool:
        return self.phase(moment) in ("open", "late")

    def days_late(self, zone: tzinfo | None) -> int:
        entry = self.entry
        return (
            days_begun(self.deadline, entry.chosen_at, zone) if entry and not entry.by_staff else 0
        )


def phase_of(assignment: AssignmentRow, deadline: datetime, moment: datetime) -> AssignmentState:
    if assignment.released_at:
        return "released"
    if assignment.opens_at and is_late(moment, assignment.opens_at):
        return "upcoming"
    if not is_late(deadline, moment):
        return "open"
    return "closed" if is_late(assignment.late_until or deadline, moment) else "late"


def days_begun(deadline: datetime, moment: datetime, zone: tzinfo | None) -> int:
    """By the clock on the wall, so that a day on which it changes is still one day."""
    if not is_late(deadline, moment):
        return 0
    start, end = (each.astimezone(zone or UTC).replace(tzinfo=None) for each in (deadline, moment))
    return max(ceil((end - start) / timedelta(days=1)), 1)


def counted(history: Sequence[EntryRow], deadline: datetime) -> EntryRow | None:
    """The last that passed its trial, dated as kindly as is fair.

    To go back to what counted at the deadline costs nothing, and to send a late version again
    costs no more. Any other choice after the deadline is late.
    """
    passed = [each for each in history if each.state == "active"]
    if not passed:
        return None
    in_time = [each for each in passed if not is_late(deadline, each.chosen_at)]
    since = passed[max(len(in_time) - 1, 0) :]
    same = [each for each in since if each.version_id == passed[-1].version_id]
    return min(same, key=lambda each: is_late(deadline, each.chosen_at) and not each.by_staff)


def standings(
    connection: Connection, assignment: AssignmentRow, team_of: int | None = None
) -> list[Standing]:
    """One for each team, by name; or only this person's, if the assignment is for them."""
    people = authors.of_assignment(connection, assignment.id, team_of)
    teams: dict[str | int, list[Author]] = defaultdict(list)
    for author in sorted(people, key=lambda each: alphabetical(each.name)):
        teams[author.team or author.id].append(author)
    team_by_id = {author.id: author.team or author.id for author in people}
    histories: dict[str | int, list[EntryRow]] = defaultdict(list)
    for entry in entries.of_people(connection, assignment.id, team_by_id):
        histories[team_by_id[entry.user_id]].append(entry)

    found = []
    for team, members in teams.items():
        extensions = [each.extended_until for each in members if each.extended_until]
        deadline, history = max([assignment.closes_at, *extensions], key=_instant), histories[team]
        found.append(Standing(assignment, members, deadline, history, counted(history, deadline)))
    entered = {each.entry.version_id for each in found if each.entry}
    gradings = entries.gradings(connection, assignment.id, entered)
    for each in found:
        each.grading = gradings.get(each.entry.version_id) if each.entry else None
    return found


def standing_of(connection: Connection, assignment: AssignmentRow, user_id: int) -> Standing | None:
    """None if the assignment is not for them."""
    return next(iter(standings(connection, assignment, user_id)), None)


def _instant(moment: datetime) -> float:
    return moment.timestamp()
