"""Routes for submissions. The site receives a bot's file by the same functions."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool

from arena.bots.contents import MB, too_large_packed
from arena.server.assignments.api import ToAssignment
from arena.server.bots.api import OWNERS
from arena.server.core.errors import TooLargeError
from arena.server.people import actions as people
from arena.server.people.schemas import Caller
from arena.server.submissions import actions
from arena.server.submissions.actions import Admitted
from arena.server.submissions.schemas import Submission
from arena.server.web.auth import SignedIn
from arena.server.web.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.server.web.errors import refusals
from arena.server.web.intake import current_upload
from arena.server.web.parameters import BYTES, Id

router = APIRouter(tags=["Bots"])

_unpacking = asyncio.Semaphore(2)  # each may take its limit of disk
# One person's uploads are taken in the order of their arrival, and never fill both places.
_turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)


@router.post(
    "/submissions",
    status_code=201,
    responses=refusals(401, 403, 404, 409, 413, 429),
    openapi_extra={"requestBody": {"content": {"application/octet-stream": BYTES}}},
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
    to: ToAssignment = None,
) -> Submission:
    """The body is the file itself. Poll the submission until its trial has ended.

    A nameless bot.py or bot.zip goes to the caller's only bot, or else takes the caller's name.
    """
    owner = None if for_ is None else await run_in_threadpool(people.represented, caller, for_)
    admitted = await admit_upload(request, caller, owner, to)
    return await receive_upload(caller, request.stream(), admitted, filename, name, place, owner)


@router.get("/submissions/{id}", responses=OWNERS)
def show_submission(caller: SignedIn, id: Id) -> Submission:
    return actions.show_submission(caller, id)


async def admit_upload(
    request: Request, caller: Caller, owner: Caller | None = None, to: str | None = None
) -> Admitted:
    """Before the route reads it: apply the limits, and settle what it is for."""
    arrived_at = current_upload.get().arrived_at
    admitted = await run_in_threadpool(actions.begin_upload, caller, arrived_at, owner, to)
    room = admitted.most_bytes + DEFAULT_BODY_BYTES  # for a form's other fields
    if int(request.headers.get("content-length", 0)) > room:
        raise _too_large(admitted.most_bytes)
    allow_body(request, room)
    return admitted


async def receive_upload(
    caller: Caller,
    chunks: AsyncIterator[bytes],
    admitted: Admitted,
    filename: str,
    name: str | None,
    place: bool = True,
    owner: Caller | None = None,
) -> Submission:
    """The bot is the `owner`'s, if the caller hands in for them. The deadline is the caller's."""
    with tempfile.TemporaryDirectory(prefix="escoba-upload-") as folder:
        file = Path(folder, "upload")
        with file.open("wb") as saved:
            async for chunk in chunks:
                saved.write(chunk)
                if saved.tell() > admitted.most_bytes:
                    raise _too_large(admitted.most_bytes)
        label = filename.replace("\\", "/").rpartition("/")[2]
        arrived_at = current_upload.get().arrived_at
        assert arrived_at, "the whole body has been read"
        if not admitted.target:  # an assignment has dates of its own
            await run_in_threadpool(actions.check_in_time, caller, arrived_at)
        async with _turns[caller.id], _unpacking:
            sent = file, label, name, place, admitted.target
            return await run_in_threadpool(actions.submit, owner or caller, arrived_at, *sent)


def _too_large(most: int) -> TooLargeError:
    return TooLargeError(too_large_packed(most // MB).message)
