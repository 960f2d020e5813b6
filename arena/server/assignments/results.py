"""What came of a grading. It is stored, so that marks are read without fitting anything."""

from collections.abc import Sequence

from arena.ratings import Entrant, Fit
from arena.ratings.evidence import Match
from arena.schema import Schema


class Score(Schema):
    games: int
    score: float
    score_low: float
    score_high: float


class Result(Score):
    """It may gain keys, but never change."""

    wins: int
    faults: int
    against: list[Score]
    """In the order of the assignment's baselines."""
    second_legs: list[float]
    """The sums of a `Summary`. Whether they stand out depends on the size of the class."""
    play: str | None
    """A hash of its moves."""


def result_of(played: Sequence[Match], baselines: int, play: str | None) -> Result:
    """The entry is at position 0, and the baselines follow it."""
    fit = Fit([Entrant("", position) for position in range(1 + baselines)], played)
    own = fit.row(0)
    as_one = [([int(position != 0) for position in table], sums) for table, sums in played]
    [overall] = Fit([Entrant("own"), Entrant("rivals")], as_one).row(0).against
    return Result(
        **overall.model_dump(include={"score", "score_low", "score_high"}),
        games=own.games,
        wins=own.wins,
        faults=own.faults,
        against=[Score(**dict(each)) for each in sorted(own.against, key=lambda a: a.version or 0)],
        second_legs=fit.evidence.second_legs[0].tolist(),
        play=play,
    )
