"""What staff grant to one team or one person: more time, or another mark."""

from datetime import UTC, datetime

from arena.server.assignments.editing import check_on_scale
from arena.server.assignments.entering import already_released, not_for
from arena.server.assignments.queries import assignments
from arena.server.assignments.queries.assignments import AssignmentRow
from arena.server.assignments.schemas import NewOverride
from arena.server.assignments.standing import Standing, standing_of
from arena.server.core import locks
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import InvalidError
from arena.server.people.actions import find_charge
from arena.server.people.deadline import is_late
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from referee.messages import Message


@locks.retried
def extend(
    caller: Caller, name: str, whom: str, is_group: bool, until: datetime | None
) -> tuple[str, str, Message | None]:
    """Returns the assignment's name and theirs as they are spelled, and any warning."""
    caller.require_staff()
    with transaction() as connection:
        assignment = _locked(connection, name)
        if assignment.released_at:
            raise already_released(assignment)
        if is_group:
            whom = users.find_group(connection, whom)
            caller.require_group(whom)
            assignments.extend(connection, assignment.id, whom, until)
        else:
            person, standing = _author(connection, caller, assignment, whom)
            whom, team = person.name, [each.id for each in standing.authors]
            assignments.extend(connection, assignment.id, team, until)
        assignments.look_again(connection, assignment.id)
        closes_at = load_config(connection).in_zone(assignment.closes_at)
    warning = None
    if until and not is_late(closes_at, until):
        warning = Message(
            "extension_too_early",
            "Submissions close at {at}, which is no earlier, so this changes nothing for now.",
            at=closes_at,
        )
    elif until and is_late(until, datetime.now(UTC)):
        warning = Message(
            "extension_only_forgives",
            "That time has passed, so it gives no more time. Days late now count from it.",
        )
    return assignment.name, whom, warning


@locks.retried
def override(caller: Caller, name: str, wanted: NewOverride) -> str:
    """One person's mark, whatever their entry gets. Returns their name as it is spelled."""
    caller.require_staff()
    why = wanted.why.strip()
    if wanted.mark is not None and not why:
        raise InvalidError(
            "override_needs_why",
            "Say why the mark is changed. Its owner reads that. <command>Add --why TEXT.",
        )
    with transaction() as connection:
        assignment = _locked(connection, name)
        person = _author(connection, caller, assignment, wanted.name)[0]
        check_on_scale(wanted.mark, assignment.scale)
        assignments.override(connection, assignment.id, person.id, wanted.mark, why, caller.id)
    return person.name


def _locked(connection: Connection, name: str) -> AssignmentRow:
    assignment = assignments.lock(connection, assignments.find(connection, name).id)
    if assignment is None:
        raise assignments.not_found(name, [])
    return assignment


def _author(
    connection: Connection, caller: Caller, assignment: AssignmentRow, name: str
) -> tuple[Caller, Standing]:
    person = find_charge(connection, caller, name)
    standing = standing_of(connection, assignment, person.id)
    if standing is None:
        raise not_for(assignment, person.name)
    return person, standing
