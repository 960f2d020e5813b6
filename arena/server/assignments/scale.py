"""From a score to a mark: straight lines through the points that the teacher gave."""

import re
from itertools import pairwise
from typing import NamedTuple

from arena.i18n import written_number
from arena.words.errors import UsageError

DEFAULT_SCALE = "100=10"
_NUMBER = r"[0-9]{1,6}(?:[.,][0-9]{1,6})?"
_POINT = re.compile(rf"({_NUMBER})\s*%?\s*=\s*({_NUMBER})")
_MOST_POINTS = 50


class Scale(NamedTuple):
    points: list[tuple[float, float]]
    """Each is a score in percent, and its mark."""

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """With semicolons between the points, a comma is a decimal mark."""
        pieces = [each.strip() for each in text.split(";" if ";" in text else ",")]
        points: list[tuple[float, float]] = []
        for piece in [each for each in pieces if each] or [""]:
            if not (found := _POINT.fullmatch(piece)) or len(points) == _MOST_POINTS:
                raise UsageError(
                    "scale_unreadable",
                    "The scale cannot be read at {piece}. Write scores in percent with their "
                    "marks, as in 50=5,75=10. Write decimals with a point, as in 50=4.5.",
                    piece=repr(piece[:40]),
                )
            points.append((_number(found[1]), _number(found[2])))
        scale = cls(points)
        if any(a >= b or low > high for (a, low), (b, high) in pairwise(points)) or not scale.top:
            raise UsageError(
                "scale_falls",
                "The scale {scale} does not rise. Each score must be above the one before, and "
                "its mark no lower.",
                scale=str(scale),
            )
        if not 1 < points[-1][0] <= 100:
            raise UsageError(
                "scale_not_percent",
                "The scores of the scale {scale} are not percentages. They run up to 100, as in "
                "50=5,75=10.",
                scale=str(scale),
            )
        return scale

    @property
    def top(self) -> float:
        return self.points[-1][1]

    def mark(self, score: float) -> float:
        """`score` is from 0 to 1. The line begins at 0=0, and is level after the last point."""
        percent = 100 * score
        for (start, low), (end, high) in pairwise([(0.0, 0.0), *self.points]):
            if percent < end:
                return round(low + (high - low) * (percent - start) / (end - start), 2)
        return self.top

    def in_words(self) -> str:
        """Not as it is typed: where a comma is the decimal mark, 50=5,75=10 reads as 50 = 5.75."""
        return "; ".join(
            f"{written_number(score, '.12g')}% = {written_number(mark, '.12g')}"
            for score, mark in self.points
        )

    def __str__(self) -> str:
        return ",".join(f"{score:.12g}={mark:.12g}" for score, mark in self.points)


def _number(text: str) -> float:
    return float(text.replace(",", "."))
