"""The route that fills a gradebook."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from arena.bots.contents import MB
from arena.server.class_lists.sheets import MOST_MB
from arena.server.gradebooks import actions, files
from arena.server.gradebooks.schemas import Gradebook
from arena.server.web.auth import Staff
from arena.server.web.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.server.web.errors import refusals
from arena.server.web.parameters import FILE_BODY

router = APIRouter(tags=["Course"], responses=refusals(403, 404, 413))


def allow_gradebook(request: Request) -> None:
    """Before the body is read: refuse one that is too large, and make room for any other."""
    room = MOST_MB * MB + DEFAULT_BODY_BYTES
    if int(request.headers.get("content-length", 0)) > room:
        raise files.too_large()
    allow_body(request, room)


@router.post("/assignments/{name}/gradebook", openapi_extra=FILE_BODY)
async def fill_gradebook(
    request: Request,
    caller: Staff,
    name: str,
    column: Annotated[str, Query(description="Its title, or the item's name in that.")],
) -> Gradebook:
    """The body is a .csv or .xlsx file from Moodle, Canvas or Brightspace. Nothing is stored."""
    allow_gradebook(request)
    content = await request.body()
    return await run_in_threadpool(actions.fill_gradebook, caller, name, content, column)
