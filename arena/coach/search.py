"""Sharpens the network's estimates by playing out the current hand on likely deals."""

from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.coach import last_deal
from arena.coach.hidden import dealt, likely_deals
from arena.coach.last_hand import expected
from arena.coach.network import KINDS, Floats, Forecasts, Network, leads, network_for, rows_of
from arena.coach.outlook import from_seat, outlook
from arena.coach.position import HAND_SIZE, PLAYS, Branches, Position
from arena.coach.turns import positions_in_hand
from referee.rules import Turn

DEALS_PER_EFFORT = 100
_MOST_DEALS = 3000
_MOST_MOVES = 6
# A move that the network puts further behind its best, in points, is not searched. It errs most
# near the round's end, where a few cards decide.
_MARGIN, _LATE_MARGIN = 0.6, 1.5
_LATE = 12  # plays left
_NETWORK_DEALS = 20  # against a sample, the network's own forecast counts as this many deals
_FIRST_SHARE = 4  # one deal in so many is tried first, and the rest only on moves still in doubt
_LEAST_FIRST = 20  # deals
_DOUBT = 2.0  # standard errors
_LAST_HAND_SHARE = 5  # a last hand gets one deal in so many, since each has many lines


class Estimates(NamedTuple):
    """One row for each move, or for each position."""

    forecasts: Forecasts
    chances: Floats


