"""Routes for running a course: class lists, extensions, erasure, pruning and the config's file."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from arena.api.auth import Organiser, SignedIn
from arena.api.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.api.errors import refusals
from arena.api.parameters import Id, WaitingChoice
from arena.api.people import Named
from arena.bots.contents import MB
from arena.service import (
    bots,
    config_file,
    enrolment,
    erasure,
    extensions,
    people,
    sheets,
    storage,
    titles,
)
from arena.shapes.bots import Bot
from arena.shapes.class_lists import ImportChoices, Imported, Preview
from arena.shapes.config import ShownConfig
from arena.shapes.people import Erased, Extension, NewExtension, Person, PersonChange, Title
from arena.shapes.storage import Pruned, Pruning

router = APIRouter(tags=["Course"], responses=refusals(401, 403))
_FILE = {"schema": {"type": "string", "format": "binary"}}
_FILE_BODY = {"requestBody": {"content": {"application/octet-stream": _FILE}}}


def allow_class_list(request: Request, copies: int = 1) -> None:
    """Before the body is read: refuse one that is too large, and make room for any other."""
    room = copies * sheets.MOST_MB * MB + DEFAULT_BODY_BYTES
    if int(request.headers.get("content-length", 0)) > room:
        raise sheets.too_large()
    allow_body(request, room)


@router.post("/class-list", responses=refusals(413), openapi_extra=_FILE_BODY)
async def import_class_list(
    request: Request, caller: Organiser, choices: Annotated[ImportChoices, Query()]
) -> Imported | Preview:
    """The body is a .csv or .xlsx file. Importing again adds and updates, and resets no token.

    It is refused while a dry run would show a `problem`, or a row that is `refused` or `asked`.
    """
    allow_class_list(request)
    act = enrolment.preview_class if choices.dry_run else enrolment.import_class
    return await run_in_threadpool(act, caller, await request.body(), choices)


@router.patch("/users/{name}", responses=refusals(404, 409))
def change_user(caller: Organiser, name: str, body: PersonChange) -> Person:
    return people.change_user(caller, name, body)


@router.delete("/users/{name}", responses=refusals(404, 409))
def erase_user(caller: Organiser, name: str) -> Erased:
    """Their name, id, code and logs go for good. Their games stay, under placeholders."""
    return erasure.erase_user(caller, name)


@router.post("/extensions", responses=refusals(404, 409))
def extend_deadline(caller: Organiser, body: NewExtension) -> Extension:
    return extensions.extend(caller, body)


@router.post("/bots/{name}/rename", responses=refusals(404, 409))
def rename_bot(caller: SignedIn, name: str, body: Named) -> Bot:
    return bots.rename(caller, name, body.name)


@router.post("/tournaments/{id}/rename", responses=refusals(404, 409))
def rename_tournament(caller: Organiser, id: Id, body: Named) -> Title:
    return titles.rename(caller, id, body.name)


@router.post("/prune")
def prune(caller: Organiser, body: Pruning) -> Pruned:
    return storage.prune(caller, body)


@router.get(
    "/config.toml",
    response_class=Response,
    responses={200: {"content": {"application/toml": _FILE}}},
)
def export_config() -> Response:
    headers = {"Content-Disposition": 'attachment; filename="config.toml"'}
    return Response(config_file.export_config(), headers=headers, media_type="application/toml")


@router.post("/config.toml", responses=refusals(409), openapi_extra=_FILE_BODY)
async def import_config(
    request: Request, caller: Organiser, waiting: WaitingChoice = None
) -> ShownConfig:
    """The body is the file. Settings that it leaves out stay as they are."""
    return await run_in_threadpool(config_file.import_config, caller, await request.body(), waiting)
