import pytest

from referee.rules import DECK, OROS, Cards, IllegalMoveError, Move, Round, Rules, round_points
from referee.rules.scoreboard import Scoreboard


def points(kind, *piles, **options):
    rules = Rules(players=len(piles), **options)
    piles = [Cards.parse(pile) if isinstance(pile, str) else Cards(pile) for pile in piles]
    return [getattr(side, kind) for side in round_points(piles, [0] * len(piles), rules)]


@pytest.mark.parametrize(
    ("piles", "most", "majority"),
    [
        (["7o 7c", "7e 7b"], [1, 1], [0, 0]),
        (["7o 7c", "7e 7b", ""], [1, 1, 0], [0, 0, 0]),
        (["7o 7c", "7e", "7b"], [1, 0, 0], [1, 0, 0]),
        (["7o", "7c", "7e", "7b"], [1, 1, 1, 1], [0, 0, 0, 0]),
    ],
)
def test_a_tie_in_sevens_scores_for_all_unless_a_majority_is_needed(piles, most, majority):
    assert points("sevens", *piles) == most
    assert points("sevens", *piles, sevens="majority") == majority


def test_a_tie_in_cards_or_oros_scores_for_nobody():
    deck, oros = list(DECK), list(OROS)
    assert points("cards", deck[:20], deck[20:]) == [0, 0]
    assert points("cards", deck[:19], deck[19:]) == [0, 1]
    assert points("oros", oros[:4], oros[4:8], oros[8:]) == [0, 0, 0]
    assert points("oros", oros[:4], oros[4:7], oros[7:]) == [1, 0, 0]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("7o 6c 6e 12b", "6o 7c 1e 7b", [0, 1]),
        ("7o 7c 7e", "2o 2c 2e 2b", [0, 1]),
        ("1o 1c 1e 1b", "5o 5c 5e 5b", [1, 0]),
        ("7o 7c 6e 6b", "6o 6c 7e 7b", [0, 0]),
        ("7o", "7c", [0, 0]),
    ],
)
def test_setenta_adds_the_best_card_of_each_suit(first, second, expected):
    assert points("sevens", first, second, sevens="setenta") == expected


def test_the_total_counts_escobas_and_the_siete_de_oros():
    piles = [Cards.parse("7o"), Cards.parse("1c 2c")]
    assert round_points(piles, [2, 0], Rules()) == [(2, 1, 1, 1, 0, 5), (0, 0, 0, 0, 1, 1)]


def board(*totals, faulted=()):
    scores = Scoreboard(Rules(players=len(totals)))
    for side in faulted:
        scores.forfeit(side)
    scores.add_round(list(totals))
    return scores


@pytest.mark.parametrize(
    ("totals", "over"),
    [((23, 22), True), ((21, 21), False), ((25, 25, 10), False), ((20, 19), False)],
)
def test_a_game_ends_when_one_side_is_highest_at_the_target(totals, over):
    assert board(*totals).over == over


def test_equal_totals_share_a_place():
    assert board(21, 9, 9, 3).places() == [1, 2, 2, 4]


def test_a_side_that_faulted_comes_last_and_neither_ends_nor_ties_the_game():
    assert not board(30, 5, 4, faulted=[0]).over
    tied = board(21, 21, 4, faulted=[0])
    assert tied.over and tied.places() == [3, 1, 2]


def test_the_game_ends_at_once_when_one_side_is_left():
    scores = Scoreboard(Rules(players=3))
    scores.forfeit(1)
    assert not scores.over
    scores.forfeit(0)
    assert scores.over and scores.places()[2] == 1


def dealt(front, leader=0, **options):
    first = [next(iter(Cards.parse(name))) for name in front.split()]
    deck = bytes(card.index for card in [*first, *(DECK - first)])
    return Round.deal(Rules(**options), deck, leader)


def test_cards_go_out_one_at_a_time_from_the_leader_and_then_to_the_table():
    round = dealt("1o 2o 3o 4o 5o 6o 7o 10o 11o 12o", leader=1)
    assert [str(hand) for hand in round.hands] == ["2o 4o 6o", "1o 3o 5o"]
    assert (str(round.table), round.to_play, round.deck_size) == ("7o 10o 11o 12o", 1, 30)


@pytest.mark.parametrize(("table", "escobas"), [("1c 2c 5c 7c", 1), ("5c 6c 11c 12c", 2)])
def test_the_dealer_takes_an_opening_table_only_under_that_option(table, escobas):
    front = f"1o 2o 3o 4o 5o 6o {table}"
    assert dealt(front).escobas == [0, 0]
    round = dealt(front, opening_escoba=True)
    assert (round.escobas, str(round.piles[1]), round.last_capturer) == ([0, escobas], table, 1)
    assert not round.table


def test_emptying_the_table_is_an_escoba_and_discarding_on_it_is_not():
    round = dealt("7o 3o 12o 4o 11o 6o 1c 2c 1e 4c")
    round.play(Move.parse("7o:1c+1e+2c+4c"))
    round.play(Move.parse("3o"))
    assert (round.escobas, str(round.table)) == ([1, 0], "3o")
    with pytest.raises(IllegalMoveError, match="Legal moves: 11o 12o"):
        round.play(Move.parse("7o"))


@pytest.mark.parametrize(
    "options",
    [{"players": 5}, {"teams": True}, {"target": 0}, {"target": 201}, {"sevens": "all"}],
)
def test_impossible_rules_are_refused(options):
    with pytest.raises(ValueError, match="not"):
        Rules(**options)
