"""Stages whose games go where the order is still in doubt, the top first."""

import sys
from collections import Counter
from functools import partial
from random import Random

import numpy as np

from arena.ratings import bradley_terry
from arena.ratings.evidence import Evidence, Floats
from arena.ratings.head_to_head import head_to_head
from arena.ratings.scale import ELO_PER_LOGIT, MEAN_ELO, Z_95
from arena.server.tournaments.formats.format import Field, Results, Stage, StageResult
from arena.server.tournaments.formats.ties import ByTies, SoFar, in_order
from arena.words.errors import UsageError
from referee.plan.seating import Table

WIDER = 1.15
"""Its intervals are so much wider. Else, in a close field, those of 95% hold the truth 91% of the
time: a bot that is unlucky gets fewer games in which to mend that."""
_STAGES = 12
_BLOCK = 2
_PODIUM_GAMES_A_BOT = 300
_TABLES_A_BOT = 2
"""The most in a stage. More would spread its games more finely, but small matches are slow."""
_EVEN_SHARE = 0.4
"""Everyone plays alike for this much of it. Choosing games by their results stretches the ratings,
and the more so the sooner it begins."""
_TOP_FIRST = 3
"""How steeply a pair's claim to games falls with the bots that are surely ahead of both."""
_GROWTH = 4
"""Against the clock, how much larger than the last a stage may be, since its pace is a guess."""
_SHORTEST_STAGE_SECONDS = 10
"""A stage takes a second or two however few its games, so a short run has fewer stages."""


