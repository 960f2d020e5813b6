"""Parameters that several routes share."""

from typing import Annotated

from fastapi import Depends, Path, Query

from arena.shapes.config import Waiting
from arena.shapes.paging import DEFAULT_LIMIT, MAX_LIMIT, Window

MAX_ID = 2**53 - 1  # the largest integer that every JSON reader holds exactly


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
