import os
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from operator import ge
from pathlib import Path
from random import Random

import numpy as np
import pytest

from arena.coach import evaluate, is_compiled, judge
from arena.coach import features as columns
from arena.coach.encoding import COLUMNS, features
from arena.coach.hidden import likely_deals
from arena.coach.network import SHIPPED, network_for
from arena.coach.outlook import outlook
from arena.coach.position import Position
from arena.coach.turns import positions_in_hand
from arena.sdk import DECK, OROS, SEVENS, Card, Cards, Game, Move, Round, Rules, Turn, play
from referee import compiled
from sample_bots.learned import bot as learned
from sample_bots.random import bot as aimless
from tests.arena.coach.played import TABLES, turns
from tests.variants import EVERY_VARIANT, label


def best(turn, effort=0):
    values = evaluate(turn, effort)
    return str(max(values, key=values.get))


def after(round, move):
    following = round.copy()
    following.play(move)
    return following


def perfect_lead(round, side):
    if round.over:
        return round.points()[side] - round.points()[1 - side]
    leads = [perfect_lead(after(round, move), side) for move in round.legal_moves()]
    return max(leads) if round.to_play == side else min(leads)


def python(code, **variables):
    command = [sys.executable, "-c", code]
    environment = os.environ | variables
    return subprocess.check_output(
        command, text=True, env=environment, cwd=Path(compiled.ENGINE.folder).parent
    )


@pytest.mark.parametrize("rules", EVERY_VARIANT, ids=label)
def test_a_position_follows_the_referees_rules(rules):
    rng = Random(label(rules))
    round = Round.deal(rules, bytes(rng.sample(range(40), 40)), 1)
    position = Position.opening(round)
    while not round.over:
        assert position.legal_codes() == round.legal_codes()
        for seat, hand in enumerate(round.hands):
            assert position.hand_size(seat) == len(hand)
            assert not hand.mask & position.ruled_out[seat]
        code = rng.choice(round.legal_codes())
        round.play_code(code)
        position = position.after(code)
        if position.between_hands():
            position = position.holding(round.hand_masks.copy())
    assert (position.final_piles(), position.escobas) == (round.piles, round.escobas)


@pytest.mark.parametrize("rules", EVERY_VARIANT, ids=label)
def test_every_legal_move_of_every_variant_gets_a_value_and_a_row(rules):
    for number, turn in enumerate(turns(rules, label(rules))):
        values, rows = evaluate(turn, 0.05 * (number % 5 == 0)), features(turn)
        assert list(values) == turn.legal_moves and all(abs(v) < 15 for v in values.values())
        assert rows.shape == (len(values), COLUMNS) and 0 <= rows.min() <= rows.max() <= 1


@pytest.mark.parametrize("options", [{}, {"capture": "card"}, {"sevens": "setenta"}])
def test_values_in_the_last_hand_of_two_players_are_exact(options):
    for seed in range(12):
        for turn in list(turns(Rules(**options), seed))[30:]:
            known = turn.sample()
            exact = {move: perfect_lead(after(known, move), turn.side) for move in turn.legal_moves}
            assert evaluate(turn) == evaluate(turn, 1) == pytest.approx(exact, abs=0.2)
            assert {move: judged.lead for move, judged in judge(turn).items()} == exact


@pytest.mark.parametrize(("rivals_score", "right"), [(0, "5c:1e+2e+7c"), (17, "5c:12o")])
def test_the_last_hand_is_played_for_the_game_even_at_the_cost_of_points(rivals_score, right):
    """Taking the seven ends the round 2-4, and taking the oro 0-3. The rival holds the 5b."""
    table = "1e 2e 7c 12o"
    taken = DECK - Cards.parse(f"5c 5b {table}")
    mine = Cards.parse("7e 1o 2o 3o 4o") | [*taken - OROS - SEVENS][:13]
    piles = [str(mine), str(taken - mine)]
    assert best(Turn.from_cards("5c", table, captured=piles, scores=[0, rivals_score])) == right