class Adaptive(ByTies):
    """Placed by the ratings. It ends with its budget of games or its time, whichever is first."""

    placed_by_ratings = True

    def __init__(self, budget: int | None, minutes: float | None) -> None:
        self._budget = budget
        self._seconds = minutes and 60 * minutes

    def check(self, field: Field) -> None:
        if field.sides != 2:
            raise UsageError(
                "adaptive_needs_two_sides",
                "An adaptive tournament needs two sides, and these tables have {sides}. Play with "
                "two players or in teams, or play a round robin.",
                sides=field.sides,
            )
        if self._budget and field.size < sys.maxsize and self._budget < _fewest_games(field):
            raise UsageError(
                "budget_too_small",
                "A budget of {budget:,} cannot rate {bots} bots. The least is {least:,} games, and "
                "a podium needs about {enough:,}.",
                budget=self._budget,
                bots=field.size,
                least=_fewest_games(field),
                enough=_PODIUM_GAMES_A_BOT * field.size,
            )

    def run(self, so_far: SoFar) -> None:
        field, own = so_far.field, self.own_stages(so_far.field, so_far.results)
        standing = Standing(field.size, own)
        in_order(so_far, standing.order)
        for result in own:
            so_far.play(Stage(list(result.tables), _BLOCK))
        if games := self.next_games(field, own):
            even = self._share_spent(own) < _EVEN_SHARE
            plan = partial(_even_stage, field.size) if even else partial(_contest, standing)
            so_far.play(so_far.pair(partial(plan, len(own), games // _BLOCK)))

    def expected_games(self, field: Field) -> int:
        return self._budget or _fewest_games(field)

    def own_stages(self, field: Field, results: Results) -> list[StageResult]:
        """Those that are not of a play-off after it."""
        own: list[StageResult] = []
        for result in results:
            if not self.next_games(field, own):
                break
            own.append(result)
        return own

    def next_games(self, field: Field, played: Results) -> int:
        """The size of the stage after these, or 0 if there is none yet or none at all."""
        if not all(result.whole for result in played):
            return 0
        fewest, limits = _fewest_games(field), []
        if self._budget:
            left = self._budget - sum(map(_games_of, played))
            share = max(left // max(_STAGES - len(played), 1), fewest)
            limits.append(min(share, left))
        if self._seconds:
            limits.append(_games_in_time(self._seconds, played, fewest))
        return min(limits) // _BLOCK * _BLOCK

    def _share_spent(self, played: Results) -> float:
        of_games = sum(map(_games_of, played)) / self._budget if self._budget else 0
        of_time = played[-1].ended / self._seconds if self._seconds and played else 0
        return max(of_games, of_time)


def _fewest_games(field: Field) -> int:
    """So that a ring of tables links everyone."""
    return _BLOCK * field.size


def _games_of(result: StageResult) -> int:
    return sum(summary["games"] for _, summary in result.matches)


def _games_in_time(seconds: float, played: Results, fewest: int) -> int:
    """What the last stage's pace would play in a stage's share of the time."""
    if not played:
        return fewest
    began, ended = [0, *(result.ended for result in played)][-2:]
    games, left = _games_of(played[-1]), seconds - ended
    pace = games / max(ended - began, 1e-3)
    if left < seconds / _STAGES / 4 or pace * left < fewest / 2:
        return 0
    share = max(seconds / _STAGES, min(_SHORTEST_STAGE_SECONDS, seconds / 4))
    return max(min(int(pace * min(left, share)), _GROWTH * games), fewest)


class Standing:
    """The ratings after some stages, as the rankings work them out."""

    def __init__(self, size: int, played: Results) -> None:
        self._evidence = Evidence(size, [match for result in played for match in result.matches])
        self._pairs = head_to_head(self._evidence)
        self.strength = bradley_terry.fit(size, self._pairs)
        self.order: list[int] = np.argsort(-self.strength.round(6), kind="stable").tolist()

    @property
    def games(self) -> int:
        return self._evidence.all_games

    def elo(self) -> list[int]:
        centred = self.strength - self.strength.mean()
        return [round(MEAN_ELO + ELO_PER_LOGIT * each) for each in centred.tolist()]

    def covariance(self) -> Floats:
        """Of the strengths, best first."""
        whole = bradley_terry.Covariance(self.strength, self._pairs, self._evidence)
        return whole.among(self.order)


def _even_stage(size: int, number: int, blocks: int) -> Stage:
    """Everyone meets their neighbours in a ring or two, which are new at each stage."""
    rng, pairs = Random(number), []
    for _ in range(min(blocks // size, _TABLES_A_BOT)):
        ring = sorted(range(size), key=lambda _: rng.random())
        pairs += [tuple(sorted((ring[at - 1], ring[at]))) for at in range(size)]
    return _stage(Counter(pairs), blocks)


def _contest(standing: Standing, number: int, blocks: int) -> Stage:
    """A pair's claim grows with the doubt about its order, and with how near the top it is."""
    order, covariance = standing.order, standing.covariance()
    strength, own = standing.strength[order], covariance.diagonal()
    variance = np.maximum(own[:, None] + own - 2 * covariance, 1e-12)
    lead = (strength[:, None] - strength) / np.sqrt(variance)  # in standard errors
    surely_ahead = (lead > Z_95).sum(axis=0)
    # As logarithms, since where every order is plain all the claims would round to nothing.
    by_pair = (np.log(variance) - lead**2) / 2 - _TOP_FIRST * np.log1p(surely_ahead)[:, None]
    better, worse = np.triu_indices(len(order), 1)
    claims = by_pair[better, worse]
    lots = _drawn(np.exp(claims - claims.max()), min(blocks, _TABLES_A_BOT * len(order)), number)
    tables = [tuple(sorted((order[better[at]], order[worse[at]]))) for at in lots]
    return _stage(Counter(tables), blocks)


def _stage(lots: Counter[Table], blocks: int) -> Stage:
    """So many blocks, shared among tables by their lots."""
    ends = np.cumsum(list(lots.values())) * blocks // lots.total()
    return Stage(list(lots), _BLOCK, shares=np.diff(ends, prepend=0).tolist())


def _drawn(claims: Floats, lots: int, seed: int) -> list[int]:
    """Evenly spaced lots from a random start, so that claims too small for one get their turn."""
    ends = np.cumsum(claims)
    points = (np.arange(lots) + Random(seed).random()) * ends[-1] / lots
    drawn: list[int] = np.searchsorted(ends, points).tolist()
    return drawn
