"""Routes for marks, and for extensions."""

import re
import unicodedata

from fastapi import APIRouter, Response

from arena.i18n import reader_language, word
from arena.server.assignments import allowances
from arena.server.assignments.schemas import NewOverride
from arena.server.grading import extensions
from arena.server.grading.assignment_marks import show_assignment_marks
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import (
    AssignmentMark,
    AssignmentMarks,
    Extension,
    Marks,
    NewExtension,
)
from arena.server.grading.spreadsheet import marks_csv, marks_xlsx
from arena.server.web.auth import SignedIn, Staff
from arena.server.web.errors import refusals
from arena.server.web.parameters import Id
from referee.messages import Message

router = APIRouter(tags=["Course"], responses=refusals(403))

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def marks_file(marks: Marks | AssignmentMarks, ending: str, language: str) -> Response:
    """The marks as a download, `csv` or `xlsx`."""
    name = word(Message("marks_sheet", "Marks"), language).lower()
    of = marks.tournament if isinstance(marks, Marks) else _plain(marks.assignment)
    headers = {"Content-Disposition": f'attachment; filename="{name}-{of}.{ending}"'}
    if ending == "csv":
        return Response(marks_csv(marks, language), headers=headers, media_type="text/csv")
    return Response(marks_xlsx(marks, language), headers=headers, media_type=_XLSX)


def _plain(name: str) -> str:
    """What any browser and file system takes."""
    letters = unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"\w+", letters))


@router.get("/assignments/{name}/marks", responses=refusals(404))
def read_assignment_marks(caller: SignedIn, name: str) -> AssignmentMarks:
    """A participant gets their own row, after the release."""
    return show_assignment_marks(caller, name)


@router.get(
    "/assignments/{name}/marks.csv",
    response_class=Response,
    responses=refusals(404) | {200: {"content": {"text/csv": {}}}},
)
def export_assignment_marks_csv(caller: SignedIn, name: str) -> Response:
    return marks_file(show_assignment_marks(caller, name), "csv", "en")


@router.get(
    "/assignments/{name}/marks.xlsx",
    response_class=Response,
    responses=refusals(404) | {200: {"content": {_XLSX: {}}}},
)
def export_assignment_marks_xlsx(caller: SignedIn, name: str) -> Response:
    """Its headers are in the language of Accept-Language."""
    return marks_file(show_assignment_marks(caller, name), "xlsx", reader_language.get())


@router.post("/assignments/{name}/overrides", responses=refusals(404, 409))
def override_mark(caller: Staff, name: str, body: NewOverride) -> AssignmentMark:
    person = allowances.override(caller, name, body)
    return next(each for each in show_assignment_marks(caller, name).marks if each.name == person)


@router.get("/tournaments/{id}/marks", responses=refusals(404, 409))
def read_marks(caller: Staff, id: Id) -> Marks:
    return show_marks(caller, id)


@router.get(
    "/tournaments/{id}/marks.csv",
    response_class=Response,
    responses=refusals(404, 409) | {200: {"content": {"text/csv": {}}}},
)
def export_marks_csv(caller: Staff, id: Id) -> Response:
    return marks_file(show_marks(caller, id), "csv", "en")


@router.get(
    "/tournaments/{id}/marks.xlsx",
    response_class=Response,
    responses=refusals(404, 409) | {200: {"content": {_XLSX: {}}}},
)
def export_marks_xlsx(caller: Staff, id: Id) -> Response:
    """Its headers are in the language of Accept-Language."""
    return marks_file(show_marks(caller, id), "xlsx", reader_language.get())


@router.post("/extensions", responses=refusals(404, 409))
def extend_deadline(caller: Staff, body: NewExtension) -> Extension:
    return extensions.extend(caller, body)
