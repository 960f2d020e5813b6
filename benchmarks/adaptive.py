"""The games that a round robin needs to be as right about the podium as `adaptive` is.

The truth is the order that an endless round robin would give. A bot's error is how many places
it is from its true one. Each field is a table of the chances that a block is lost, split or won.
"""

from collections.abc import Iterator
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np

from arena.ratings import Summary, bradley_terry
from arena.ratings.evidence import Evidence, Floats, Match
from arena.ratings.head_to_head import HeadToHead, head_to_head
from arena.ratings.ranks import rate
from arena.ratings.scale import ELO_PER_LOGIT, MEAN_ELO
from arena.sdk import SIETE_DE_OROS, Card, Game, Move
from arena.server.tournaments.formats.adaptive import WIDER, Adaptive
from arena.server.tournaments.formats.format import Field, StageResult
from referee.results import POINT_KINDS

_SPREAD_ELO = 120
_PODIUM = 3
_Rng = np.random.Generator


class Outcome(NamedTuple):
    """Means over the fields."""

    podium_error: float
    whole_error: float
    covered: float
    """The share of the 95% intervals that held the true rating."""
    podium_covered: float
    podium_saving: float
    """The games of a round robin with the same error, over the budget."""
    whole_saving: float

    def __str__(self) -> str:
        return (
            f"{self.podium_saving:.1f}x for the top three (error {self.podium_error:.2f}), "
            f"{self.whole_saving:.1f}x for the whole order (error {self.whole_error:.2f}); "
            f"intervals cover {self.covered:.1%}, and {self.podium_covered:.1%} in the top three"
        )


def simulated() -> Iterator[str]:
    for size, budget, fields in (30, 8_700, 400), (300, 179_400, 30):
        rng = np.random.default_rng(size)
        outcome = compare([by_elo(size, rng) for _ in range(fields)], budget, rng)
        yield f"{size} bots, {budget:,} games: {outcome}"


def by_elo(size: int, rng: _Rng) -> Floats:
    strength = rng.normal(0, _SPREAD_ELO / ELO_PER_LOGIT, size)
    win = 1 / (1 + np.exp(strength - strength[:, None]))
    return np.stack([(1 - win) ** 2, 2 * win * (1 - win), win**2], axis=-1)


def compare(fields: list[Floats], budget: int, rng: _Rng) -> Outcome:
    truths, errors, covered = [_true_elo(chances) for chances in fields], [], []
    for chances, truth in zip(fields, truths, strict=True):
        evidence = Evidence(len(truth), play_adaptive(chances, budget, rng))
        rated = rate(evidence, head_to_head(evidence), [True] * len(truth), WIDER)
        elo, low, high = np.array([rated[bot][1:4] for bot in range(len(truth))]).T
        errors.append(_errors(elo, truth))
        covered.append(((low <= truth) & (truth <= high))[np.argsort(-truth)])
    podium, whole = np.mean(errors, axis=0)

    pairs = len(truths[0]) * (len(truths[0]) - 1) // 2
    blocks = np.unique(np.ceil(budget / pairs / 2 * 2.0 ** np.arange(-2, 6))).astype(int)
    curve = np.array([_round_robin_errors(fields, truths, each, rng) for each in blocks])

    def saving(error: float, column: int) -> float:
        """Read off the round robin's curve, which is nearly straight in logarithms."""
        known = -np.log(np.maximum(curve[:, column], 1e-9))
        return float(np.exp(np.interp(-np.log(error), known, np.log(2 * pairs * blocks))) / budget)

    coverage = float(np.mean(covered)), float(np.array(covered)[:, :_PODIUM].mean())
    return Outcome(podium, whole, *coverage, saving(podium, 0), saving(whole, 1))


def play_adaptive(chances: Floats, budget: int, rng: _Rng) -> list[Match]:
    format, field = Adaptive(budget, None), Field(len(chances), 2, 2)
    results: list[StageResult] = []
    while stage := format.next_stage(field, results):
        blocks = np.array(stage.shares) * stage.games // 2
        drawn = rng.multinomial(blocks, chances[*np.array(stage.tables).T]).tolist()
        matches = list(zip(stage.tables, map(summary_of, drawn), strict=True))
        results.append(StageResult(stage.tables, matches))
    return [match for result in results for match in result.matches]


def summary_of(times: list[int]) -> Summary:
    """Of a match whose first bot lost, split and won so many blocks."""
    lost, split, won = times
    return {
        "games": 2 * sum(times),
        "blocks": [[each, 2, 2 * wins] for wins, each in enumerate(times) if each],
        "wins": [split + 2 * won, split + 2 * lost],
        "faults": [0, 0],
        "points": [[0] * len(POINT_KINDS)] * 2,
        "decisions": [0, 0],
        "seconds": [0, 0],
    }


def _round_robin_errors(
    fields: list[Floats], truths: list[Floats], blocks: int, rng: _Rng
) -> Floats:
    """Where all meet all alike, the order of the ratings is that of the wins."""
    size, errors = len(truths[0]), []
    first, second = np.triu_indices(size, 1)
    for chances, truth in zip(fields, truths, strict=True):
        for _ in range(3):
            won = rng.multinomial(blocks, chances[first, second]) @ [0, 1, 2]
            wins = np.bincount(first, won, size) + np.bincount(second, 2 * blocks - won, size)
            errors.append(_errors(wins + rng.random(size), truth))
    mean: Floats = np.mean(errors, axis=0)
    return mean


