"""Whether a bot does better when it meets a deal again, as one that had learnt the cards would."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from arena.ratings.scale import Z_95

_FIELDS_REMARKED_ON = 0.01  # of those in which every bot is honest


class Gain(NamedTuple):
    mean: float
    low: float
    high: float
    stands_out: bool


def second_leg_gain(blocks: float, total: float, squares: float, field: int) -> Gain:
    """From the sums of a `Summary`. `field` is how many bots are looked at together."""
    mean = total / blocks
    # One block's worth of doubt, or a bot that has always won would have no interval.
    margin = Z_95 * sqrt(max(squares - blocks * mean**2, 0) + 1) / blocks
    # For an honest bot each block's gain is as likely to have had the other sign.
    bar = NormalDist().inv_cdf(1 - _FIELDS_REMARKED_ON / max(field, 1)) * sqrt(squares)
    return Gain(mean, max(mean - margin, -1), min(mean + margin, 1), total > bar)
