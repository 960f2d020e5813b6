from itertools import combinations
from random import Random
from statistics import fmean

import numpy as np
import pytest

from arena.coach import judge, last_deal, search
from arena.coach.endgame import endings, game_result
from arena.coach.network import final_points
from arena.coach.turns import positions_in_hand
from arena.sdk import Game, Rules
from referee.rules import masks
from tests.arena.coach.played import turns


def every_last_deal(position, scores):
    """The points of each, from the seat to play, by the solver that uses the referee's rules."""
    deck, seat = position.unseen(0), position.to_play
    for cards in combinations(masks.indexes(deck), 3):
        hand = sum(1 << card for card in cards)
        dealt = position.holding([0, hand] if seat else [hand, 0])
        options = final_points(endings(dealt, dealt.legal_codes(), scores), seat).sum(axis=2)
        yield max(merit(each, scores[:: -1 if seat else 1]) for each in options.tolist())


def merit(points, scores):
    totals = [int(score + won) for score, won in zip(scores, points, strict=True)]
    return game_result(totals, 0, 21), points[0] - points[1]


def points_of(ending):
    sides = (ending >> shift & (1 << last_deal.SIDE_BITS) - 1 for shift in (0, last_deal.SIDE_BITS))
    return [side % 32 + (side >> last_deal.ESCOBA_BITS).bit_count() for side in sides]


@pytest.mark.parametrize("options", [{}, {"capture": "card"}, {"sevens": "majority"}])
def test_the_quick_solver_agrees_with_the_referees_rules_on_every_last_deal(options):
    for seed in range(10):
        turn, scores = (
            list(turns(Rules(**options), seed))[29],
            Random(seed).choices(range(14, 21), k=2),
        )
        position = positions_in_hand(turn)[-1].after(turn.legal_moves[0].code)
        found = [merit(points_of(end), scores) for end in last_deal.endings([position], scores)]
        assert found == list(every_last_deal(position, scores))


def test_a_search_knows_the_last_play_before_the_last_deal_exactly():
    choices = [
        turn for seed in range(120) if len((turn := list(turns(Rules(), seed))[29]).legal_moves) > 1
    ]
    searched = [turn for turn in choices if judge(turn, 1) != judge(turn)]
    assert len(searched) > 3
    for turn in searched:
        move, judged = next(iter(judge(turn, 1).items()))
        position = positions_in_hand(turn)[-1].after(move.code)
        rivals = fmean(lead for _, lead in every_last_deal(position, [0, 0]))
        assert judged.lead == pytest.approx(-rivals, abs=0.002)


def test_dropping_moves_early_costs_next_to_nothing(monkeypatch):
    game, seen = Game(Rules(), 1), []
    for _ in range(24):
        seen.append((game.turn(), next(iter(judge(game.turn(), 4)))))
        game.play(seen[-1][1])
    monkeypatch.setattr(search, "_LEAST_FIRST", np.inf)
    in_full = [(judge(turn, 4), move) for turn, move in seen]
    assert sum(max(j.lead for j in all.values()) - all[move].lead for all, move in in_full) < 0.1
