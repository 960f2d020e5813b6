"""Receives a bot's file, for the API and the site alike."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from arena.api.arrival import current_upload
from arena.api.envelope import DEFAULT_BODY_BYTES, allow_body
from arena.bots.contents import MB, too_large_packed
from arena.service import submissions
from arena.service.errors import TooLargeError
from arena.shapes.bots import Submission
from arena.shapes.people import Caller

_unpacking = asyncio.Semaphore(2)  # each may take its limit of disk
# One person's uploads are taken in the order of their arrival, and never fill both places.
_turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)


async def admit_upload(request: Request, caller: Caller) -> int:
    """Before the route reads it: apply the limits. Returns the most bytes that it may have."""
    most = await run_in_threadpool(
        submissions.begin_upload, caller, current_upload.get().arrived_at
    )
    room = most + DEFAULT_BODY_BYTES  # for a form's other fields
    if int(request.headers.get("content-length", 0)) > room:
        raise _too_large(most)
    allow_body(request, room)
    return most


async def receive_upload(
    caller: Caller,
    chunks: AsyncIterator[bytes],
    most: int,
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
                if saved.tell() > most:
                    raise _too_large(most)
        label = filename.replace("\\", "/").rpartition("/")[2]
        arrived_at = current_upload.get().arrived_at
        assert arrived_at, "the whole body has been read"
        await run_in_threadpool(submissions.check_in_time, caller, arrived_at)
        async with _turns[caller.id], _unpacking:
            sent = file, label, name, place
            return await run_in_threadpool(submissions.submit, owner or caller, arrived_at, *sent)


def _too_large(most: int) -> TooLargeError:
    return TooLargeError(too_large_packed(most // MB).message)