@pytest.mark.parametrize(("scores", "sign"), [([20, 18], -1), ([18, 20], 1)])
def test_a_gamble_costs_a_side_in_front_and_pays_one_behind(scores, sign):
    shared = [[0, 1, 0, 1, 0], [0, 0, 1, 0, 1]]
    gamble = [[0, 0.5, 0.5, 0.5, 0.5]] * 2
    ahead = outlook(np.array([shared, gamble]), np.array([scores] * 2), np.full(2, 0.2), 21)
    assert sign * np.diff(ahead.chances()) > 0.005


@pytest.mark.parametrize("scores", [[20, 5], [5, 20]])
def test_in_a_game_that_is_all_but_decided_a_gamble_changes_nothing(scores):
    shared = [[0, 1, 0, 1, 0], [0, 0, 1, 0, 1]]
    gamble = [[0, 0.5, 0.5, 0.5, 0.5]] * 2
    ahead = outlook(np.array([shared, gamble]), np.array([scores] * 2), np.full(2, 0.2), 21)
    assert abs(np.diff(ahead.chances())) < 0.001


@pytest.mark.parametrize(("scores", "sign"), [([15, 20, 13], -1), ([15, 17, 5], 1)])
def test_with_three_sides_risk_is_judged_against_the_rival_whose_place_is_in_doubt(scores, sign):
    shared = [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 0]]
    gamble = [[0, *[1 / 3] * 3, 0]] * 3
    ahead = outlook(np.array([shared, gamble]), np.array([scores] * 2), np.full(2, 0.2), 21)
    assert sign * np.diff(ahead.chances()) > 0.002


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_moves_are_ranked_by_the_chance_of_winning_and_values_follow(rules):
    overruled = 0
    for turn in (each for seed in range(12) for each in turns(replace(rules, target=4), seed)):
        judged, values = judge(turn), evaluate(turn)
        merits = [(each.chance, each.lead) for each in judged.values()]
        assert merits == sorted(merits, reverse=True)
        assert max(values, key=values.get) == next(iter(judged))
        overruled += merits[0][1] < max(lead for _, lead in merits)
    assert overruled


@pytest.mark.parametrize("rules", [*TABLES, Rules(capture="card")], ids=label)
def test_of_two_captures_that_are_alike_the_one_without_the_oro_is_never_preferred(rules):
    def alike(one, other):
        values = [[card.value for card in [each.card, *each.takes]] for each in (one, other)]
        oros = [(each.takes | [each.card]) & OROS for each in (one, other)]
        return one.takes and values[0] == values[1] and oros[0] - oros[1] and not oros[1] - oros[0]

    pairs = 0
    for turn in (each for seed in range(60) for each in turns(rules, seed)):
        if found := [pair for pair in permutations(turn.legal_moves, 2) if alike(*pair)]:
            judged = judge(turn, 0.05 * (pairs % 4 == 0))
            for with_oro, without in found:
                assert all(map(ge, judged[with_oro], judged[without]))
                assert without != next(iter(judged))
            pairs += len(found)
    assert pairs > 100


@pytest.mark.parametrize(
    ("hand", "table", "right"),
    [
        ("5o 2c 1e", "12b", "5o:12b"),
        ("10c 4e 12b", "7o 7c 12e 12c", "10c:7o"),
        ("7o 12b 12c", "12e 11c", "12c"),
    ],
)
@pytest.mark.parametrize("effort", [0, 0.3])
def test_it_makes_the_moves_that_any_player_would(hand, table, right, effort):
    assert best(Turn.from_cards(hand, table), effort) == right


