"""Long lists, a page at a time."""

from typing import Annotated

from fastapi import Query

from arena.service.errors import NotFoundError
from arena.shapes.paging import MAX_LIMIT, Item, Page, Window
from referee.messages import Message

PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**9)]
EVERYTHING = Window(MAX_LIMIT + 1)
_PAGE_SIZE = 50


def window(number: int) -> Window:
    """The part of a list that is on this page. Pages count from 1."""
    return Window(_PAGE_SIZE, (number - 1) * _PAGE_SIZE)


def existing(listed: Page[Item]) -> Page[Item]:
    """The same page, unless it is past the end of its list."""
    if listed.offset and not listed.items:
        last = max(listed.total - 1, 0) // listed.limit + 1
        raise NotFoundError(Message("past_the_last_page", last=last))
    return listed
