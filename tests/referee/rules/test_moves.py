from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.rules import DECK, Card, Cards, Move, NotationError, Rules, legal_moves


def legal(hand, table, **options):
    moves = legal_moves(Cards.parse(hand), Cards.parse(table), Rules(**options))
    return [str(move) for move in moves]


def test_moves_are_listed_by_the_card_played_and_then_by_the_cards_taken():
    assert legal("5o 2c", "12b 7c 3e") == ["2c:3e+12b", "5o:3e+7c", "5o:12b"]


def test_a_player_who_can_capture_may_not_discard():
    assert legal("5o 2c", "12b 4e") == ["5o:12b"]


def test_under_capture_by_card_a_card_that_cannot_capture_may_be_discarded():
    assert legal("5o 2c", "12b 4e", capture="card") == ["2c", "5o:12b"]


def test_a_sota_is_worth_eight():
    assert legal("7o", "10c") == ["7o:10c"]


def test_on_an_empty_table_every_card_is_a_discard():
    assert legal("3o", "") == ["3o"]


def test_three_aces_have_972_ways_to_capture_from_the_even_cards():
    evens = Cards(card for card in DECK if card.value % 2 == 0)
    assert len(legal("1o 1c 1e", str(evens))) == 972


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    cards=st.lists(st.sampled_from(list(DECK)), min_size=3, max_size=13, unique=True),
    held=st.integers(1, 3),
    capture=st.sampled_from(["hand", "card"]),
)
def test_legal_moves_agree_with_brute_force(cards, held, capture):
    hand, table = cards[:held], cards[held:]
    subsets = [each for size in range(1, len(table) + 1) for each in combinations(table, size)]
    captures = [
        Move(card, takes)
        for card in hand
        for takes in subsets
        if card.value + sum(taken.value for taken in takes) == 15
    ]
    discards = [Move(card) for card in hand if card not in [move.card for move in captures]]
    expected = captures + discards if capture == "card" else captures or discards
    assert legal_moves(Cards(hand), Cards(table), Rules(capture=capture)) == sorted(expected)


def test_notation_reads_back_in_any_order_and_is_written_lowest_first():
    assert str(Move.parse("5O:7c+3e")) == "5o:3e+7c"
    assert [str(card) for card in Cards.parse("12b 1c 1o 10e")] == ["1o", "1c", "10e", "12b"]
    sota = Card.parse("10c")
    assert (sota.number, sota.value, sota.suit, sota.index) == (10, 8, "copas", 29)


@pytest.mark.parametrize("text", ["", "8o", "7x", "5o:", "5o:5o", "5o:3e+3e", "5o 3e"])
def test_text_that_is_no_move_is_a_notation_error(text):
    with pytest.raises(NotationError):
        Move.parse(text)


def test_cards_behave_as_a_set():
    a, b = Cards.parse("1o 2o"), Cards.parse("2o 3o")
    assert [str(each) for each in (a | b, a & b, a - b, a ^ b)] == ["1o 2o 3o", "2o", "1o", "1o 3o"]
    assert a & b < a <= a and a >= a & b and not a <= b
    assert Card.parse("1o") in a and Card.parse("1o") not in b and not Cards()
    assert {a: 1}[Cards.parse("2o 1o")] == 1 and a.mask == 0b10001
    assert max(a) == Card.parse("2o")
