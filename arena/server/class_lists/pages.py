"""The organiser sees what was understood of a class list, corrects that, and imports it."""

import binascii
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import get_args

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from arena.server.class_lists import actions
from arena.server.class_lists.api import allow_class_list
from arena.server.class_lists.columns import KINDS
from arena.server.class_lists.schemas import Answer, ImportChoices
from arena.server.core.errors import InvalidError
from arena.server.web.forms import chosen_file, go_to, text
from arena.server.web.rendering import page
from arena.server.web.request import PageRequest, Posted, Requested
from arena.server.web.sending import before_reading, page_router

router = page_router()

_PART = 1 << 19  # a form's field may hold 1 MB


async def _make_room(request: PageRequest) -> None:
    await run_in_threadpool(request.organiser)
    allow_class_list(request.http, copies=2)  # for base64, and the answers


@router.post("/organiser/class-list")
@before_reading(_make_room)
def import_class_list(request: Requested, form: Posted) -> Response:
    """The file travels in the preview's form, so that nothing of it is stored until it is right."""
    caller, content, choices = request.organiser(), _content(form), _choices(form)
    found = actions.preview_class(caller, content, choices)
    if text(form, "action") == "import" and not (_columns_changed(form) or found.refusal):
        done = actions.import_class(caller, content, choices)
        if not done.people:
            return go_to("/organiser/people", done.summary)
        return go_to("/organiser/class-list", done.summary, people=done.people)
    packed = urlsafe_b64encode(content).decode()
    parts = [packed[start : start + _PART] for start in range(0, len(packed), _PART)]
    tried = text(form, "action") == "import"
    return page(
        request, "class_list.html", found=found, choices=choices, content=parts, tried=tried
    )


def _content(form: FormData) -> bytes:
    if "content" not in form:
        return chosen_file(form).file.read()
    try:
        return urlsafe_b64decode("".join(map(str, form.getlist("content"))))
    except (binascii.Error, ValueError):
        raise InvalidError(
            "list_unreadable",
            "This is not a .csv or .xlsx file, or it is damaged or has a password. Save the list "
            "as one of those.",
        ) from None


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
