"""Each bot's score against each rival, with an interval that counts blocks rather than games."""

from typing import NamedTuple

import numpy as np

from arena.ratings.evidence import Evidence, Floats, Indexes, Meetings, sum_by
from arena.ratings.scale import Z_95

# The weight, in units of one game's variance, of assuming that the games of a block always end
# alike. It decides only while the results have no spread of their own, as at 100%.
_CAUTION = 0.5


class HeadToHead(NamedTuple):
    """An element for each bot and rival that met, by bot. Each pair appears both ways round."""

    bot: Indexes
    rival: Indexes
    games: Floats
    won: Floats
    low: Floats
    high: Floats


def head_to_head(evidence: Evidence) -> HeadToHead:
    return _by_pair(evidence.meetings, evidence.entrants)


def against_all(evidence: Evidence) -> HeadToHead:
    """An element for each bot that met any, as if all of its rivals were one bot, numbered 0."""
    met = evidence.meetings
    key = met.outcome * evidence.entrants + met.bot
    _, first, seat = np.unique(key, return_index=True, return_inverse=True)
    who = met.outcome[first], met.bot[first], np.zeros_like(first)
    totals = sum_by(seat, met.games), sum_by(seat, met.won)
    return _by_pair(Meetings(*who, met.times[first], *totals), evidence.entrants)


def _by_pair(met: Meetings, entrants: int) -> HeadToHead:
    key = met.bot * entrants + met.rival
    _, first, pair = np.unique(key, return_index=True, return_inverse=True)
    blocks = sum_by(pair, met.times)
    games = sum_by(pair, met.times * met.games)
    won = sum_by(pair, met.times * met.won)
    score = won / games

    spread = sum_by(pair, met.times * (met.won - met.games * score[pair]) ** 2)
    spread_if_independent = games * score * (1 - score)
    design_effect = (spread + _CAUTION * games / blocks) / (spread_if_independent + _CAUTION)
    low, high = _wilson(score, games / design_effect)
    return HeadToHead(met.bot[first], met.rival[first], games, won, low, high)


def _wilson(score: Floats, trials: Floats) -> tuple[Floats, Floats]:
    pull = Z_95**2 / trials
    centre = (score + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * score * (1 - score) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - margin, 0, score), np.clip(centre + margin, score, 1)
