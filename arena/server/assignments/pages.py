"""An assignment as its students see it and as its staff do, and the forms that change it."""

from collections import Counter
from typing import Annotated, Literal, NamedTuple
from urllib.parse import quote

from fastapi import Form, Response
from pydantic import ConfigDict

from arena.server.assignments import actions, allowances, entering
from arena.server.assignments.schemas import (
    MOST_GAMES,
    AssignmentChange,
    NewAssignment,
    NewOverride,
)
from arena.server.core.errors import checked
from arena.server.grading import extensions
from arena.server.grading.api import marks_file
from arena.server.grading.assignment_marks import own_cards, own_mark, show_assignment_marks
from arena.server.grading.schemas import AssignmentMarks, NewExtension
from arena.server.people.actions import group_names
from arena.server.tournaments.pages import tournament_form
from arena.server.web.auth import Organiser, SignedIn, Staff
from arena.server.web.forms import Edited, FieldError, Fields, Posted, go_to
from arena.server.web.rendering import page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router
from referee.messages import Message, sentences

router = page_router()

_BINS = 10
_MORE_GAMES = 4  # times as many, which halves each interval
_MAY_BE_EMPTIED = ("opens", "late_until", "pass_mark", "group")


class _NewForm(NewAssignment):
    model_config = ConfigDict(extra="ignore")

    against: list[str] = []


class Bin(NamedTuple):
    start: float
    people: int
    passes: bool


def assignment_url(name: str) -> str:
    return f"/assignments/{quote(name, safe='')}"


def distribution(shown: AssignmentMarks) -> list[Bin]:
    """Of those who have a result or an override. The last bin takes in the highest mark."""
    marks = [m.mark for m in shown.marks if m.mark is not None and (m.games or m.why)]
    width = shown.top_mark / _BINS
    counts = Counter(min(int(round(mark / width, 6)), _BINS - 1) for mark in marks)
    starts = [round(at * width, 2) for at in range(_BINS)]
    return [Bin(start, counts[at], start >= shown.pass_mark) for at, start in enumerate(starts)]


@router.get("/assignments")
def assignments_page(request: Requested, caller: SignedIn) -> Response:
    if not caller.is_staff:
        return page(request, "own_assignments.html", cards=own_cards(caller))
    listed = actions.list_assignments(caller)
    if not caller.is_organiser:
        return page(request, "assignments.html", listed=listed)
    return tournament_form(request, "assignments.html", listed=listed, usual=AssignmentChange())


@router.post("/assignments")
def add_assignment(caller: Organiser, form: Posted[_NewForm]) -> Response:
    added = actions.add(caller, form)
    return go_to(assignment_url(added.name), added.warning)


@router.get("/assignments/{name}")
def assignment_page(request: Requested, caller: SignedIn, name: str) -> Response:
    shown = actions.show(caller, name)
    if not caller.is_staff:
        return page(request, "own_assignment.html", a=shown, mark=own_mark(caller, shown))
    marks = show_assignment_marks(caller, name)
    return page(
        request,
        "assignment.html",
        a=shown,
        shown=marks,
        entry_of={person: entry for entry in shown.entries for person in entry.people},
        bins=distribution(marks),
        more_games=min(_MORE_GAMES * shown.games, MOST_GAMES),
        groups=[each for each in group_names() if caller.serves(each)],
    )


@router.get("/assignments/{name}/marks.{ending}")
def download_marks(
    request: Requested, caller: SignedIn, name: str, ending: Literal["csv", "xlsx"]
) -> Response:
    return marks_file(show_assignment_marks(caller, name), ending, request.language)


@router.get("/assignments/{name}/settings")
def settings_page(request: Requested, caller: Organiser, name: str) -> Response:
    return tournament_form(request, "assignment_settings.html", a=actions.show(caller, name))


@router.post("/assignments/{name}/settings")
def change_assignment(
    caller: Organiser,
    name: str,
    edited: Edited,
    against: Annotated[list[str] | None, Form()] = None,
    has_baselines: Posted[bool] = False,
) -> Response:
    changes: dict[str, object] = {
        key: value or (None if key in _MAY_BE_EMPTIED else "")
        for key, value in edited.items()
        if key in AssignmentChange.model_fields
    }
    changes |= {"against": against or []} if has_baselines else {}
    done = actions.change(caller, name, checked(AssignmentChange, changes))
    saved = Message("assignment_saved", "The assignment is saved.")
    return go_to(assignment_url(done.name), sentences(saved, done.warning))


@router.post("/assignments/{name}/release")
def release_assignment(caller: Organiser, name: str) -> Response:
    done = actions.release(caller, name)
    return go_to(
        assignment_url(done.name),
        Message("now_released", "{name} is released. Students see their marks.", name=done.name),
    )


@router.post("/assignments/{name}/remove")
def remove_assignment(caller: Organiser, name: str) -> Response:
    done = actions.remove(caller, name, with_entries=True)  # the button has asked
    return go_to(
        "/assignments", Message("assignment_removed", "{name} is removed.", name=done.name)
    )


@router.post("/assignments/{name}/extensions")
def extend_assignment(caller: Staff, name: str, fields: Fields) -> Response:
    """`whom` is `person:NAME` or `group:NAME`."""
    kind, _colon, whom = fields.get("whom", "").partition(":")
    removes = fields.get("action") == "remove"
    if not (removes or fields.get("until")):
        raise FieldError(
            "until",
            Message("extension_needs_a_time", "Choose the day and the time until which it runs."),
        )
    person, group = (None, whom) if kind == "group" else (whom, None)
    until = None if removes else fields["until"]
    wanted = NewExtension(assignment=name, name=person, group=group, until=until)
    done = extensions.extend(caller, wanted)
    return go_to(assignment_url(name), sentences(done.summary(None), done.warning))


@router.post("/assignments/{name}/overrides")
def override_mark(caller: Staff, name: str, fields: Fields) -> Response:
    mark = None if fields.get("action") == "remove" else fields.get("mark", "")
    typed = {"name": fields.get("person", ""), "mark": mark, "why": fields.get("why", "")}
    person = allowances.override(caller, name, checked(NewOverride, typed))
    [now] = (each for each in show_assignment_marks(caller, name).marks if each.name == person)
    return go_to(assignment_url(name), now.summary())


@router.post("/assignments/{name}/entry")
def choose_entry(caller: SignedIn, name: str, version: Posted[str]) -> Response:
    return go_to(assignment_url(name), entering.activate(caller, version, name).entered)
