"""Freeing room."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from arena.bots.contents import MB
from arena.shapes.shape import Shape
from referee.messages import Message


class Pruning(Shape):
    older_than: Annotated[float, Field(ge=0, le=10_000)] = 14
    """Days."""
    dry_run: bool = False
    """Only count."""


class Pruned(Shape):
    before: datetime
    """Nothing newer was touched."""
    games: int
    logs: int
    archives: int
    """Of rejected versions."""
    bytes: int
    dry_run: bool = False

    @property
    def summary(self) -> Message:
        """In a sentence."""
        what = Message(
            "pruned_things",
            games=self.games,
            logs=self.logs,
            archives=self.archives,
            mb=self.bytes / MB,
        )
        return Message("would_prune", what=what) if self.dry_run else Message("pruned", what=what)
