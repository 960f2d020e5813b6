"""Staff send a gradebook, see who is left out of it, and download it filled in."""

from pathlib import PurePath

from fastapi import Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from arena.i18n import _
from arena.server.assignments.queries import assignments
from arena.server.core.database import transaction
from arena.server.gradebooks import actions
from arena.server.gradebooks.api import allow_gradebook
from arena.server.web.auth import Staff
from arena.server.web.forms import Posted, chosen
from arena.server.web.rendering import page
from arena.server.web.request import PageRequest, Requested
from arena.server.web.sending import before_reading, page_router

router = page_router()


async def _make_room(request: PageRequest) -> None:
    (await run_in_threadpool(request.signed_in)).require_staff()
    allow_gradebook(request.http)


@router.get("/assignments/{name}/gradebook")
def gradebook_page(request: Requested, caller: Staff, name: str) -> Response:
    with transaction() as connection:
        name = assignments.find(connection, name).name
    return page(request, "gradebook.html", name=name, column=name, done=None)


@router.post("/assignments/{name}/gradebook")
@before_reading(_make_room)
def fill_gradebook(
    request: Requested,
    caller: Staff,
    name: str,
    column: Posted[str],
    file: UploadFile | None = None,
) -> Response:
    """The new file travels in the page's link, so that other items' marks are never stored."""
    done = actions.fill_gradebook(caller, name, chosen(file).file.read(), column)
    sent = PurePath(chosen(file).filename or "")
    filename = _("{name}-filled", name=sent.stem) + sent.suffix
    return page(request, "gradebook.html", name=name, column=column, done=done, filename=filename)
