"""Each sentence is read as it is shown, and checked by the referee's rules alone."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from string import Formatter

import pytest

from arena.cli.review_output import show_play
from arena.coach.evaluation import Evaluation
from arena.coach.reasons import reason
from arena.coach.review import review_game
from arena.coach.turns import positions_in_hand
from arena.i18n import word
from arena.sdk import DECK, OROS, SEVENS, SIETE_DE_OROS, Cards, Move, Rules, Turn
from arena.words.cards import card_name
from referee.records.replay import turn_at
from tests.arena.coach.played import TABLES, record

NAMED = {card_name(card): card for card in DECK}
NAME = re.compile("|".join(NAMED))
VARIANTS = [Rules(), Rules(), *TABLES, Rules(capture="card"), Rules(sevens="setenta")]
PRIZES = {"siete_de_oros": Cards([SIETE_DE_OROS]), "seven": SEVENS, "oros": OROS}


def cards(text):
    return Cards(NAMED[name] for name in NAME.findall(text))


def move(text):
    *takes, card = (NAMED[name] for name in NAME.findall(text))
    assert text.startswith("taking" if takes else "discarding")
    return Move(card, Cards(takes))


def won(move):
    return move.takes | [move.card] if move.takes else Cards()


def left(table, move):
    return table - move.takes if move.takes else table | [move.card]


@cache
def moves_with(card, table):
    return Turn.from_cards(str(card), str(table)).legal_moves


def may_hold(turn):
    """The next player: any unseen card, but none that would have captured when it discarded."""
    players, table, held = turn.rules.players, turn.table, turn.unseen
    since_deal = len(turn.history) % (3 * players)
    if turn.rules.capture == "card" or since_deal == 3 * players - 1:
        return held
    for seat, earlier in reversed(turn.history[len(turn.history) - since_deal :]):
        table = table | earlier.takes if earlier.takes else table - [earlier.card]
        if seat == (turn.seat + 1) % players and not earlier.takes:
            held = Cards(card for card in held if not moves_with(card, table)[0].takes)
    return held


def replies(turn, first):
    table = left(turn.table, first)
    found = [each for card in may_hold(turn) for each in moves_with(card, table)]
    players = turn.rules.players
    hand_size = 3 - (len(turn.history) + 1) % (3 * players) // players
    if turn.rules.capture == "hand" and sum(not each.takes for each in found) < hand_size:
        return [each for each in found if each.takes]  # no hand that it may hold can discard
    return found


def sweepers(turn, first):
    table = left(turn.table, first)
    return Cards(each.card for each in replies(turn, first) if table and each.takes == table)


def traps(turn, first):
    table = left(turn.table, first)
    return [
        (reply, card)
        for reply in replies(turn, first)
        for card in turn.hand - [first.card]
        if sum(each.value for each in left(table, reply)) + card.value == 15
    ]


def result(totals, side, target):
    highest = max(totals)
    if highest < target or totals.count(highest) > 1:
        return 0
    return 1 if totals[side] == highest else -1


def perfect_endings(turn, round, first):
    """The scores that best play can end the round with: for the game, and then for the lead."""
    round, rules = round.copy(), turn.rules
    round.play(first)
    if round.over:
        return {tuple(map(sum, zip(turn.scores, round.points()[: rules.sides], strict=False)))}
    side = round.to_play % rules.sides

    def merit(totals):
        return result(totals, side, rules.target), rules.sides * totals[side] - sum(totals)

    options = [perfect_endings(turn, round, each) for each in round.legal_moves()]
    floor = max(min(map(merit, each)) for each in options)
    return {totals for each in options for totals in each if merit(totals) >= floor}


def claimed_result(turn, text, first):
    own, *rivals = map(int, re.findall(r"\d+", text.partition(" after ")[0]))
    assert move(text.partition(" after ")[2]) == first
    endings = perfect_endings(turn, turn.sample(), first)
    assert (own, *rivals) in {each[turn.side :] + each[: turn.side] for each in endings}
    return result([own, *rivals], 0, turn.rules.target)


def is_true(code, said, turn, played, best):
    after_played, after_best = left(turn.table, played), left(turn.table, best)
    named = {key: cards(text) for key, text in said.items()}
    match code:
        case "why_missed_escoba":
            return best.takes == turn.table and named["table"] == after_played != Cards()
        case "why_left_escoba" | "why_left_more_escobas":
            claimed = named["cards"], named.get("fewer", Cards())
            return claimed == (sweepers(turn, played), sweepers(turn, best))
        case "why_missed_trap":
            counts = [len(dict(traps(turn, each))) for each in (played, best)]
            example = move(said["reply"]), NAMED[said["card"]]
            return (
                turn.rules.players == 2 and counts[0] < counts[1] and example in traps(turn, best)
            )
        case "why_passed_up":
            return named["cards"] and not named["cards"] - (won(best) - won(played))
        case "why_exposed" | "why_exposed_to_escoba":
            prize, reply = NAMED[said["prize"]], move(said["reply"])
            is_safe = not any(prize in won(each) for each in replies(turn, best))
            is_named = (reply.takes == after_played) == code.endswith("escoba")
            return reply in replies(turn, played) and prize in won(reply) and is_safe and is_named
        case "why_discarded_prize":
            return named["card"] == after_played - turn.table and best.card != played.card
        case "why_fewer_cards":
            return int(said["more"]) == len(won(best)) > len(won(played)) == int(said["fewer"])
        case "why_more_captures":
            counts = [len({r.card for r in replies(turn, m) if r.takes}) for m in (played, best)]
            return counts == [int(said["more"]), int(said["fewer"])]
        case "why_kept":
            return NAMED[said["card"]] == played.card != best.card == NAMED[said["other"]]
        case "why_left":
            claimed = named["cards"], named["others"]
            return claimed == (after_best - after_played, after_played - after_best)
    worse = claimed_result(turn, said["worse"], played)
    better = claimed_result(turn, said["better"], best)
    return {
        "why_gives_up_game": worse == -1 < better,
        "why_lets_win_go": (worse, better) == (0, 1),
        "why_exact": worse >= better,
    }[code]


def parts_of(why):
    """What stands in the sentence for each placeholder of its English."""
    pattern = "".join(
        re.escape(text) + (f"(?P<{name}>.+)" if name else "")
        for text, name, _, _ in Formatter().parse(why.english[0])
    )
    return re.fullmatch(pattern, word(why, "en")).groupdict()


@pytest.fixture(scope="module")
def judged():
    games = [record(replace(rules, target=7), seed) for seed, rules in enumerate(VARIANTS * 12)]
    plays = [(game, play) for game in games for play in review_game(game).plays if play.why]
    return [(turn_at(game, play.round, play.move), play) for game, play in plays]


def test_no_sentence_is_false_in_over_a_thousand_positions(judged):
    for turn, play in judged:
        said = parts_of(play.why)
        assert is_true(play.why.code, said, turn, play.played, play.best), (turn, word(play.why))
        if "played" in said:
            assert (move(said["played"]), move(said["best"])) == (play.played, play.best)
    assert len(judged) > 1000 and len(Counter(play.why.code for _, play in judged)) == 15


def test_the_check_refuses_the_same_sentences_of_the_moves_the_other_way_round(judged):
    for turn, play in judged[::5]:
        if "played" in (said := parts_of(play.why)):
            assert not is_true(play.why.code, said, turn, play.best, play.played)


def test_each_is_one_sentence_that_names_the_same_cards_in_both_languages(judged):
    for _, play in judged:
        english, spanish = word(play.why, "en"), word(play.why, "es")
        assert english != spanish and english.count(".") == spanish.count(".") == 1
        assert NAME.findall(english) == NAME.findall(spanish)
        assert re.findall(r"\d+", english) == re.findall(r"\d+", spanish)
        assert {play.played.card, play.best.card} <= set(cards(english))


def test_a_position_is_shown_with_the_cards_that_the_sentences_take_as_ruled_out(capsys):
    game, told = record(Rules(target=1), 0), []
    for number in range(35):
        show_play(game, f"r0m{number}", 0, json=False, notes=lambda game: [])
        told.append(cards(capsys.readouterr().out.partition("none of:")[2].partition(".")[0]))
        turn = turn_at(game, 0, number)
        assert told[-1] == turn.unseen - may_hold(turn)
    assert any(told)


def test_a_theme_about_a_prize_names_a_card_of_it(judged):
    about_prizes = [play for _, play in judged if play.theme in PRIZES]
    assert {play.theme for play in about_prizes} == set(PRIZES)
    for play in about_prizes:
        said = parts_of(play.why)
        named = cards(said.get("cards") or said.get("prize") or said["card"])
        assert named and not named - PRIZES[play.theme]


@pytest.mark.parametrize(
    ("hand", "table", "played", "better", "theme"),
    [
        ("1c 4c 12b", "2e", "4c", "1c", "left_escoba"),
        ("2c 12b 11c", "12e 11e", "2c", "11c", "wrong_discard"),
        ("5c 2c 12b", "3e 12e", "5c:12e", "2c:3e+12e", "missed_escoba"),
        ("10c 12b 12c", "7o 7c 12e 11e", "10c:7c", "10c:7o", "siete_de_oros"),
        ("10c 12b 12c", "7e 3c 4c 12e 11e", "10c:3c+4c", "10c:7e", "seven"),
        ("5c 12b 12c", "12o 12e 11e 11c", "5c:12e", "5c:12o", "oros"),
        (
            "5c 12b 11c",
            "12e 1c 1e 2e 2b 4c 11b 11e",
            "5c:12e",
            "5c:1c+1e+2e+2b+4c",
            "wrong_capture",
        ),
    ],
)
def test_a_theme_is_what_a_player_would_call_it(hand, table, played, better, theme):
    evaluation = Evaluation([positions_in_hand(Turn.from_cards(hand, table))[-1]], [[0, 0]])
    played, better, options = Move.parse(played), Move.parse(better), evaluation.judgements(0)
    assert options[played].chance < options[better].chance
    assert reason(evaluation, 0, played, better).theme == theme
