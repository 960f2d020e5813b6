"""What every format does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.ratings.evidence import Match
from arena.server.tournaments.schemas import Decider
from referee.messages import Message
from referee.plan.seating import Table


class Field(NamedTuple):
    """The entrants, as a format knows them: by their positions, which are their seeds, from 0."""

    size: int
    sides: int
    games: int
    """For each table."""
    gauntlet: tuple[int, ...] = ()


class Stage(NamedTuple):
    """Tables that can all play at once."""

    tables: list[Table]
    games: int
    """For each table."""
    every_table: bool = True
    """False if these are a balanced subset of the tables that there could be."""
    shares: Sequence[int] = ()
    """If the tables do not all play alike, how many times each plays `games`."""


class StageResult(NamedTuple):
    """A stage that has been planned."""

    tables: Sequence[Table]
    matches: Sequence[Match]
    """The table and the summary of each that has finished."""
    whole: bool = True
    ended: float = 0
    """Seconds from the tournament's first result to the last of this stage."""


Results = Sequence[StageResult]


@dataclass
class Tie:
    """Two entrants' games against each other, or one entrant's bye. Lists follow `entrants`."""

    entrants: Table
    seeds: list[int]
    """In a play-off, their places before it, from 0. Else their positions."""
    wins: list[int]
    points: list[int]
    blocks: list[int]
    """Those in which it won more games than its rival."""
    winner: int | None = None
    decided_by: Decider | None = None
    stages: list[int] = field(default_factory=list)
    """The stages that hold its games: its own, and one for each further block."""


class Draw(NamedTuple):
    """The ties that people know by one name, such as the semi-finals."""

    name: Message
    ties: list[Tie]
    knockout: bool


class Placings(NamedTuple):
    """How a tournament stands, by its format."""

    draws: list[Draw]
    places: list[int]
    """By position. Those who cannot be told apart, or not yet, share a place."""


class Format(ABC):
    placed_by_ratings = False
    """Whether `placings` only seed a play-off, so that without one equal ratings share a place."""

    @abstractmethod
    def next_stage(self, field: Field, results: Results) -> Stage | None:
        """What to play after these stages, or None if the tournament is over."""

    def needs_pairing(self, field: Field, results: Results) -> bool:
        """Whether `next_stage` must search for its tables, which is too slow for a transaction."""
        return False

    def check(self, field: Field) -> None:  # noqa: B027 (most formats suit any field)
        """Raise `UsageError` if this format cannot work for this field."""

    def placings(self, field: Field, results: Results) -> Placings | None:
        """None where the places are simply the ranks of the ratings."""
        return None

    def expected_games(self, field: Field) -> int:
        """How many games the whole should take."""
        stage = self.next_stage(field, [])
        return stage.games * len(stage.tables) if stage else 0
