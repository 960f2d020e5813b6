"""From the forecast of a round to the chance of winning the game."""

from typing import NamedTuple, TypeVar

import numpy as np

from arena.coach.network import Floats, Forecasts
from arena.coach.position import PLAYS, Position
from referee.rules import Cards, masks
from referee.rules.scoring import prize_winners

_Each = TypeVar("_Each")
# Of the difference between two sides' points, by the number of sides; measured in self-play.
_ROUND_VARIANCE = {2: 11.3, 3: 7.1, 4: 5.2}
_ESCOBA_VARIANCE = {2: 7.0, 3: 3.3, 4: 2.0}
_PACE = {2: 3.2, 3: 2.3, 4: 1.8}  # the points that the side in front makes in a round
_LOGISTIC = 1.55  # log-odds for each standard deviation of margin; fitted in self-play too


class Outlook(NamedTuple):
    """The game as it is expected to stand after the round, one row for each move."""

    totals: Floats
    """By side, from the mover's."""
    spread: Floats
    """The standard deviation of the margin between two sides at the game's end."""

    def first_places(self) -> Floats:
        """Each side's chance of coming first."""
        behind = self.totals - self.totals.max(axis=1, keepdims=True)
        odds = np.exp(_LOGISTIC * behind / self.spread[:, None])
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances

    def chances(self, side: int = 0) -> Floats:
        """A side's chance of winning: with several rivals, the mean against each."""
        margins = self.totals[:, side, None] - np.delete(self.totals, side, axis=1)
        against = 0.5 + 0.5 * np.tanh(_LOGISTIC / 2 * margins / self.spread[:, None])
        chances: Floats = against.mean(axis=1)
        return chances


def outlook(forecasts: Forecasts, scores: Floats, unknown: Floats | float, target: int) -> Outlook:
    """`scores` are by [move, side], and `unknown` is the share of the round left to chance."""
    sides = forecasts.shape[1]
    totals = scores + forecasts.sum(axis=2)
    prizes = forecasts[:, :, 1:]
    of_prizes = np.maximum(prizes * (1 - prizes), 0).sum(axis=(1, 2)) * (4 / sides)
    of_round = of_prizes + _ESCOBA_VARIANCE[sides] * unknown + np.where(unknown, 0.04, 1e-6)
    highest = totals.max(axis=1)
    short = target - 0.5 - highest
    goes_on = 0.5 + 0.5 * np.tanh(_LOGISTIC * short / np.sqrt(of_round))
    is_tied = np.equal(unknown, 0) & ((totals == highest[:, None]).sum(axis=1) > 1)
    rounds_left = np.where(is_tied, 1, goes_on) * np.maximum(0.5 + short / _PACE[sides], 1)
    return Outlook(totals, np.sqrt(of_round + _ROUND_VARIANCE[sides] * rounds_left))


def certain_winner(position: Position, scores: list[int]) -> int | None:
    """The side that wins the game in this round however it is dealt and played, if there is one."""
    variant, sides = position.variant, range(len(scores))
    rest = masks.ALL ^ sum(position.piles)
    # Who takes each prize if one side, and then another, captures all the rest.
    extremes = [
        prize_winners(
            [Cards(pile | rest * (side == lucky)) for side, pile in enumerate(position.piles)],
            variant.rules,
        )
        for lucky in sides
    ]
    least = [score + swept for score, swept in zip(scores, position.escobas, strict=True)]
    most = least.copy()
    for winners in zip(*extremes, strict=True):
        for side in sides:
            least[side] += all(side in each for each in winners)
            most[side] += side in winners[side]
    for wait in range(PLAYS - position.played):
        most[(position.to_play + wait) % len(scores)] += 1  # any play might be an escoba
    leader = max(sides, key=least.__getitem__)
    needed = max(variant.rules.target, *(most[side] + 1 for side in sides if side != leader))
    return leader if least[leader] >= needed else None


def from_seat(seat: int, by_side: list[_Each]) -> list[_Each]:
    """Starting with this seat's side."""
    side = seat % len(by_side)
    return by_side[side:] + by_side[:side]
