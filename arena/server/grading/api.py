"""Routes for a tournament's marks, and for extensions."""

from fastapi import APIRouter, Response

from arena.i18n import reader_language, word
from arena.server.grading import extensions
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import Extension, Marks, NewExtension
from arena.server.grading.spreadsheet import marks_csv, marks_xlsx
from arena.server.web.auth import Organiser
from arena.server.web.errors import refusals
from arena.server.web.parameters import Id
from referee.messages import Message

router = APIRouter(tags=["Course"], responses=refusals(403))

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def marks_file(marks: Marks, ending: str, language: str) -> Response:
    """The marks as a download, `csv` or `xlsx`."""
    name = word(Message("marks_sheet", "Marks"), language).lower()
    headers = {"Content-Disposition": f'attachment; filename="{name}-{marks.tournament}.{ending}"'}
    if ending == "csv":
        return Response(marks_csv(marks, language), headers=headers, media_type="text/csv")
    return Response(marks_xlsx(marks, language), headers=headers, media_type=_XLSX)


@router.get("/tournaments/{id}/marks", responses=refusals(404, 409))
def read_marks(caller: Organiser, id: Id) -> Marks:
    return show_marks(caller, id)


@router.get(
    "/tournaments/{id}/marks.csv",
    response_class=Response,
    responses=refusals(404, 409) | {200: {"content": {"text/csv": {}}}},
)
def export_marks_csv(caller: Organiser, id: Id) -> Response:
    return marks_file(show_marks(caller, id), "csv", "en")


@router.get(
    "/tournaments/{id}/marks.xlsx",
    response_class=Response,
    responses=refusals(404, 409) | {200: {"content": {_XLSX: {}}}},
)
def export_marks_xlsx(caller: Organiser, id: Id) -> Response:
    """Its headers are in the language of Accept-Language."""
    return marks_file(show_marks(caller, id), "xlsx", reader_language.get())


@router.post("/extensions", responses=refusals(404, 409))
def extend_deadline(caller: Organiser, body: NewExtension) -> Extension:
    return extensions.extend(caller, body)
