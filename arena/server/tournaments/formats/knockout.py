"""A knockout, alone or as the play-off of another format."""

from collections.abc import Sequence

from arena.server.tournaments.formats.format import Field, Tie
from arena.server.tournaments.formats.ties import ByTies, SoFar
from arena.server.tournaments.schemas import knockout_stage_name
from arena.words.errors import UsageError
from referee.messages import Message


class Knockout(ByTies):
    """Top seeds get the byes, and meet last. The losers of the semi-finals play for third."""

    def run(self, so_far: SoFar) -> None:
        _knock_out(so_far, range(so_far.field.size))

    def expected_games(self, field: Field) -> int:
        return _ties(field.size) * field.games


class PlayOff(ByTies):
    """After `before`, its best few play a knockout, seeded by their places in it."""

    def __init__(self, before: ByTies, best: int) -> None:
        self._before = before
        self._best = best

    def check(self, field: Field) -> None:
        self._before.check(field)
        if self._best > field.size:
            raise UsageError(
                "playoff_too_large",
                "A play-off of {best} cannot be filled: there are only {bots} bots.",
                best=self._best,
                bots=field.size,
            )

    def run(self, so_far: SoFar) -> None:
        self._before.run(so_far)
        by_place = sorted(range(so_far.field.size), key=so_far.places.__getitem__)
        _knock_out(so_far, by_place[: self._best])

    def expected_games(self, field: Field) -> int:
        return self._before.expected_games(field) + _ties(self._best) * field.games


def bracket(size: int) -> list[int]:
    """Seeds from 0, in the order in which neighbours meet: for 8, 0-7, 3-4, 1-6 and 2-5."""
    order = [0]
    while len(order) < size:
        order = [seed for each in order for seed in (each, 2 * len(order) - 1 - each)]
    return order


def _knock_out(so_far: SoFar, seeds: Sequence[int]) -> None:
    alive = [seeds[seed] if seed < len(seeds) else None for seed in bracket(len(seeds))]
    losers: list[int] = []
    for entrant in seeds:
        so_far.places[entrant] = 1
    while len(alive) > 2:
        pairs = zip(alive[::2], alive[1::2], strict=True)
        name = knockout_stage_name(len(alive))
        tables = [tuple(each for each in pair if each is not None) for pair in pairs]
        so_far.settle(ties := so_far.draw(name, tables, seeds))
        alive, losers = [tie.winner for tie in ties], _losers(ties)
        for entrant in losers:
            so_far.places[entrant] = len(alive) + 1

    last = []
    if len(losers) == 2:
        last += so_far.draw(Message("stage_third_place", "Third place"), [tuple(losers)], seeds)
    finalists = tuple(each for each in alive if each is not None)
    last += so_far.draw(knockout_stage_name(2), [finalists], seeds)
    so_far.settle(last)
    for entrant in _losers(last):
        so_far.places[entrant] += 1


def _losers(ties: Sequence[Tie]) -> list[int]:
    return [entrant for tie in ties for entrant in tie.entrants if entrant != tie.winner]


def _ties(entrants: int) -> int:
    """Each but the champion loses one, and with four or more there is one for third place."""
    return entrants - 1 + (entrants >= 4)
