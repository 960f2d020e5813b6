"""The arena's health, and what pruning and erasure did."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from arena.bots.contents import MB
from arena.schema import Schema, Worded
from arena.words.numbers import Ungrouped
from referee.messages import Message, sentences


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
    older_than: Annotated[float, Field(ge=0, le=10_000), Ungrouped] = 14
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


class Erasing(Schema):
    """Give one of the two."""

    group: str | None = None
    """Its participants, even those who are in another group too."""
    all: bool = False
    """Everyone but the organiser."""


class Erasure(Schema):
    bots: list[str] = []
    """The bots' names that are free again."""
    passed_on: dict[str, str] = {}
    """The bots that stay with a team, by their present names, each with its new owner."""
    titles: list[Title] = []
    """Tournaments whose names may name them. These stay until the organiser renames them."""
    warning: Worded | None = None

    def _with_bots(self, first: Message) -> Message:
        kept = (
            Message("bot_stays_with", "{bot} stays with {owner}.", bot=bot, owner=owner)
            for bot, owner in self.passed_on.items()
        )
        return sentences(first, *kept)


class Erased(Erasure):
    name: str
    placeholder: str
    """The name under which their games stay."""

    @property
    def summary(self) -> Message:
        return self._with_bots(
            Message(
                "person_erased",
                "They are erased, and their games stay under {placeholder}. Backups made before "
                "now still hold them.",
                placeholder=self.placeholder,
            )
        )


class ErasedMany(Erasure):
    names: list[str]

    @property
    def summary(self) -> Message:
        return self._with_bots(
            Message(
                "people_erased",
                "1 person is erased. Backups made before now still hold them.",
                "{count:,} people are erased. Backups made before now still hold them.",
                count=len(self.names),
            )
        )
