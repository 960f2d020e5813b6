"""From strengths to Elo and ranks, within each group of bots that games have linked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.ratings.bradley_terry import Covariance, fit
from arena.ratings.evidence import Evidence, Floats
from arena.ratings.head_to_head import HeadToHead
from arena.ratings.rounding import published_elo
from arena.ratings.scale import ELO_PER_LOGIT, MEAN_ELO, Z_95

_EQUAL_ELO = 1e-3


class Rating(NamedTuple):
    """The fields of `RankingRow` that come from the fit. An unlisted entrant has no rank."""

    group: int
    elo: float
    elo_low: float
    elo_high: float
    rank: int | None = None
    rank_best: int | None = None
    rank_worst: int | None = None
    close_to_next: bool = False


def rate(
    evidence: Evidence, pairs: HeadToHead, listed: Sequence[bool], wider: float = 1
) -> dict[int, Rating]:
    """By entrant, group by group and best first. A group with no listed entrant has no scale."""
    strength = fit(evidence.entrants, pairs)
    elo = ELO_PER_LOGIT * strength
    covariance = Covariance(strength, pairs, evidence, wider)

    groups = [group for group in _groups(pairs) if any(listed[each] for each in group)]
    groups.sort(key=lambda group: -sum(listed[each] for each in group))
    ratings: dict[int, Rating] = {}
    for number, group in enumerate(groups, 1):
        group.sort(key=lambda each: (-round(float(elo[each]) / _EQUAL_ELO), each))
        ranked = [place for place, each in enumerate(group) if listed[each]]
        rated = _rate_group(number, group, elo[group], covariance, ranked)
        ratings.update(zip(group, rated, strict=True))
    return ratings


def _groups(pairs: HeadToHead) -> list[list[int]]:
    unvisited: dict[int, list[int]] = {}
    for bot, rival in zip(pairs.bot.tolist(), pairs.rival.tolist(), strict=True):
        unvisited.setdefault(bot, []).append(rival)
    groups = []
    while unvisited:
        group, waiting = [], [next(iter(unvisited))]
        while waiting:
            if (bot := waiting.pop()) in unvisited:
                group.append(bot)
                waiting += unvisited.pop(bot)
        groups.append(group)
    return groups


def _rate_group(
    number: int, group: list[int], elo: Floats, covariance: Covariance, ranked: list[int]
) -> list[Rating]:
    """`elo` is in the order of `group`, and `ranked` holds places in that order."""
    listed = [group[place] for place in ranked]
    centred = MEAN_ELO + elo - elo[ranked].mean()
    margins = _margins(covariance.from_mean(group, listed))
    if len(listed) == 1:  # it is the mean, so its margin is from that of its unlisted rivals
        rivals = [each for each in group if each not in listed]
        margins[ranked] = _margins(covariance.from_mean(listed, rivals))
    ratings = [
        Rating(number, *published_elo(mid, margin))
        for mid, margin in zip(centred.tolist(), margins.tolist(), strict=True)
    ]

    lead = elo[ranked, None] - elo[ranked]
    among = ELO_PER_LOGIT**2 * covariance.among(listed)
    lead_variance = np.maximum(among.diagonal()[:, None] + among.diagonal() - 2 * among, 0)
    surely_ahead = lead > Z_95 * np.sqrt(lead_variance) + _EQUAL_ELO
    for place, each in enumerate(ranked):
        ratings[each] = ratings[each]._replace(
            rank=1 + int((lead[:, place] > _EQUAL_ELO).sum()),
            rank_best=1 + int(surely_ahead[:, place].sum()),
            rank_worst=len(ranked) - int(surely_ahead[place].sum()),
            close_to_next=place + 1 < len(ranked) and not surely_ahead[place, place + 1],
        )
    return ratings


def _margins(variances: Floats) -> Floats:
    margins: Floats = Z_95 * ELO_PER_LOGIT * np.sqrt(np.maximum(variances, 0))
    return margins
