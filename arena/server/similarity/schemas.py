"""Pairs of bots that are alike, and what they share."""

from typing import Literal

from arena.schema import Schema
from referee.messages import Message, sentences

WorkKind = Literal["bot", "sample", "folder"]


class Pair(Schema):
    a: str
    """A bot."""
    b: str
    """A bot, a sample, or a folder that was sent with the request."""
    b_is: WorkKind
    a_authors: list[str]
    b_authors: list[str]
    code: float | None
    """The share of the smaller one's own code that the other has. Null if it has too little."""
    play: float | None
    """Their agreement in fixed positions, weighed by how few others make each move. Null if one
    was not asked, or plays as a starter does."""
    same_data: list[str]
    """The data files of `a` that `b` has too."""
    flagged: bool
    """Worth a look. It says that they are alike, and not why."""


class Similar(Schema):
    bots: int
    """How many were compared."""
    waiting: int
    """How many have still to answer the positions. Ask again for their `play`."""
    unanswered: list[str]
    """Those that could not be run, and so are compared by their files alone."""
    pairs: list[Pair]
    """Every flagged pair, and then the next 50. In each part, the most alike come first."""

    def remark(self) -> Message | None:
        """Whose play is missing."""
        told = [still_comparing(self.waiting)] if self.waiting else []
        if self.unanswered:
            told.append(
                Message(
                    "play_not_compared",
                    "These could not be run, so only their files were compared: {bots}.",
                    bots=self.unanswered,
                )
            )
        return sentences(*told) if told else None


def still_comparing(count: int) -> Message:
    return Message(
        "play_still_compared",
        "The play of 1 bot is not compared yet: it waits for a worker. Look again later.",
        "The play of {count:,} bots is not compared yet: they wait for a worker. Look again later.",
        count=count,
    )


class SharedFile(Schema):
    name: str
    text: str
    passages: list[tuple[int, int]]
    """The first and last line of each passage that the other has too."""

    def lines(self) -> list[tuple[str, bool]]:
        """Each, and whether it is in a passage."""
        shared = {line for first, last in self.passages for line in range(first, last + 1)}
        return [(line, at in shared) for at, line in enumerate(self.text.rstrip().split("\n"), 1)]


class RareMove(Schema):
    hand: str
    table: str
    move: str
    others: int
    """How many other bots and samples make it."""
    asked: int
    """How many others answered."""


class Evidence(Pair):
    a_files: list[SharedFile]
    b_files: list[SharedFile]
    agreed: int
    """Positions in which they make the same move, of those that both `answered`."""
    answered: int
    rare_moves: list[RareMove]
    """The 20 rarest that both make."""
