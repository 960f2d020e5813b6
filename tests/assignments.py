"""Assignments in an arena with no processes. See `stored`."""

from datetime import UTC, datetime, timedelta

import pytest

from arena.server.assignments import actions, entering, grader
from arena.server.assignments.schemas import AssignmentChange, NewAssignment
from arena.server.core.database import transaction
from arena.server.grading import extensions
from arena.server.grading.assignment_marks import show_assignment_marks
from arena.server.grading.schemas import NewExtension
from arena.server.people import actions as people
from arena.server.people.schemas import PersonChange
from arena.words.errors import ArenaError
from referee.messages import verbatim
from referee.results import Fault
from tests.stored import ORGANISER, save, take, upload

HOUR = timedelta(hours=1)


def hours(count):
    """From now, as it is typed."""
    return (datetime.now(UTC) + count * HOUR).isoformat()


def assign(name="P1", **options):
    usual = {"closes": hours(1), "against": ["greedy"], "games": 4}
    return actions.add(ORGANISER, NewAssignment(name=name, **usual | options))


def change(name="P1", **options):
    return actions.change(ORGANISER, name, AssignmentChange(**options))


def extend(until, assignment="P1", caller=ORGANISER, **whom):
    return extensions.extend(caller, NewExtension(assignment=assignment, until=until, **whom))


def hand_in(person, bot, to="P1", files=None, at=0, passes=True, caller=None):
    """It arrives `at` hours from now. With `passes` None, its trial is left to play."""
    moment = datetime.now(UTC) + at * HOUR
    target = entering.target_of(caller or person, person, to, moment)
    submission = upload(bot, person, files or bot, moment)
    with transaction() as connection:
        entering.enter(connection, target, submission.id, moment)
    if passes is not None:
        crash = Fault(0, "crash", 0, 0, verbatim("It crashed."))
        save(take(submission.trial), faults=() if passes else (crash,))
    return submission


def settle():
    """As a worker does, whether or not that is due."""
    with transaction() as connection:
        connection.execute("UPDATE assignments SET due_at = now()")
    grader.keep_up()


def open_gradings():
    with transaction() as connection:
        query = "SELECT * FROM tournaments WHERE kind = 'grading' AND ended_at IS NULL ORDER BY id"
        return {row["name"]: row["id"] for row in connection.execute(query)}


def grade(losers=()):
    """Play all that is due. An entry wins every game, unless it is among the `losers`."""
    settle()
    played = open_gradings()
    for name, tournament in played.items():
        while lease := take(tournament):
            assert save(lease, winner=int(name in losers))
    settle()
    return list(played)


def marks(name="P1", caller=ORGANISER):
    return {each.name: each for each in show_assignment_marks(caller, name).marks}


def refusal(work, *args, **options):
    with pytest.raises(ArenaError) as raised:
        work(*args, **options)
    return raised.value.message.code


def place(name, **fields):
    people.change_user(ORGANISER, name, PersonChange(**fields))


def release(name="P1"):
    return actions.release(ORGANISER, name)
