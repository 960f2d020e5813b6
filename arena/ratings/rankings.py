"""The rankings: each entrant's rating, totals and results against its rivals."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arena.ratings.evidence import Evidence, Floats, Indexes, Match
from arena.ratings.head_to_head import HeadToHead, against_all, head_to_head
from arena.ratings.ranks import rate
from arena.ratings.rounding import published_points, published_score, published_seconds
from arena.ratings.schemas import Against, Entrant, PointsPerGame, RankingRow, Rankings
from arena.ratings.second_legs import second_leg_gain
from referee.results import POINT_KINDS


def rank(entrants: Sequence[Entrant], matches: Iterable[Match]) -> Rankings:
    """Rank the listed entrants. Each match is its table, as indexes of entrants, and a summary."""
    return Fit(entrants, matches).rankings()


class Rivals(NamedTuple):
    """Every pair's results, as arrays: for 300 bots their `Against` would take 100 MB."""

    entrants: Sequence[Entrant]
    pairs: HeadToHead
    position: Indexes

    def pairs_of(self, index: int) -> Indexes:
        return np.arange(*np.searchsorted(self.pairs.bot, [index, index + 1]))

    def of(self, index: int, among: Sequence[int] | None = None) -> list[Against]:
        """In the order of the rankings."""
        pairs = self.pairs
        own = self.pairs_of(index)
        if among is not None:
            own = own[np.isin(pairs.rival[own], among)]
        own = own[np.argsort(self.position[pairs.rival[own]])]
        rivals = [self.entrants[rival] for rival in pairs.rival[own].tolist()]
        scores = [pairs.won[own] / pairs.games[own], pairs.low[own], pairs.high[own]]
        columns = pairs.games[own].astype(int).tolist(), *np.array(scores).tolist()
        return [
            Against(
                bot=rival.bot,
                version=rival.version,
                games=games,
                score=published_score(score),
                score_low=published_score(low),
                score_high=published_score(high),
            )
            for rival, games, score, low, high in zip(rivals, *columns, strict=True)
        ]


class Fit:
    """One fit of all the games, from which any entrant's row can be read."""

    def __init__(
        self, entrants: Sequence[Entrant], matches: Iterable[Match], wider: float = 1
    ) -> None:
        """`wider` multiplies the ratings' intervals, for games that were chosen by results."""
        self.entrants = entrants
        self.evidence = Evidence(len(entrants), matches)
        self.pairs = head_to_head(self.evidence)
        self.ratings = rate(
            self.evidence, self.pairs, [entrant.listed for entrant in entrants], wider
        )
        unrated = [each for each in range(len(entrants)) if each not in self.ratings]
        self.order = [*self.ratings, *unrated]
        self.rivals = Rivals(entrants, self.pairs, np.argsort(self.order))

    def rankings(self, with_rivals: bool = True) -> Rankings:
        """Of the listed entrants."""
        rows = [self.row(each, with_rivals) for each in self.order if self.entrants[each].listed]
        groups = max((row.group or 0 for row in rows), default=0)
        return Rankings(games=self.evidence.all_games, groups=groups, rankings=rows)

    def overall(self) -> dict[int, tuple[float, ...]]:
        """By entrant, its score against all of its rivals together, and the interval's ends."""
        met = against_all(self.evidence)
        scores = np.array([met.won / met.games, met.low, met.high]).T.tolist()
        return {
            bot: tuple(map(published_score, own))
            for bot, own in zip(met.bot.tolist(), scores, strict=True)
        }

    def row(self, index: int, with_rivals: bool = True) -> RankingRow:
        """Of any entrant, listed or not, on the scale of the listed ones."""
        entrant, evidence, pairs = self.entrants[index], self.evidence, self.pairs
        games, decisions = int(evidence.games[index]), int(evidence.decisions[index])
        line = RankingRow(
            bot=entrant.bot,
            version=entrant.version,
            owner=entrant.owner,
            games=games,
            wins=int(evidence.wins[index]),
            faults=int(evidence.faults[index]),
            against=self.rivals.of(index) if with_rivals else [],
            **(self.ratings[index]._asdict() if index in self.ratings else {}),
        )
        line.place = line.rank
        if len(own := self.rivals.pairs_of(index)):
            line.score = published_score(float(pairs.won[own].sum() / pairs.games[own].sum()))
        if games:
            line.points_for = _per_game(evidence.points_for[index], games)
            line.points_against = _per_game(evidence.points_against[index], games)
        if decisions:
            line.seconds_per_move = published_seconds(float(evidence.seconds[index]) / decisions)
        blocks, total, squares = evidence.second_legs[index].tolist()
        if blocks and len(own):
            gain = second_leg_gain(blocks, total, squares, len(self.entrants))
            line.second_leg_gain = published_score(gain.mean)
            line.second_leg_gain_low = published_score(gain.low)
            line.second_leg_gain_high = published_score(gain.high)
            line.second_leg_stands_out = gain.stands_out
        return line


def _per_game(points: Floats, games: int) -> PointsPerGame:
    by_kind = dict(zip(POINT_KINDS, map(published_points, (points / games).tolist()), strict=True))
    return PointsPerGame(**by_kind, total=published_points(float(points.sum()) / games))
