"""What the projector shows, a screen at a time. No scene holds a result before its turn."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from arena.server.tournaments.schemas import Bracket, ShownStage, ShownTie, bracket_of
from referee.messages import Message

_MOST_WITH_GAMES = 2


class Line(NamedTuple):
    """A bot in a list of them."""

    bot: str | None
    """None while it is kept for the podium."""
    place: int | None = None
    score: float | None = None
    ties_won: int | None = None
    climbed: int = 0
    """Lines, since the standings before."""
    owner: str | None = None
    elo: int | None = None


@dataclass(frozen=True)
class Scene:
    kind: ClassVar[str]
    """The name of its template."""
    title: Message
    seconds: float
    """How long it stays."""


@dataclass(frozen=True)
class Standings(Scene):
    kind = "standings"
    lines: list[Line]
    going_on: int = 0
    """How many of them have reached the play-off."""


@dataclass(frozen=True)
class Ties(Scene):
    """A stage that is too large for a bracket, or a Swiss's."""

    kind = "ties"
    stage: ShownStage
    marked: ShownTie | None


@dataclass(frozen=True)
class LastStages(Scene):
    kind = "bracket"
    bracket: Bracket
    marked: ShownTie | None


@dataclass(frozen=True)
class DecidingGame(Scene):
    kind = "game"
    tie: ShownTie


@dataclass(frozen=True)
class Podium(Scene):
    kind = "podium"
    lines: list[Line]
    """The first three, or as many as there are."""
    champion: bool
    """Whether the first is shown, and is the champion."""
    sharing: int
    """How many more have the place of the last of them."""
    doubt: Message | None


_MOST_IN_A_BRACKET = 4
"""Ties of a stage. With more, names could not be read from the back of a room."""


def reveal_ties(stage: ShownStage, with_game: bool = False) -> Iterator[Scene]:
    """From the foot of the list, since a Swiss has its leaders at the head."""
    order = _contested(stage)[::-1]
    yield Ties(stage.name, 5, _hiding(stage, order), None)
    for count, at in enumerate(order, 1):
        if stage.ties[at].winner is None:
            return
        if with_game and count == len(order):
            yield DecidingGame(stage.name, 3, stage.ties[at])
        seconds = 5 if count == len(order) else 1.6
        yield Ties(stage.name, seconds, _hiding(stage, order[count:]), stage.ties[at])


def reveal_knockout(stages: Sequence[ShownStage]) -> Iterator[Scene]:
    """As far as the first tie that is not decided."""
    told: list[ShownStage] = []
    for stage in (each for each in stages if each.knockout):
        if len(stage.ties) > _MOST_IN_A_BRACKET:
            yield from reveal_ties(stage)
        else:
            yield from _reveal_in_bracket(told, stage)
        if not all(tie.winner for tie in stage.ties):
            return
        told.append(stage)


def _reveal_in_bracket(told: Sequence[ShownStage], stage: ShownStage) -> Iterator[Scene]:
    def scene(seconds: float, hidden: Collection[int], marked: int) -> LastStages:
        shown = _hiding(stage, hidden)
        whole = bracket_of([*told, shown])
        assert whole
        # Earlier stages make room, but the semi-finals stay.
        columns = [each for each in whole.columns if len(each.ties) <= max(len(stage.ties), 2)]
        return LastStages(
            stage.name, seconds, Bracket(columns, whole.third_place), shown.ties[marked]
        )

    order, with_games = _contested(stage), len(stage.ties) <= _MOST_WITH_GAMES
    for count, at in enumerate(order):
        if with_games or not count:
            yield scene(4, order[count:], at)
        if stage.ties[at].winner is None:
            return
        if with_games:
            yield DecidingGame(stage.name, 3, stage.ties[at])
        yield scene(4, order[count + 1 :], at)


def _contested(stage: ShownStage) -> list[int]:
    return [at for at, tie in enumerate(stage.ties) if tie.decided_by != "bye"]


def _hiding(stage: ShownStage, hidden: Collection[int]) -> ShownStage:
    ties = [
        ShownTie.unplayed(tie.bots, tie.seeds) if at in hidden else tie
        for at, tie in enumerate(stage.ties)
    ]
    return stage.model_copy(update={"ties": ties})
