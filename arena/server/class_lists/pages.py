"""The organiser sees what was understood of a class list, corrects that, and imports it."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import get_args

from fastapi import Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from arena.schema import Schema
from arena.server.class_lists import actions
from arena.server.class_lists.api import allow_class_list
from arena.server.class_lists.columns import KINDS
from arena.server.class_lists.schemas import Answer, ImportChoices
from arena.server.class_lists.sheets import UNREADABLE
from arena.server.core.errors import InvalidError
from arena.server.web.auth import Organiser
from arena.server.web.forms import Posted, chosen, go_to
from arena.server.web.rendering import page
from arena.server.web.request import PageRequest, Requested
from arena.server.web.sending import before_reading, page_router

router = page_router()

_PART = 1 << 19  # a form's field may hold 1 MB


class _Preview(Schema):
    """The fields of class_list.html. The first form has only the `file`."""

    file: UploadFile | None = None
    content: list[str] = []
    action: str = ""
    title: list[str] = []
    kind: list[str] = []
    shown_kind: list[str] = []
    """If `kind` differs, the rows that the page showed are not those that would be imported."""
    columns_chosen: bool = False
    answer: list[str] = []

    def read(self) -> bytes:
        if not self.content:
            return chosen(self.file).file.read()
        try:
            return urlsafe_b64decode("".join(self.content))
        except ValueError:
            raise InvalidError(UNREADABLE) from None

    def choices(self) -> ImportChoices:
        choices = ImportChoices()
        if self.kind != self.shown_kind or self.columns_chosen:
            columns = zip(self.kind, self.title, strict=False)
            choices.column = [f"{kind}=" for kind in KINDS]
            choices.column += [f"{kind}={title}" for kind, title in columns if kind]
        for answer, _, row in (each.partition(" ") for each in self.answer):
            if answer in get_args(Answer):
                getattr(choices, answer).append(row)
        return choices


async def _make_room(request: PageRequest) -> None:
    await run_in_threadpool(request.organiser)
    allow_class_list(request.http, copies=2)  # for base64, and the answers


@router.post("/organiser/class-list")
@before_reading(_make_room)
def import_class_list(request: Requested, caller: Organiser, form: Posted[_Preview]) -> Response:
    """The file travels in the preview's form, so that nothing of it is stored until it is right."""
    content, choices, tried = form.read(), form.choices(), form.action == "import"
    found = actions.preview_class(caller, content, choices)
    if tried and form.kind == form.shown_kind and not found.refusal:
        done = actions.import_class(caller, content, choices)
        if not done.people:
            return go_to("/organiser/people", done.summary)
        return go_to("/organiser/class-list", done.summary, people=done.people)
    packed = urlsafe_b64encode(content).decode()
    parts = [packed[start : start + _PART] for start in range(0, len(packed), _PART)]
    return page(
        request, "class_list.html", found=found, choices=choices, content=parts, tried=tried
    )
