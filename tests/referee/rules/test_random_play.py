import copy
import pickle
from random import Random

import pytest

from referee.rules import DECK, Cards, Game, IllegalMoveError, Round, Rules, Turn, round_points
from tests.variants import EVERY_VARIANT, label


@pytest.mark.parametrize("rules", EVERY_VARIANT, ids=label)
def test_what_always_holds_in_a_round(rules):
    rng = Random(label(rules))
    for number in range(12):
        deck = bytes(rng.sample(range(40), 40))
        round = Round.deal(rules, deck, number % rules.players)
        plays, escobas = 0, sum(round.escobas)
        while not round.over:
            undealt = Cards(sum(1 << index for index in deck[40 - round.deck_size :]))
            places = [*round.hands, *round.piles, round.table, undealt]
            assert sorted(card for place in places for card in place) == list(DECK)
            assert round.to_play == (number + plays) % rules.players
            move, table = rng.choice(round.legal_moves()), round.table
            left = table - move.takes if move.takes else table | [move.card]
            round.play(move)
            plays, escobas = plays + 1, escobas + (not left)
        assert plays == 36 and sum(round.escobas) == escobas
        assert sum(card.value for card in left) % 15 == 10
        assert left <= round.piles[round.last_capturer % rules.sides]
        assert sum(map(len, round.piles)) == 40
        totals = [side.total for side in round_points(round.piles, round.escobas, rules)]
        assert round.points() == totals


@pytest.mark.parametrize("rules", EVERY_VARIANT, ids=label)
def test_a_game_shows_each_seat_a_consistent_turn_and_ends_with_one_winner(rules):
    game = Game(rules, seed=label(rules))
    while not game.over:
        turn = game.turn()
        assert turn.leader == turn.round % rules.players
        assert turn.seat == (turn.leader + len(turn.history)) % rules.players
        assert len(turn.unseen) == 36 - len(turn.history) - len(turn.hand)
        if not turn.history:
            leading = max(turn.scores[: rules.sides])
            assert leading < rules.target or turn.scores[: rules.sides].count(leading) > 1
        game.play(turn.rng.choice(turn.legal_moves))
    assert game.places.count(1) == (2 if rules.teams else 1)
    assert game.scores[game.places.index(1)] == max(game.scores) >= rules.target
    with pytest.raises(IllegalMoveError):
        game.turn()


def advanced(plays, seed=1, rules=None):
    game = Game(rules, seed)
    for _ in range(plays):
        turn = game.turn()
        game.play(turn.rng.choice(turn.legal_moves))
    return game


def test_a_seed_repeats_a_game_in_the_compiled_and_the_interpreted_build():
    turn = advanced(50).turn()
    assert (str(turn.hand), turn.scores, turn.seed) == ("3c 11o", [4, 2], 21625936796686)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_everything_pickles(clone):
    game = advanced(45)
    turn = game.turn()
    for value in (turn.hand, turn.legal_moves[0], turn.legal_moves[0].card, turn.history, Rules()):
        assert clone(value) == value
    for twin in (clone(turn), clone(game).turn()):
        for name in ("hand", "table", "history", "captured", "scores", "seed", "last_capturer"):
            assert getattr(twin, name) == getattr(turn, name)
    sample = turn.sample()
    assert clone(sample).playout(Random(1)) == sample.playout(Random(1))


def test_a_copy_of_a_round_is_its_own():
    round = advanced(3).turn().sample()
    hands = round.hands
    round.copy().playout(Random(0), greedy=True)
    assert round.hands == hands and not round.over


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("table", ["", "12b", "12b 7c 3e"])
def test_a_position_written_in_cards_can_be_searched(players, table):
    turn = Turn.from_cards("5o 2c", table, rules=Rules(players=players))
    sample = turn.sample()
    assert sample.legal_moves() == turn.legal_moves
    assert len(sample.playout(turn.rng)) == players and not any(sample.hands)


def test_a_position_cannot_hold_a_card_twice():
    with pytest.raises(ValueError, match="twice"):
        Turn.from_cards("5o", "3e", captured=["5o", ""])
