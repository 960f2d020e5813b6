"""The Elo scale, and the confidence of every interval."""

import math

MEAN_ELO = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964


def expected_score(elo: float) -> float:
    """The score of a bot that is `elo` stronger than its rival."""
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def elo_of(score: float) -> float:
    return ELO_PER_LOGIT * math.log(score / (1 - score))
