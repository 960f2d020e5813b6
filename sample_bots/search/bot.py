"""Monte Carlo search: deals the hidden cards many times, and plays each move out on every deal.

python bot.py [EFFORT]     1 by default; more is stronger and slower
"""

import sys
from math import ceil, exp, log2, sqrt

from arena.sdk import Move, Round, Turn, is_compiled, run

PLAYOUTS = 1300 if is_compiled() else 100  # for each decision
ROUND_SPREAD = 3.0  # how far one round moves the lead between two sides, in points


def chance_to_win(turn: Turn, points: list[int], side: int) -> float:
    """A side's expected share of its head-to-head results, once the round ends with these points.

    Near the target a lead is worth more, since few rounds are left in which to lose it.
    """
    totals = [score + won for score, won in zip(turn.scores, points, strict=False)]
    rounds_left = max(turn.rules.target - max(totals), 0) * len(totals) / 7
    spread = ROUND_SPREAD * sqrt(rounds_left + 0.3) if rounds_left else 0.3
    leads = (totals[side] - total for rival, total in enumerate(totals) if rival != side)
    return sum(1 / (1 + exp(min(-1.7 * lead / spread, 50))) for lead in leads) / (len(totals) - 1)


def solve(turn: Turn, round: Round) -> list[int]:
    """The round's points if everyone plays the last hand perfectly."""
    if round.over:
        return round.points()
    side = round.to_play % turn.rules.sides
    outcomes = (solve(turn, after(round, move)) for move in round.legal_moves())
    return max(outcomes, key=lambda points: chance_to_win(turn, points, side))


def after(round: Round, move: Move) -> Round:
    following = round.copy()
    following.play(move)
    return following


def choose(turn: Turn, playouts: int = PLAYOUTS) -> Move:
    side, rng = turn.side, turn.rng
    if turn.deck_size == 0 and turn.rules.players == 2:  # the unseen cards are the rival's hand
        known = turn.sample()
        return max(
            turn.legal_moves,
            key=lambda move: chance_to_win(turn, solve(turn, after(known, move)), side),
        )

    # Sequential halving: each stage drops the worse half, so close moves get most of the playouts.
    values: dict[tuple[int, ...], float] = {}
    totals = dict.fromkeys(turn.legal_moves, 0.0)
    stages = ceil(log2(len(totals)))
    reserve = turn.time_left / 2
    while len(totals) > 1:
        for _ in range(max(playouts // stages // len(totals), 1)):
            deal = turn.sample()  # the same for every move, so that luck cancels
            for move in totals:
                points = after(deal, move).playout(rng, greedy=True)
                key = tuple(points)
                if key not in values:
                    values[key] = chance_to_win(turn, points, side)
                totals[move] += values[key]
            if turn.time_left < reserve:  # only on a short clock or a very slow machine
                return max(totals, key=totals.__getitem__)
        best = sorted(totals, key=totals.__getitem__, reverse=True)[: ceil(len(totals) / 2)]
        totals = {move: totals[move] for move in best}
    return next(iter(totals))


if __name__ == "__main__":
    effort = float(sys.argv[1]) if len(sys.argv) > 1 else 1
    run(lambda turn: choose(turn, round(effort * PLAYOUTS)))
