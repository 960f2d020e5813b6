from math import exp
from random import Random

import numpy as np
import pytest

from arena.coach import judge, last_hand
from arena.coach.turns import positions_in_hand
from arena.sdk import Rules
from tests.arena.coach.played import TABLES, turns


def leaning(round, variant):
    """Each side's points, by the referee's rules, far from the target and with `_GAME` at 0."""
    if round.over:
        return np.array(round.points(), float)
    ends, side = [], round.to_play % round.rules.sides
    for move in {variant.move_likeness(m.code): m for m in round.legal_moves()}.values():
        after = round.copy()
        after.play(move)
        ends.append(leaning(after, variant))
    leads = [end[side] - (end.sum() - end[side]) / (len(end) - 1) for end in ends]
    return np.average(ends, axis=0, weights=[exp(lead / last_hand._SLIP) for lead in leads])


def last_hand_dealt(rules, seed, late):
    """The round and the position after the first legal move, so many plays into the last hand."""
    turn = list(turns(rules, seed))[36 - 3 * rules.players + late]
    round = turn.sample(Random(seed))
    round.play(turn.legal_moves[0])
    position = positions_in_hand(turn)[-1].after(turn.legal_moves[0].code)
    return turn.side, round, position.holding(round.hand_masks.copy())


@pytest.mark.parametrize("rules", TABLES[1:], ids=["three", "four", "teams"])
def test_each_seat_leans_to_its_better_moves(rules, monkeypatch):
    monkeypatch.setattr(last_hand, "_GAME", 0)
    monkeypatch.setattr(last_hand, "_LINES_EACH", 10**6)
    for seed in range(12):
        side, round, position = last_hand_dealt(rules, seed, late=seed % 4)
        points, _ = last_hand.expected([position], [0] * rules.sides)
        wanted = np.roll(leaning(round, position.variant), -side)
        assert points[0].sum(axis=1) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize(("scores", "chance"), [([40, 20, 20], 1), ([20, 40, 0], 0.5)])
def test_the_chance_is_that_of_the_side_that_has_just_moved(scores, chance):
    _, _, position = last_hand_dealt(Rules(3), 1, late=1)
    assert last_hand.expected([position], scores)[1] == pytest.approx([chance], abs=0.001)


def test_too_many_lines_are_still_played_to_the_end(monkeypatch):
    monkeypatch.setattr(last_hand, "_LINES_EACH", 0)
    side, round, position = last_hand_dealt(Rules(4), 2, late=0)
    points, _ = last_hand.expected([position], [0] * 4)
    assert points[0].sum(axis=1).tolist() == np.roll(round.playout(Random(), True), -side).tolist()


def test_a_search_of_a_last_hand_goes_through_it(monkeypatch):
    choices = [
        t for seed in range(9) if len((t := list(turns(Rules(3), seed))[27]).legal_moves) > 1
    ]
    before = [judge(turn, 1) for turn in choices]
    monkeypatch.setattr(last_hand, "_SLIP", 100)
    assert [judge(turn, 1) for turn in choices] != before
