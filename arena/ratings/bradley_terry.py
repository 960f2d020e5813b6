"""The Bradley-Terry fit and its covariance. Strengths are in logits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arena.ratings.evidence import Evidence, Floats, Indexes, sum_by
from arena.ratings.head_to_head import HeadToHead
from arena.ratings.matrices import matrix, solver

_MOST_STEPS = 100
_PRECISION = 1e-7
# Added to the variance of each bot's results, as if one game had gone against all expectation.
# Without it a clean sweep, or a run of split pairs, would look certain.
_SURPRISE = 1.0
_COLUMNS_AT_A_TIME = 64


def fit(entrants: int, pairs: HeadToHead) -> Floats:
    """The likeliest strengths, given also one draw for each bot against an anchor of strength 0."""
    strength = np.zeros(entrants)
    for _ in range(_MOST_STEPS):
        surplus = pairs.won - pairs.games * _chance(strength[pairs.bot] - strength[pairs.rival])
        slope = sum_by(pairs.bot, surplus, entrants) + 0.5 - _chance(strength)
        step = solver(_curvature(strength, pairs))(slope)
        # Newton's method can overshoot where results are lopsided.
        before = _log_likelihood(strength, pairs)
        while _log_likelihood(strength + step, pairs) < before and np.abs(step).max() > _PRECISION:
            step /= 2
        strength += step
        if np.abs(step).max(initial=0) <= _PRECISION:
            break
    return strength


class Covariance:
    """The sandwich estimate, with the block as the independent unit.

    It is never made whole, which for thousands of versions would take gigabytes.
    """

    def __init__(
        self, strength: Floats, pairs: HeadToHead, evidence: Evidence, wider: float = 1
    ) -> None:
        self._size = len(strength)
        self._bread = solver(_curvature(strength, pairs))
        self._meat = wider**2 * _spread(strength, evidence)

    def among(self, bots: Sequence[int]) -> Floats:
        """The rows and columns of these bots."""
        bread = self._bread_of(bots)
        among: Floats = bread.T @ (self._meat @ bread)
        return among

    def from_mean(self, bots: Sequence[int], of: Sequence[int]) -> Floats:
        """For each bot, the variance of its distance from the mean of some bots."""
        mean = np.zeros(self._size)
        mean[list(of)] = 1 / len(of)
        bread_of_mean, variances = self._bread(mean)[:, None], []
        for start in range(0, len(bots), _COLUMNS_AT_A_TIME):
            bread = self._bread_of(bots[start : start + _COLUMNS_AT_A_TIME]) - bread_of_mean
            variances.append((bread * (self._meat @ bread)).sum(axis=0))
        return np.concatenate(variances)

    def _bread_of(self, bots: Sequence[int]) -> Floats:
        columns = np.zeros((self._size, len(bots)))
        columns[list(bots), range(len(bots))] = 1
        return self._bread(columns)


def _chance(lead: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -lead))


def _log_likelihood(strength: Floats, pairs: HeadToHead) -> float:
    games = pairs.won * np.logaddexp(0, strength[pairs.rival] - strength[pairs.bot])
    draws = (np.logaddexp(0, strength) + np.logaddexp(0, -strength)) / 2
    return -float(games.sum() + draws.sum())


def _curvature(strength: Floats, pairs: HeadToHead) -> Any:
    lead = strength[pairs.bot] - strength[pairs.rival]
    weight = pairs.games * _chance(lead) * _chance(-lead)
    prior = _chance(strength) * _chance(-strength)
    return matrix(sum_by(pairs.bot, weight, len(strength)) + prior, pairs.bot, pairs.rival, -weight)


def _spread(strength: Floats, evidence: Evidence) -> Any:
    """Over all blocks, the product of each two bots' wins in the block beyond those expected."""
    met, size = evidence.meetings, evidence.entrants
    surplus = met.won - met.games * _chance(strength[met.bot] - strength[met.rival])
    seats, seat = np.unique(met.outcome * size + met.bot, return_inverse=True)
    total = sum_by(seat, surplus)
    rival_seat: Indexes = np.searchsorted(seats, met.outcome * size + met.rival)
    products = met.times * total[seat] * total[rival_seat]
    # One bot's surplus is the others' deficit, so each row adds up to zero, but for the surprise.
    return matrix(_SURPRISE - sum_by(met.bot, products, size), met.bot, met.rival, products)
