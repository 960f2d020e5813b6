"""The organiser reads a tournament's marks."""

from typing import Literal

from fastapi import Response

from arena.api.marks import marks_file
from arena.api.parameters import Id
from arena.service import tournaments
from arena.service.marks import show_marks
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Visiting

router = page_router("/organiser")
_MOST_COLUMNS = 4  # the spreadsheet has every rival


@router.get("/tournaments/{id}/marks")
def marks_page(visit: Visiting, id: Id) -> Response:
    shown = show_marks(visit.organiser(), id)
    rivals = sorted({(each.bot, each.version) for mark in shown.marks for each in mark.against})
    rivals = rivals if 1 < len(shown.baselines) <= _MOST_COLUMNS else []
    # Those who handed in nothing are told in their rows, or they would bury the copies.
    remarked = {
        mark.name
        for mark in shown.marks
        if any(remark.code != "handed_in_nothing" for remark in mark.remarks())
    }
    t = tournaments.show(id)
    return page(visit, "marks.html", t=t, shown=shown, rivals=rivals, remarked=remarked)


@router.get("/tournaments/{id}/marks.{ending}")
def download_marks(visit: Visiting, id: Id, ending: Literal["csv", "xlsx"]) -> Response:
    return marks_file(show_marks(visit.organiser(), id), ending, visit.language)
