"""A last hand with cards still hidden, with every seat's moves tried on each deal.

A few cards decide it, which the network judges badly. Here each seat sees how its moves would end,
and only leans to the better ones, since the real seat cannot see the other hands.
"""

import numpy as np

from arena.coach.network import Floats, Forecasts, final_points, leads
from arena.coach.outlook import outlook
from arena.coach.position import PLAYS, Branches, Position
from referee.rules.greedy import greedy_code

_SLIP = 0.3  # a move's odds fall by e for so many points lost
_GAME = 3.0  # the points that a seat would give to turn a lost game into a won one
_LINES_EACH = 40  # for a position, on average; past that, the remaining plays are made greedily


def expected(positions: list[Position], scores: list[int]) -> tuple[Forecasts, Floats]:
    """Each position's points and chance of winning. Sides count from that which has just moved."""
    variant, sides = positions[0].variant, len(scores)
    own, forks = (positions[0].to_play - 1) % sides, []
    most = _LINES_EACH * len(positions)
    while positions[0].played < PLAYS:
        if len(positions) > most:
            positions = [
                each.after(greedy_code(each.legal_codes(), each.table)) for each in positions
            ]
        else:
            branches = Branches(positions)
            forks.append(((positions[0].to_play - own) % sides, branches.starts))
            positions = branches.outcomes

    points = final_points(positions, own)
    game = outlook(points, np.array(scores, np.float32), 0, variant.rules.target)
    merits = [
        leads(np.roll(points, -side, 1)) + _GAME * game.chances(side) for side in range(sides)
    ]
    rows = np.column_stack([*merits, game.chances(), points.reshape(len(points), -1)])
    for side, starts in reversed(forks):
        best = np.repeat(np.maximum.reduceat(rows[:, side], starts), np.diff([*starts, len(rows)]))
        odds = np.exp((rows[:, side] - best) / _SLIP)[:, None]
        rows = np.add.reduceat(odds * rows, starts) / np.add.reduceat(odds, starts)
    return rows[:, sides + 1 :].reshape(len(rows), sides, -1), rows[:, sides]
