"""The route that imports a class list."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from arena.bots.contents import MB
from arena.server.class_lists import actions, sheets
from arena.server.class_lists.schemas import ImportChoices, Imported, Preview
from arena.server.web.auth import Organiser
from arena.server.web.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.server.web.errors import refusals
from arena.server.web.parameters import FILE_BODY

router = APIRouter(tags=["People"], responses=refusals(403))


def allow_class_list(request: Request, copies: int = 1) -> None:
    """Before the body is read: refuse one that is too large, and make room for any other."""
    room = copies * sheets.MOST_MB * MB + DEFAULT_BODY_BYTES
    if int(request.headers.get("content-length", 0)) > room:
        raise sheets.too_large()
    allow_body(request, room)


@router.post("/class-list", responses=refusals(413), openapi_extra=FILE_BODY)
async def import_class_list(
    request: Request, caller: Organiser, choices: Annotated[ImportChoices, Query()]
) -> Imported | Preview:
    """The body is a .csv or .xlsx file. Importing again adds and updates, and resets no token.

    It is refused while a dry run would show a `problem`, or a row that is `refused` or `asked`.
    """
    allow_class_list(request)
    act = actions.preview_class if choices.dry_run else actions.import_class
    return await run_in_threadpool(act, caller, await request.body(), choices)
