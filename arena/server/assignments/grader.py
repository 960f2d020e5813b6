"""Grades each entry by itself, once its own deadline has passed. Any worker does it."""

import logging
from datetime import UTC, datetime, timedelta

from arena.server.assignments.queries import assignments, authors, entries
from arena.server.assignments.queries.assignments import AssignmentRow
from arena.server.assignments.queries.entries import EntryRow, GradingRow
from arena.server.assignments.results import result_of
from arena.server.assignments.standing import Standing, standings
from arena.server.core.database import Connection, UnavailableError, transaction
from arena.server.people.deadline import is_late
from arena.server.tournaments import lifecycle
from arena.server.tournaments.field import Entries
from arena.server.tournaments.kinds.kind import Draft
from arena.server.tournaments.queries import matches, tournaments
from arena.server.tournaments.queries.tournaments import Options

_WHILE_WAITING = timedelta(seconds=0.5)
_AT_REST = timedelta(seconds=30)  # for changes of people, of which an assignment is not told
_MOST_AT_ONCE = 50  # so that a class's deadline does not hold up a late upload, or other upkeep
_log = logging.getLogger(__name__)


def keep_up() -> None:
    """Each assignment in a transaction of its own, so that its failure holds up no other."""
    with transaction() as connection:
        due = assignments.due(connection)
    for assignment_id in due:
        try:
            with transaction() as connection:
                assignment = assignments.lock(connection, assignment_id)
                if assignment and assignment_id in assignments.due(connection):
                    settle(connection, assignment)
        except UnavailableError:
            raise
        except Exception:
            _log.exception("Assignment %d cannot be graded", assignment_id)


def settle(connection: Connection, assignment: AssignmentRow) -> list[Standing]:
    """Bring a locked assignment's gradings up to date with its entries."""
    now = datetime.now(UTC)
    teams = standings(connection, assignment)
    closed = [each for each in teams if is_late(each.deadline, now)]
    counting = {each.entry.version_id for each in teams if each.entry}
    kept = set()
    for grading in entries.gradings(connection, assignment.id).values():
        if grading.state == "finished" and not grading.result:
            _store_result(connection, assignment, grading.tournament_id)
        # A result is kept, since its authors may go back to that version.
        replaced = grading.state != "finished" and grading.version_id not in counting
        if replaced or grading.state == "cancelled":
            call_off(connection, grading)
        else:
            kept.add(grading.version_id)
    ready = {each.entry.version_id: each.entry for each in closed if each.entry}
    for entry in [each for id, each in ready.items() if id not in kept][:_MOST_AT_ONCE]:
        _begin(connection, assignment, entry)

    teams = standings(connection, assignment)
    changed = [
        (author, grading_id)
        for each in teams
        for grading_id in [each.grading.tournament_id if each.grading else None]
        for author in each.authors
        if (author.grading_id != grading_id if author.is_fixed else is_late(each.deadline, now))
    ]
    authors.fix(connection, assignment.id, changed)
    pause = _WHILE_WAITING if any(each.waits for each in teams) else _AT_REST
    coming = [assignment.closes_at, *(each.deadline for each in teams)]
    next_look = min([now + pause, *(each for each in coming if not is_late(each, now))])
    assignments.look_again(connection, assignment.id, next_look)
    return teams


def call_off(connection: Connection, grading: GradingRow) -> None:
    """Its games are then nobody's, and may be pruned."""
    tournament = tournaments.get(connection, grading.tournament_id, lock=True)
    if not tournament.revealed:
        lifecycle.cancel(connection, tournament)
    entries.remove_grading(connection, tournament.id)


def _begin(connection: Connection, assignment: AssignmentRow, entry: EntryRow) -> None:
    field = [entry.version_id, *assignment.baselines]
    draft = Draft(
        "grading",
        f"{entry.bot}@{entry.version}",
        assignment.rules,
        assignment.clock,
        assignment.games,
        Entries(field, range(1, len(field)), coach_in_bots=assignment.coach_in_bots),
        options=Options(same_deals=True, private=True),
        secret=assignment.secret,
    )
    tournament = lifecycle.create(connection, draft)
    entries.add_grading(connection, assignment.id, entry.version_id, tournament.id)


def _store_result(connection: Connection, assignment: AssignmentRow, tournament_id: int) -> None:
    played = matches.summaries(connection, tournament_id)
    play = entries.digest_of_play(connection, tournament_id)
    result = result_of(played, len(assignment.baselines), play)
    entries.store_result(connection, tournament_id, result.model_dump())
