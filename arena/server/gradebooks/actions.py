"""Staff fill a gradebook with an assignment's marks. Nothing of the file is stored."""

from arena.server.gradebooks.filling import fill
from arena.server.gradebooks.schemas import Gradebook
from arena.server.grading.assignment_marks import show_assignment_marks
from arena.server.people.schemas import Caller


def fill_gradebook(caller: Caller, assignment: str, content: bytes, column: str) -> Gradebook:
    caller.require_staff()
    shown = show_assignment_marks(caller, assignment)
    return fill(content, column, shown.marks, shown.top_mark)
