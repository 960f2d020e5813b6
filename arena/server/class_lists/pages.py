"""The organiser sees what was understood of a class list, corrects that, and imports it."""

import binascii
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import get_args

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from arena.api.course import allow_class_list
from arena.service import enrolment
from arena.service.class_columns import KINDS
from arena.service.errors import InvalidError
from arena.shapes.class_lists import Answer, ImportChoices
from arena.web.fields import chosen_file, text
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import before_reading, page_router
from arena.web.visit import Posted, Visit, Visiting
from referee.messages import Message

_PART = 1 << 19  # a form's field may hold 1 MB
router = page_router("/organiser/class-list")


async def _make_room(visit: Visit) -> None:
    await run_in_threadpool(visit.organiser)
    allow_class_list(visit.request, copies=2)  # for base64, and the answers


@router.post("")
@before_reading(_make_room)
def import_class_list(visit: Visiting, form: Posted) -> Response:
    """The file travels in the preview's form, so that nothing of it is stored until it is right."""
    caller, content, choices = visit.organiser(), _content(form), _choices(form)
    found = enrolment.preview_class(caller, content, choices)
    if text(form, "action") == "import" and not (_columns_changed(form) or found.refusal):
        done = enrolment.import_class(caller, content, choices)
        if not done.people:
            return go_to("/organiser/people", done.summary)
        return go_to("/organiser/class-list", done.summary, people=done.people)
    packed = urlsafe_b64encode(content).decode()
    parts = [packed[start : start + _PART] for start in range(0, len(packed), _PART)]
    tried = text(form, "action") == "import"
    return page(visit, "class_list.html", found=found, choices=choices, content=parts, tried=tried)


def _content(form: FormData) -> bytes:
    if "content" not in form:
        return chosen_file(form).file.read()
    try:
        return urlsafe_b64decode("".join(map(str, form.getlist("content"))))
    except (binascii.Error, ValueError):
        raise InvalidError(Message("list_unreadable")) from None


def _columns_changed(form: FormData) -> bool:
    """Then the rows that the page showed are not those that would be imported."""
    return form.getlist("kind") != form.getlist("was.kind")


def _choices(form: FormData) -> ImportChoices:
    choices = ImportChoices()
    if _columns_changed(form) or text(form, "columns_chosen"):
        chosen = zip(form.getlist("kind"), form.getlist("title"), strict=False)
        choices.column = [f"{kind}=" for kind in KINDS]
        choices.column += [f"{kind}={title}" for kind, title in chosen if kind]
    for answered in form.getlist("answer"):
        answer, _, row = str(answered).partition(" ")
        if answer in get_args(Answer):
            getattr(choices, answer).append(row)
    return choices
