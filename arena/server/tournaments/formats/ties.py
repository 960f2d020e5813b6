"""Formats that are made of ties, or that a play-off can follow. Each is written as plain steps.

The steps are run again over the results whenever they are needed, and break off where those end.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from math import sqrt
from statistics import NormalDist
from typing import TypeVar

from arena.ratings.evidence import Match
from arena.server.tournaments.formats.format import (
    Draw,
    Field,
    Format,
    Placings,
    Results,
    Stage,
    StageResult,
    Tie,
)
from arena.server.tournaments.schemas import Decider
from arena.words.errors import UsageError
from referee.messages import Message
from referee.plan.seating import Table

MOST_FURTHER_BLOCKS = 20
_BLOCK_GAMES = 2
_Found = TypeVar("_Found")


class _ResultsEnd(Exception):
    def __init__(self, wanted: Stage | None) -> None:
        self.wanted = wanted


class SoFar:
    """A tournament so far. A format keeps `places` up to date as it goes."""

    def __init__(self, field: Field, results: Results, pairs: bool = False) -> None:
        self.field = field
        self.needs_pairing = False
        self._pairs = pairs
        self.draws: list[Draw] = []
        self.places = [1] * field.size
        self.results = results
        self._stages_read = 0

    def planned_next(self) -> StageResult | None:
        """The stage that comes next, if that has been planned already."""
        return self.results[self._stages_read] if self._stages_read < len(self.results) else None

    def pair(self, search: Callable[[], _Found]) -> _Found:
        """Who meets whom in a stage that is not planned yet. A run that only reads ends here."""
        if not self._pairs:
            self.needs_pairing = True
            raise _ResultsEnd(None)
        return search()

    def play(self, stage: Stage) -> Sequence[Match]:
        """The matches of the next stage. The run breaks off here unless it is whole."""
        result = self.planned_next()
        if result is None or not result.whole:
            raise _ResultsEnd(None if result else stage)
        self._stages_read += 1
        return result.matches

    def draw(
        self, name: Message, tables: Iterable[Table], seeds: Sequence[int], knockout: bool = True
    ) -> list[Tie]:
        """Make ties for `settle`. A table of one is a bye. `seeds` are the entrants, best first."""
        ties = []
        for table in tables:
            none = [0] * len(table)
            ties.append(Tie(table, [seeds.index(each) for each in table], none, [*none], [*none]))
            if len(table) == 1:
                ties[-1].winner, ties[-1].decided_by = table[0], "bye"
        self.draws.append(Draw(name, ties, knockout))
        return ties

    def settle(self, ties: Sequence[Tie]) -> None:
        """Play until each has a winner."""
        for further in range(1 + MOST_FURTHER_BLOCKS):
            level = {tie.entrants: tie for tie in ties if tie.winner is None}
            if not level:
                return
            self._count(level)
            self.play(Stage(list(level), _BLOCK_GAMES if further else self.field.games))
            for tie in level.values():
                _decide(tie, tie.wins, "blocks" if further else "wins")
                _decide(tie, tie.points, "blocks" if further else "points")
        for tie in ties:
            _decide(tie, [-seed for seed in tie.seeds], "seed")

    def _count(self, ties: dict[Table, Tie]) -> None:
        """Add the next stage's games to their ties, even while only some have been played."""
        result = self.planned_next()
        for tie in ties.values():
            tie.stages.append(self._stages_read)
        for table, summary in result.matches if result else ():
            tie = ties[tuple(table)]
            for side in (0, 1):
                tie.wins[side] += summary["wins"][side]
                tie.points[side] += sum(summary["points"][side])
            for times, games, half_points in summary["blocks"]:
                if half_points != games:
                    tie.blocks[half_points < games] += times


def _decide(tie: Tie, by_side: Sequence[int], decider: Decider) -> None:
    if tie.winner is None and by_side[0] != by_side[1]:
        tie.winner, tie.decided_by = tie.entrants[by_side[1] > by_side[0]], decider


def confidence(tie: Tie) -> float | None:
    """The chance that the winner is the stronger bot, with no opinion before these games.

    Blocks that were split say nothing of who is stronger. For the rest, this is the normal
    approximation to the beta posterior of winning a block, within a point of it from one block on.
    """
    if tie.winner is None or len(tie.entrants) == 1:
        return None
    won = tie.blocks[tie.entrants.index(tie.winner)]
    return NormalDist().cdf((2 * won - sum(tie.blocks)) / sqrt(sum(tie.blocks) + 1))


class ByTies(Format):
    @abstractmethod
    def run(self, so_far: SoFar) -> None:
        """Play the whole tournament through the methods of `so_far`."""

    def check(self, field: Field) -> None:
        if field.sides != 2:
            raise UsageError(
                "ties_need_two_sides",
                "A knockout, a Swiss and a play-off need two sides, and these tables have "
                "{sides}. Play with two players or in teams, or play a round robin.",
                sides=field.sides,
            )

    def next_stage(self, field: Field, results: Results) -> Stage | None:
        return self._run_until_results_end(SoFar(field, results, pairs=True))

    def needs_pairing(self, field: Field, results: Results) -> bool:
        self._run_until_results_end(so_far := SoFar(field, results))
        return so_far.needs_pairing

    def placings(self, field: Field, results: Results) -> Placings:
        self._run_until_results_end(so_far := SoFar(field, results))
        return Placings(so_far.draws, so_far.places)

    def _run_until_results_end(self, so_far: SoFar) -> Stage | None:
        try:
            self.run(so_far)
        except _ResultsEnd as end:
            return end.wanted
        return None


def in_order(so_far: SoFar, entrants: Iterable[int]) -> None:
    """Give these the places from 1 on."""
    for place, entrant in enumerate(entrants, 1):
        so_far.places[entrant] = place
