"""The organiser starts a grading, reads its marks, and gives extensions."""

from typing import Literal

from fastapi import Response

from arena.server.core.errors import InvalidError
from arena.server.grading import extensions
from arena.server.grading.api import marks_file
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import NewExtension
from arena.server.people.pages import PEOPLE_PAGE, person_url
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments.pages import TournamentForm, tournament_form
from arena.server.web.auth import Organiser, Staff
from arena.server.web.forms import FieldError, Fields, Posted, go_to
from arena.server.web.parameters import Id, window
from arena.server.web.rendering import page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router
from referee.messages import Message, sentences

router = page_router()

_MOST_COLUMNS = 4  # the spreadsheet has every rival


@router.get("/organiser/grading")
def grading_page(request: Requested) -> Response:
    listed = tournaments.list_tournaments(window(1)).items
    graded = [t for t in listed if t.format != "adaptive" and (t.games or t.state != "cancelled")]
    return tournament_form(request, "grading.html", graded=graded)


@router.post("/organiser/grading")
def start_grading(
    caller: Organiser, form: Posted[TournamentForm], public: Posted[bool] = False
) -> Response:
    wanted = form.wanted()
    if not wanted.gauntlet:
        raise InvalidError(
            "grading_needs_baseline",
            "Nothing was started: a grading needs a baseline. Tick at least one.",
        )
    wanted.private = not public
    return go_to(f"/tournaments/{tournaments.start(caller, wanted).id}")


@router.get("/organiser/tournaments/{id}/marks")
def marks_page(request: Requested, caller: Staff, id: Id) -> Response:
    shown = show_marks(caller, id, for_page=True)
    rivals = sorted({(each.bot, each.version) for mark in shown.marks for each in mark.against})
    rivals = rivals if 1 < len(shown.baselines) <= _MOST_COLUMNS else []
    # Those who handed in nothing are told in their rows, or they would bury the copies.
    remarked = {
        mark.name
        for mark in shown.marks
        if any(remark.code != "handed_in_nothing" for remark in mark.remarks())
    }
    t = tournaments.show(id, for_page=True)
    return page(request, "marks.html", t=t, shown=shown, rivals=rivals, remarked=remarked)


@router.get("/organiser/tournaments/{id}/marks.{ending}")
def download_marks(
    request: Requested, caller: Staff, id: Id, ending: Literal["csv", "xlsx"]
) -> Response:
    return marks_file(show_marks(caller, id), ending, request.language)


@router.post("/organiser/extensions")
def extend_deadline(caller: Staff, fields: Fields) -> Response:
    """A page with several of these forms numbers their times, as `until.2`."""
    field = next((each for each in fields if each.startswith("until")), "until")
    name, removes = fields.get("person"), fields.get("action") == "remove"
    if not (removes or fields.get(field)):
        raise FieldError(
            field,
            Message("extension_needs_a_time", "Choose the day and the time until which it runs."),
        )
    group, until = fields.get("extended_group"), None if removes else fields[field]
    done = extensions.extend(caller, NewExtension(name=name, group=group, until=until))
    return go_to(
        person_url(name) if name else PEOPLE_PAGE, sentences(done.summary(None), done.warning)
    )
