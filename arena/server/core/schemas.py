"""What several features' schemas share: pages of long lists, and a name."""

from typing import Generic, NamedTuple, TypeVar

from pydantic import BaseModel, Field

from arena.schema import Schema

DEFAULT_LIMIT = 100
MAX_LIMIT = 1000

Item = TypeVar("Item")


class Window(NamedTuple):
    """Which part of a list is wanted."""

    limit: int = DEFAULT_LIMIT
    offset: int = 0

    def page(self, items: list[Item], total: int) -> "Page[Item]":
        return Page(items=items, total=total, limit=self.limit, offset=self.offset)

    def cut(self, whole: list[Item]) -> "Page[Item]":
        """The page of a list that is sorted outside the database."""
        return self.page(whole[self.offset : self.offset + self.limit], len(whole))


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="The length of the whole list.")
    limit: int
    offset: int


class Named(Schema):
    name: str
