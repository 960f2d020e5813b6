"""The arena's health, and what pruning and erasure did."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from arena.bots.contents import MB
from arena.schema import Schema, Worded
from referee.messages import Message


class Health(Schema):
    """If the database takes no new connection, the route answers 503."""

    release: str
    redis: bool
    workers: int
    referees: int
    sandbox: bool
    """Whether every worker has one."""
    disk_full: bool = False
    """Whether some part has no room, so that matches wait or uploads are refused."""
    disk_of: str | None = None
    """That part: postgres, worker, referee or web."""
    problem: Worded | None = None


class Pruning(Schema):
    older_than: Annotated[float, Field(ge=0, le=10_000)] = 14
    """Days."""
    dry_run: bool = False
    """Only count."""


class Pruned(Schema):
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
            "{mb:,.1f} MB (games: {games:,}; logs: {logs:,}; rejected archives: {archives:,})",
            games=self.games,
            logs=self.logs,
            archives=self.archives,
            mb=self.bytes / MB,
        )
        return (
            Message("would_prune", "Pruning would free {what}. Nothing was changed.", what=what)
            if self.dry_run
            else Message(
                "pruned",
                "Freed {what}. Workers now clear their copies of bots that are out of play.",
                what=what,
            )
        )


class Title(Schema):
    """A tournament's name."""

    id: int
    name: str


class Erased(Schema):
    name: str
    placeholder: str
    """The name under which their games stay."""
    bots: list[str]
    """The bots' names that are free again."""
    titles: list[Title]
    """Tournaments whose names may name them. These stay until the organiser renames them."""
    warning: Worded | None = None