def searched(
    turn: Turn, scores: list[int], codes: list[int], first: Estimates, effort: float
) -> Estimates | None:
    """Better estimates of these moves than the network's, which are given.

    None if a search could add nothing: one move is far ahead, or an early hand ends with it.
    """
    positions, values = positions_in_hand(turn), leads(first.forecasts)
    now = positions[-1]
    margin = _LATE_MARGIN if PLAYS - now.played <= _LATE else _MARGIN
    ranked = np.lexsort((-values, -first.chances))[:_MOST_MOVES].tolist()
    contenders = [at for at in ranked if values[at] > values[ranked[0]] - margin]
    ends_early_hand = now.plays_left_in_hand() == 1 and not last_deal.is_solvable(
        now.after(codes[0])
    )
    if len(contenders) == 1 or ends_early_hand:
        return None

    network = network_for(turn.rules)
    count = max(round(min(effort * DEALS_PER_EFFORT, _MOST_DEALS)), 1)
    if now.is_last_hand():
        count = -(-count // _LAST_HAND_SHARE)
    deals = likely_deals(turn, positions, network, count)
    race = _Race(network, from_seat(turn.seat, scores), dealt(now, deals), deals.weights)
    found = race.means([codes[at] for at in contenders])
    trust = 1 if deals.complete or now.is_last_hand() else count / (count + _NETWORK_DEALS)
    before = _packed(first)
    changes = trust * (found - before[contenders])
    sharper = before + changes.mean(axis=0)  # the rest keep their distance
    sharper[contenders] = before[contenders] + changes
    # What was not searched stays behind what was, though the search may like none of those.
    ceiling = sharper[contenders, -1].max()
    chances = sharper[:, -1].clip(0, min(ceiling, 1))
    return Estimates(sharper[:, :-1].reshape(first.forecasts.shape), chances)


class _Race:
    """Tries moves on the same deals, so that luck cancels. Results are rows of `_packed`."""

    def __init__(
        self,
        network: Network,
        scores: list[int],
        starts: list[Position],
        weights: NDArray[np.float64],
    ) -> None:
        self._network, self._scores = network, scores
        self._starts, self._weights = starts, weights

    def means(self, codes: list[int]) -> Floats:
        """Each move's, over the deals."""
        if len(self._starts) < _FIRST_SHARE * _LEAST_FIRST:
            return _mean(self._results(codes, self._starts), self._weights)
        is_first = np.arange(len(self._starts)) % _FIRST_SHARE == 0
        weights = self._weights[is_first]
        results = self._results(codes, self._starts[::_FIRST_SHARE])
        means = _mean(results, weights)
        leader = means[:, -1].argmax()
        gaps = results[leader, :, -1] - results[:, :, -1]
        gap = means[leader, -1] - means[:, -1]
        error = np.linalg.norm((gaps - gap[:, None]) * weights, axis=1) / weights.sum()
        in_doubt = gap <= _DOUBT * error
        if in_doubt.sum() > 1:
            others = list(compress(self._starts, (~is_first).tolist()))
            more = self._results(list(compress(codes, in_doubt.tolist())), others)
            share = 1 - weights.sum() / self._weights.sum()
            changes = share * (_mean(more, self._weights[~is_first]) - means[in_doubt])
            means[~in_doubt] += changes.mean(axis=0)
            means[in_doubt] += changes
        return means

    def _results(self, codes: list[int], starts: list[Position]) -> Floats:
        """By [move, deal]. Each seat plays by the network from its own view, and all in step."""
        positions = [start.after(code) for code in codes for start in starts]
        plays = starts[0].plays_left_in_hand() - 1
        if starts[0].is_last_hand():
            results = _packed(Estimates(*expected(positions, self._scores)))
        else:
            for _ in range(plays):
                positions = _after_best_moves(positions, self._network)
            results = self._at_end_of_hand(positions, plays)
        return results.reshape(len(codes), len(starts), -1)

    def _at_end_of_hand(self, positions: list[Position], plays: int) -> Floats:
        """With sides counted from the searcher's, which moved so many plays before the last."""
        first = positions[0]
        forecasts = self._network.forecast(rows_of(positions), len(self._scores))
        results = self._with_chances(np.roll(forecasts, plays, axis=1), 1 - first.played / PLAYS)
        if first.played == PLAYS - 2 * HAND_SIZE and first.variant.players == 2:
            solvable = [last_deal.is_solvable(each) for each in positions]
            if any(solvable):
                results[solvable] = self._solved(list(compress(positions, solvable)), plays)
        return results

    def _solved(self, positions: list[Position], plays: int) -> Floats:
        """The mean over every last deal, each played perfectly."""
        ends = np.array(last_deal.endings(positions, from_seat(plays + 1, self._scores)))
        by_side = ends[:, None] >> np.array([0, last_deal.SIDE_BITS])
        points = np.empty((len(ends), 2, len(KINDS)), np.float32)
        points[:, :, 0] = by_side % (1 << last_deal.ESCOBA_BITS)
        points[:, :, 1:] = by_side[:, :, None] >> last_deal.ESCOBA_BITS + np.arange(4) & 1
        results = self._with_chances(np.roll(points, plays + 1, axis=1), 0)
        means: Floats = results.reshape(len(positions), last_deal.DEALS, -1).mean(axis=1)
        return means

    def _with_chances(self, forecasts: Forecasts, unknown: float) -> Floats:
        scores, target = np.array(self._scores, np.float32), self._starts[0].variant.rules.target
        return _packed(Estimates(forecasts, outlook(forecasts, scores, unknown, target).chances()))


def _packed(estimates: Estimates) -> Floats:
    """Each forecast as a flat row, which ends with its chance."""
    forecasts, chances = estimates
    return np.column_stack([forecasts.reshape(len(chances), -1), chances])


def _mean(results: Floats, weights: NDArray[np.float64]) -> Floats:
    means: Floats = np.average(results, axis=1, weights=weights)
    return means


def _after_best_moves(positions: list[Position], network: Network) -> list[Position]:
    """About half of all plays are forced, and those need no forecast."""
    branches, sides = Branches(positions), positions[0].variant.sides
    outcomes = branches.outcomes
    choices = np.diff(branches.starts, append=len(outcomes))
    is_choice = np.repeat(choices > 1, choices)
    values = np.zeros(len(outcomes), np.float32)
    if is_choice.any():
        chosen_from = list(compress(outcomes, is_choice.tolist()))
        values[is_choice] = leads(network.forecast(rows_of(chosen_from), sides))
    return [outcomes[at] for at in branches.best(values.tolist())]
