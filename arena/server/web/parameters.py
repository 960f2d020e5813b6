"""Parameters that several routes share, and a list's pages."""

from typing import Annotated

from fastapi import Depends, Path, Query

from arena.server.core.config.schemas import Waiting
from arena.server.core.errors import NotFoundError
from arena.server.core.schemas import DEFAULT_LIMIT, MAX_LIMIT, Item, Page, Window

MAX_ID = 2**53 - 1  # the largest integer that every JSON reader holds exactly
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**9)]
EVERYTHING = Window(MAX_LIMIT + 1)
_PAGE_SIZE = 50
BYTES = {"schema": {"type": "string", "format": "binary"}}
FILE_BODY = {"requestBody": {"content": {"application/octet-stream": BYTES}}}


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = DEFAULT_LIMIT,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> Window:
    return Window(limit, offset)


Paged = Annotated[Window, Depends(_window)]
Id = Annotated[int, Path(ge=1, le=MAX_ID)]
WaitingChoice = Annotated[
    Waiting | None,
    Query(description="Whether a tournament that waits for closing moves with a new `closes_at`."),
]


def window(number: int) -> Window:
    """The part of a list that is on this page. Pages count from 1."""
    return Window(_PAGE_SIZE, (number - 1) * _PAGE_SIZE)


def existing(listed: Page[Item]) -> Page[Item]:
    """The same page, unless it is past the end of its list."""
    if listed.offset and not listed.items:
        last = max(listed.total - 1, 0) // listed.limit + 1
        raise NotFoundError("past_the_last_page", "This list ends on page {last}.", last=last)
    return listed
