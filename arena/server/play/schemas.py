"""Unrated play: a person's game against a bot, and a participant's challenge."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from arena.replay.schemas import ShownFrame
from arena.schema import Schema, Worded
from arena.words.numbers import Ungrouped
from referee.rules import Rules
from referee.rules.options import HIGHEST_TARGET

MOST_GAMES = 1000


class NewFriendly(Schema):
    """What is left out is as in the arena's config."""

    model_config = ConfigDict(extra="forbid")

    bot: Annotated[str, Field(max_length=200)]
    """An active hosted bot, or else a sample. It has every seat but the person's."""
    players: Annotated[int, Field(ge=2, le=4)] | None = None
    teams: bool | None = None
    target: Annotated[int, Field(ge=1, le=HIGHEST_TARGET)] | None = None


class ListedFriendly(Schema):
    id: str
    """Whoever knows it can play the game."""
    bot: str
    rules: Rules
    over: bool


class Friendlies(Schema):
    bots: list[str]
    """The active hosted bots."""
    samples: list[str]
    games: list[ListedFriendly]
    """The caller's own, latest first."""


class Friendly(Schema):
    """All that the person, who has seat 0, may know."""

    id: str
    bot: str
    rules: Rules
    commitment: str
    state: Literal["your_turn", "waiting", "over"]
    waiting_for: Worded | None
    """Why the bot cannot answer just now, if it cannot."""
    plays: int
    """How many the person has made."""
    legal_moves: list[str]
    position: ShownFrame
    frames: list[ShownFrame]
    """All that has happened, less the first `since` frames."""


class ChosenMove(Schema):
    move: Annotated[str, Field(max_length=200)]
    """As in 5o:3e+7c, or 3c for a discard."""
    plays: int | None = None
    """The game's `plays` when the move was chosen. If it has moved on, the move is refused."""


class NewChallenge(Schema):
    model_config = ConfigDict(extra="forbid")

    mine: str
    """The caller's own bot, as `name` or `name@version`."""
    rival: str
    """Any active bot, a sample, or another version of a bot of the caller's."""
    games: Annotated[int, Field(ge=1, le=MOST_GAMES), Ungrouped] = 100
    """Rounded up so that seating is even. They are played by the arena's own rules and clock."""
