"""Routes for bots and submissions."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from arena.api.auth import SignedIn
from arena.api.errors import refusals
from arena.api.parameters import Id, Paged
from arena.api.people import Named
from arena.api.uploads import admit_upload, receive_upload
from arena.machine.environment import Environment
from arena.service import bots, people, submissions
from arena.shapes.bots import Bot, BotWithVersions, Logs, RemoteBot, Submission
from arena.shapes.paging import Page

router = APIRouter(tags=["Bots"])
_OWNERS = refusals(401, 403, 404)
_BYTES = {"schema": {"type": "string", "format": "binary"}}


@router.get("/bots")
def list_bots(window: Paged) -> Page[Bot]:
    return bots.list_bots(window)


@router.get("/bots/{name}", responses=refusals(404))
def show_bot(name: str) -> BotWithVersions:
    return bots.show_bot(name)


@router.post("/bots/{name}/retire", responses=_OWNERS)
def retire_bot(caller: SignedIn, name: str) -> Bot:
    return bots.retire(caller, name)


@router.post("/bots/{name}/activate", responses=_OWNERS | refusals(409))
def activate_version(caller: SignedIn, name: str) -> Bot:
    """`name` is `name@version`, or a name alone for the version that was active last."""
    return bots.activate(caller, name)


@router.get("/bots/{name}/logs", responses=_OWNERS)
def read_logs(caller: SignedIn, name: str) -> Logs:
    """`name` may be `name@version`."""
    return bots.read_logs(caller, name)


@router.get(
    "/bots/{name}/versions/{version}/archive",
    response_class=Response,
    responses={**_OWNERS, 200: {"content": {"application/zip": _BYTES}}},
)
def read_archive(caller: SignedIn, name: str, version: Id) -> Response:
    return StreamingResponse(bots.read_code(caller, name, version), media_type="application/zip")


@router.post("/remote-bots", status_code=201, responses=refusals(401, 403, 409))
def register_remote_bot(request: Request, caller: SignedIn, body: Named) -> RemoteBot:
    """Registering a bot again replaces its token."""
    bot = bots.register_remote(caller, body.name)
    if address := Environment().referee_address:
        # A referee that listens everywhere is wherever the caller found this server.
        host = request.url.netloc.removesuffix(f":{request.url.port}")
        bot.referee = address.replace("0.0.0.0", host).replace("[::]", host)
    return bot


@router.post(
    "/submissions",
    status_code=201,
    responses=refusals(401, 403, 409, 413, 429),
    openapi_extra={"requestBody": {"content": {"application/octet-stream": _BYTES}}},
)
async def submit(
    request: Request,
    caller: SignedIn,
    filename: Annotated[str, Query(max_length=300, description="Ends in .py, .zip or .tar.gz.")],
    name: Annotated[str | None, Query(description="Else the manifest's, or the file's.")] = None,
    place: Annotated[bool, Query(description="The organiser may skip the placement.")] = True,
    for_: Annotated[
        str | None, Query(alias="for", description="The organiser hands in for this participant.")
    ] = None,
) -> Submission:
    """The body is the file itself. Poll the submission until its trial has ended.

    A nameless bot.py or bot.zip goes to the caller's only bot, or else takes the caller's name.
    """
    owner = None if for_ is None else await run_in_threadpool(people.represented, caller, for_)
    most = await admit_upload(request, caller)
    return await receive_upload(caller, request.stream(), most, filename, name, place, owner)


@router.get("/submissions/{id}", responses=_OWNERS)
def show_submission(caller: SignedIn, id: Id) -> Submission:
    return submissions.show_submission(caller, id)
