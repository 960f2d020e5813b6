"""The Bradley-Terry fit and its covariance. Strengths are in logits."""

import numpy as np

from arena.ratings.evidence import Evidence, Floats, Indexes, sum_by
from arena.ratings.head_to_head import HeadToHead

_MOST_STEPS = 100
_PRECISION = 1e-7
# Added to the variance of each bot's results, as if one game had gone against all expectation.
# Without it a clean sweep, or a run of split pairs, would look certain.
_SURPRISE = 1.0


def fit(entrants: int, pairs: HeadToHead) -> Floats:
    """The likeliest strengths, given also one draw for each bot against an anchor of strength 0."""
    strength = np.zeros(entrants)
    for _ in range(_MOST_STEPS):
        surplus = pairs.won - pairs.games * _chance(strength[pairs.bot] - strength[pairs.rival])
        slope = sum_by(pairs.bot, surplus, entrants) + 0.5 - _chance(strength)
        step = np.linalg.solve(_curvature(strength, pairs), slope)
        # Newton's method can overshoot where results are lopsided.
        before = _log_likelihood(strength, pairs)
        while _log_likelihood(strength + step, pairs) < before and np.abs(step).max() > _PRECISION:
            step /= 2
        strength += step
        if np.abs(step).max(initial=0) <= _PRECISION:
            break
    return strength


def covariance(strength: Floats, pairs: HeadToHead, evidence: Evidence) -> Floats:
    """The sandwich estimate, with the block as the independent unit."""
    bread = np.linalg.inv(_curvature(strength, pairs))
    meat = _spread(strength, evidence) + _SURPRISE * np.eye(len(strength))
    sandwich: Floats = bread @ meat @ bread
    return sandwich


def _chance(lead: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -lead))


def _log_likelihood(strength: Floats, pairs: HeadToHead) -> float:
    games = pairs.won * np.logaddexp(0, strength[pairs.rival] - strength[pairs.bot])
    draws = (np.logaddexp(0, strength) + np.logaddexp(0, -strength)) / 2
    return -float(games.sum() + draws.sum())


def _curvature(strength: Floats, pairs: HeadToHead) -> Floats:
    lead = strength[pairs.bot] - strength[pairs.rival]
    weight = pairs.games * _chance(lead) * _chance(-lead)
    prior = _chance(strength) * _chance(-strength)
    matrix = np.diag(sum_by(pairs.bot, weight, len(strength)) + prior)
    matrix[pairs.bot, pairs.rival] = -weight
    return matrix


def _spread(strength: Floats, evidence: Evidence) -> Floats:
    """Over all blocks, the product of each two bots' wins in the block beyond those expected."""
    met, size = evidence.meetings, evidence.entrants
    surplus = met.won - met.games * _chance(strength[met.bot] - strength[met.rival])
    seats, seat = np.unique(met.outcome * size + met.bot, return_inverse=True)
    total = sum_by(seat, surplus)
    rival_seat: Indexes = np.searchsorted(seats, met.outcome * size + met.rival)
    products = met.times * total[seat] * total[rival_seat]
    between = sum_by(met.bot * size + met.rival, products, size * size).reshape(size, size)
    # One bot's surplus is the others' deficit, so each row adds up to zero.
    spread: Floats = between - np.diag(between.sum(axis=1))
    return spread