def _errors(estimate: Floats, truth: Floats) -> tuple[float, float]:
    """Of the true top three, and of all."""
    ranks = np.argsort(np.argsort(-estimate[np.argsort(-truth)]))
    off = np.abs(ranks - np.arange(len(ranks)))
    return float(off[:_PODIUM].mean()), float(off.mean())


def _true_elo(chances: Floats) -> Floats:
    bot, rival = np.nonzero(~np.eye(len(chances), dtype=bool))
    games = np.full(len(bot), 1e4)
    won = games * (chances[bot, rival] @ [0, 0.5, 1])
    strength = bradley_terry.fit(len(chances), HeadToHead(bot, rival, games, won, won, won))
    elo: Floats = MEAN_ELO + ELO_PER_LOGIT * (strength - strength.mean())
    return elo


_POOL, _FIELD, _POOL_BLOCKS = 24, 21, 150
_BLIND_SPOT = 0.12
"""How many more of its moves a bot of the circle makes at random, against the bot that beats it."""


def real() -> Iterator[str]:
    for name, wary in ("greedy bots", False), ("some wary of escobas", True):
        yield from (f"{name}, {line}" for line in from_games(*play_pool(wary)))


def from_games(plain: Floats, circled: Floats, circle: list[int]) -> Iterator[str]:
    """Each field is the circle and some of the others. Both plans draw from the same games."""
    rng, budget = np.random.default_rng(0), 20 * _FIELD * (_FIELD - 1) // 2
    others = [bot for bot in range(_POOL) if bot not in circle]
    picks = [rng.permutation([*circle, *rng.permutation(others)][:_FIELD]) for _ in range(200)]
    scores = [circled[circle[at - 1], circle[at]] @ [0, 0.5, 1] for at in range(_PODIUM)]
    in_circle = f"the best three in a circle ({', '.join(f'{each:.0%}' for each in scores)})"
    for name, pool in ("as they are", plain), (in_circle, circled):
        yield f"{name}: {compare([pool[np.ix_(pick, pick)] for pick in picks], budget, rng)}"


def play_pool(wary: bool) -> tuple[Floats, Floats, list[int]]:
    """Each pair's games, once. Then the best three meet again, each with a blind spot."""
    bots = [_Bot(Random(number), wary and number % 2 == 1) for number in range(_POOL)]
    plain = np.zeros((_POOL, _POOL, 3))
    for first, second in combinations(range(_POOL), 2):
        plain[first, second] = _meet(bots[first], bots[second], f"{first}-{second}")
        plain[second, first] = plain[first, second, ::-1]
    circled, circle = plain.copy(), np.argsort(-(plain @ [0, 1, 2]).sum(axis=1))[:3].tolist()
    for winner, loser in zip(circle, [*circle[1:], circle[0]], strict=True):
        circled[winner, loser] = _meet(bots[winner], bots[loser], f"o{winner}", _BLIND_SPOT)
        circled[loser, winner] = circled[winner, loser, ::-1]
    return plain, circled, circle


class _Bot:
    """Like `greedy`, with its own idea of what cards are worth, and some moves at random.

    A wary one also avoids leaving a table that one card can sweep.
    """

    def __init__(self, rng: Random, wary: bool) -> None:
        self.careless = rng.betavariate(2, 4)
        self._oro, self._seven, self._siete, self._escoba = (
            usual * rng.lognormvariate(0, 0.6) for usual in (0.15, 0.3, 1, 1)
        )
        self._fear = wary * rng.uniform(0.1, 0.8)
        self._gains: dict[Move, float] = {}

    def choose(self, game: Game, moves: list[Move]) -> Move:
        table = game.turn().table
        worth = sum(card.value for card in table) if self._fear else 0

        def merit(move: Move) -> float:
            left = worth + move.card.value - 15 * bool(move.takes)
            sweeps = bool(table) and move.takes == table
            return self._gain(move) + self._escoba * sweeps - self._fear * (5 <= left < 15)

        return max(moves, key=merit)

    def _gain(self, move: Move) -> float:
        if move not in self._gains:
            own = self._prize(move.card)
            self._gains[move] = own + sum(map(self._prize, move.takes)) if move.takes else -own
        return self._gains[move]

    def _prize(self, card: Card) -> float:
        suit, number = self._oro * (card.suit == "oros"), self._seven * (card.number == 7)
        return 0.07 + suit + number + self._siete * (card == SIETE_DE_OROS)


def _meet(first: _Bot, second: _Bot, seed: str, blind_spot: float = 0) -> Floats:
    """The shares of their blocks in which the first won no game, one and both."""
    rng, times = Random(seed), np.zeros(3)
    players = [(first, first.careless), (second, second.careless + blind_spot)]
    for block in range(_POOL_BLOCKS):
        wins = 0
        for seat in (0, 1):
            game = Game(seed=f"{seed}-{block}")
            while not game.over:
                moves, (bot, careless) = game.legal_moves(), players[game.to_play != seat]
                at_random = len(moves) == 1 or rng.random() < careless
                game.play(rng.choice(moves) if at_random else bot.choose(game, moves))
            wins += game.places[seat] == 1
        times[wins] += 1
    return times / _POOL_BLOCKS
