"""Staff fill a gradebook with an assignment's marks. Nothing of the file is stored."""

from arena.server.assignments import actions as assignments
from arena.server.gradebooks.filling import fill
from arena.server.gradebooks.schemas import Gradebook
from arena.server.grading.assignment_marks import show_assignment_marks
from arena.server.people.schemas import Caller


def fill_gradebook(caller: Caller, assignment: str, content: bytes, column: str) -> Gradebook:
    caller.require_staff()
    shown = show_assignment_marks(caller, assignment)
    # The 0 of somebody who has nothing yet, but still has time, is no mark to publish.
    entries = assignments.show(caller, assignment).entries
    have_time = {name for each in entries if each.can_hand_in for name in each.people}
    for mark in shown.marks:
        if mark.name in have_time and not mark.bot and mark.override is None:
            mark.mark = None
    return fill(content, column, shown.marks, shown.top_mark)
