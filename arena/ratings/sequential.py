"""The generalised sequential probability ratio test: is a new bot better than an old one?"""

import math
from collections.abc import Sequence
from typing import Literal

from arena.ratings.scale import ELO_PER_LOGIT, Z_95, elo_of, expected_score
from arena.ratings.summary import half_points
from arena.words.errors import UsageError
from referee.results import PlayedGame

Verdict = Literal["better", "not_better", "undecided"]

ERROR_RATE = 0.05
LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
WIDEST_ELO = 1000
_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_EMPTY_COUNT = 0.001


class SequentialTest:
    """Decides between "at most `elo0` stronger" and "at least `elo1` stronger", by wins.

    The new bot is the first at the table. Add pairs in planned order: those that finish first
    are no fair sample.
    """

    def __init__(self, elo0: float = 0, elo1: float = 20) -> None:
        if not -WIDEST_ELO <= elo0 < elo1 <= WIDEST_ELO:
            raise UsageError(
                "elo_bounds",
                "--elo0 must be less than --elo1, and both within ±{widest}; they are {elo0} and "
                "{elo1}. The usual values are 0 and 20.",
                widest=WIDEST_ELO,
                elo0=elo0,
                elo1=elo1,
            )
        self.elo0, self.elo1 = elo0, elo1
        self.counts = [0] * len(_PAIR_SCORES)
        self.llr = 0.0
        self.verdict: Verdict = "undecided"

    def add(self, games: Sequence[PlayedGame]) -> None:
        """Count a pair of games with seats swapped. After the verdict, pairs are ignored."""
        if self.verdict != "undecided":
            return
        self._count(games)
        self.llr = self._ratio(self.elo0, self.elo1)
        if self.llr >= LLR_BOUND:
            self.verdict = "better"
        elif self.llr <= -LLR_BOUND or self._play_alike():
            self.verdict = "not_better"

    @property
    def pairs(self) -> dict[str, int]:
        return {"lost": sum(self.counts[:2]), "split": self.counts[2], "won": sum(self.counts[3:])}

    @property
    def elo(self) -> float:
        """How much stronger the new bot seems, by its wins."""
        return elo_and_margin(self.counts)[0]

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval round `elo`."""
        return elo_and_margin(self.counts)[1]

    def _count(self, games: Sequence[PlayedGame]) -> None:
        self.counts[2 * half_points(games)[0] // len(games)] += 1

    def _ratio(self, elo0: float, elo1: float) -> float:
        return log_likelihood_ratio(self.counts, elo0, elo1)

    def _all_level(self) -> bool:
        return self.counts[2] == sum(self.counts)

    def _play_alike(self) -> bool:
        """With bounds on both sides of zero, split pairs alone might favour neither for ever."""
        return (
            self.elo0 < 0 < self.elo1
            and self._all_level()
            and self._ratio(0, self.elo1) <= -LLR_BOUND
        )


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """`counts` are of pairs that scored 0, ¼, ½, ¾ and 1."""
    filled = [count or _EMPTY_COUNT for count in counts]
    return _misfit(filled, expected_score(elo0)) - _misfit(filled, expected_score(elo1))


def _misfit(counts: Sequence[float], mean: float) -> float:
    """How much log-likelihood the counts lose under the likeliest distribution with this mean.

    That distribution is p / (1 + θ (score - mean)). Newton's method finds θ, kept within the
    bounds where every share is positive.
    """
    terms = [(count, score - mean) for count, score in zip(counts, _PAIR_SCORES, strict=True)]
    low, theta, high = -1 / (1 - mean), 0.0, 1 / mean
    while True:
        slope = curvature = 0.0
        for count, gap in terms:
            ratio = gap / (1 + theta * gap)
            slope += count * ratio
            curvature += count * ratio * ratio
        low, high = (theta, high) if slope > 0 else (low, theta)
        if slope * slope < 1e-12 * curvature or high - low < 1e-12:
            return sum(count * math.log1p(theta * gap) for count, gap in terms)
        theta += slope / curvature
        if not low < theta < high:
            theta = (low + high) / 2


def elo_and_margin(counts: Sequence[int]) -> tuple[float, float]:
    """The Elo difference that counts of pairs show, and its 95% margin. Both are always finite."""
    if sum(counts):
        mean, error = _mean_and_error(counts)
        if 0 < mean - error < mean + error < 1:
            return elo_of(mean), (elo_of(mean + error) - elo_of(mean - error)) / 2
    # Too few pairs, or all alike: half a pair each way keeps the score off 0 and 1.
    mean, error = _mean_and_error([counts[0] + 0.5, *counts[1:-1], counts[-1] + 0.5])
    return elo_of(mean), ELO_PER_LOGIT * error / (mean * (1 - mean))


def _mean_and_error(counts: Sequence[float]) -> tuple[float, float]:
    pairs = sum(counts)
    weighted = list(zip(counts, _PAIR_SCORES, strict=True))
    mean = sum(count * score for count, score in weighted) / pairs
    variance = sum(count * (score - mean) ** 2 for count, score in weighted) / pairs
    return mean, Z_95 * math.sqrt(variance / pairs)