@pytest.mark.parametrize("rules", TABLES, ids=label)
@pytest.mark.parametrize("hand", ["5o", "5o 2c", "5o 2c 1e"])
@pytest.mark.parametrize("table", ["", "12b", "3c 3e", "12b 12c 7c 3e"])
def test_a_position_written_by_hand_is_valued_however_few_cards_it_names(rules, hand, table):
    turn = Turn.from_cards(hand, table, rules=rules)
    assert list(evaluate(turn, 0.05)) == turn.legal_moves and features(turn).max() == 1


def test_a_table_of_twenty_cards_is_valued_even_in_the_last_hand():
    evens = Cards(card for card in DECK if card.value % 2 == 0)
    hand, rival = Cards.parse("1o 1c 3e"), Cards.parse("1e 1b 3o")
    piles = [str(DECK - evens - hand - rival), ""]
    turn = Turn.from_cards(str(hand), str(evens), captured=piles, last_capturer=0)
    assert turn.deck_size == 0 and len(evaluate(turn)) == len(turn.legal_moves) > 500


@pytest.mark.parametrize("effort", [-1, float("nan")])
def test_an_effort_that_makes_no_sense_is_refused(effort):
    with pytest.raises(ValueError, match="effort is 0 or more"):
        evaluate(Game(seed=1).turn(), effort)


def test_effort_has_a_ceiling():
    turn = Turn.from_cards("7o 12b 11c", "12e 11e")
    assert evaluate(turn, float("inf")) == evaluate(turn, 30)


def test_features_tell_the_chance_of_leaving_an_escoba():
    turn = Turn.from_cards("1c 12b 12c", "3e")
    chance = features(turn)[:, columns.THREATS + 1]
    # After 1c no card sweeps 4. After a rey, any of four twos among 36 cards sweeps 13.
    assert chance == pytest.approx([0, *[1 - 32 * 31 * 30 / (36 * 35 * 34)] * 2], abs=0.005)


def test_a_rival_that_left_the_7_de_oros_on_the_table_is_thought_not_to_hold_a_sota():
    hand, rival, table = "12e 12c 12b", "5c 2e 3b", "7o 12o 11b 11c"
    cards = [[*Cards.parse(each)] for each in (rival, hand)]
    first = [card for pair in zip(*cards, strict=True) for card in pair] + [*Cards.parse(table)]
    round = Round.deal(Rules(), bytes(card.index for card in [*first, *DECK - first]), 0)
    round.play(Move.parse("5c:12o"))
    turn = round.turn()
    deals = likely_deals(turn, positions_in_hand(turn), network_for(turn.rules), 1000)

    def chance_of(name):
        value = Card.parse(name).value
        held = [any(card.value == value for card in Cards(hands[0])) for hands in deals.hands]
        return np.average(held, weights=deals.weights)

    assert deals.complete and chance_of("10c") < chance_of("4c") / 3


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_learned_routs_random_play(rules):
    choosers = [learned.choose, *[aimless.choose] * (rules.sides - 1)]
    assert play(choosers, 24, rules, seed=1).lead[0] > 0.4


def test_the_weights_are_under_a_megabyte():
    assert SHIPPED.stat().st_size < 1_000_000


def test_the_referee_and_the_sdk_load_none_of_the_coach():
    loaded = python("import sys, arena.sdk, referee.play.match; print(*sys.modules)").split()
    assert not [name for name in loaded if name.startswith(("arena.coach", "numpy"))]


@pytest.mark.skipif(not compiled.in_use(), reason="this machine has no C compiler")
def test_it_gives_the_same_values_uncompiled():
    code = """if True:
        from arena.coach import evaluate, is_compiled, judge
        from tests.arena.coach.played import TABLES, turns
        print(is_compiled())
        for rules in TABLES:
            print([evaluate(turn, 0.03) for turn in turns(rules, 1)])
    """
    said, *values = python(code, ARENA_INTERPRETED="1").splitlines()
    assert is_compiled() and said == "False"
    assert values == [str([evaluate(turn, 0.03) for turn in turns(each, 1)]) for each in TABLES]
