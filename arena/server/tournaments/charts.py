"""The arithmetic of the pages' small drawings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import ceil, floor
from statistics import fmean
from typing import NamedTuple, TypeVar

from arena.ratings import PointsPerGame, RankingRow
from arena.ratings.schemas import Against, labels
from arena.server.bots.schemas import Version
from arena.server.tournaments.schemas import Game, TournamentWithRankings

_SHADES = 4
_MOST_CROSSED = 32
_Bot = TypeVar("_Bot")


class Axis:
    """A scale of ratings, with round ticks, that holds some intervals."""

    def __init__(self, lines: Iterable[RankingRow]) -> None:
        ends = [end for line in lines for end in (line.elo_low, line.elo_high) if end is not None]
        low, high = min(ends, default=1400), max(ends, default=1600)
        step = next((s for s in (10, 25, 50, 100, 200, 500) if (high - low) / s < 4), 1000)
        margin = (high - low) / 12 + 1
        self._low, self._span = low - margin, high - low + 2 * margin
        self.ticks = range(ceil(low / step) * step, floor(high / step) * step + 1, step)

    def at(self, elo: float) -> str:
        """From the left."""
        return f"{100 * (elo - self._low) / self._span:.2f}%"

    def height(self, elo: float) -> str:
        """From the top, with the highest rating there."""
        return f"{100 - 100 * (elo - self._low) / self._span:.2f}%"


class Point(NamedTuple):
    version: Version
    x: str
    y: str
    low: str
    high: str


class History:
    """A bot's rated versions, oldest first. They are evenly spaced: uploads come in bursts."""

    def __init__(self, versions: Sequence[Version], rated: Mapping[int, RankingRow]) -> None:
        axis = Axis(rated.values())
        self.ticks = [(tick, axis.height(tick)) for tick in axis.ticks]
        heights = {
            number: [axis.height(elo) for elo in (line.elo, line.elo_low, line.elo_high)]
            for number, line in rated.items()
            if line.elo is not None and line.elo_low is not None and line.elo_high is not None
        }
        shown = [each for each in reversed(versions) if each.version in heights]
        self.points = [
            Point(each, f"{4 + 92 * index / max(len(shown) - 1, 1):.2f}%", *heights[each.version])
            for index, each in enumerate(shown)
        ]


def shade(score: float) -> str:
    """The class of a crosstable's cell."""
    depth = min(round(abs(score - 0.5) * 2.5 * _SHADES), _SHADES)
    return f"{'win' if score > 0.5 else 'loss'}-{depth}"


def names(lines: Sequence[RankingRow | Against]) -> list[str]:
    return labels([(line.bot, line.version) for line in lines])


def side_names(game: Game) -> list[str]:
    """With the version where two sides are one bot's."""
    return labels(list(zip(game.sides, game.versions, strict=True)))


def in_crosstable(ranked: Sequence[_Bot], baselines: Collection[_Bot]) -> list[_Bot]:
    """The best, and any baselines. All of a large field would make a page of megabytes."""
    return [bot for at, bot in enumerate(ranked) if at < _MOST_CROSSED or bot in baselines]


def crossed_lines(t: TournamentWithRankings) -> list[tuple[int, RankingRow, str]]:
    """Each with its number in the standings, and its name."""
    keys = [f"{line.bot}@{line.version}" for line in t.rankings]
    shown = set(in_crosstable(keys, t.baselines))
    lines = enumerate(zip(keys, t.rankings, names(t.rankings), strict=True), 1)
    return [(number, line, name) for number, (key, line, name) in lines if key in shown]


def scores_against(line: RankingRow, rivals: Sequence[RankingRow]) -> list[float | None]:
    scores = {(each.bot, each.version): each.score for each in line.against}
    return [scores.get((rival.bot, rival.version)) for rival in rivals]


def points_beside_field(own: RankingRow, field: Sequence[RankingRow]) -> list[tuple[float, float]]:
    """For each kind of point: the bot's in a game, and the mean of the others."""
    others = [line.points_for for line in field if line.points_for and line.bot != own.bot]
    others = others or [points for points in [own.points_against] if points]
    return [
        (getattr(own.points_for, kind), fmean(getattr(other, kind) for other in others))
        for kind in PointsPerGame.model_fields
        if kind != "total"
    ]
