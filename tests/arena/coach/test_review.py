import pickle
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from arena.coach import evaluate
from arena.coach.evaluation import Evaluation
from arena.coach.review import review_game
from arena.coach.summary import Summary
from arena.coach.survey import Entrant, survey
from arena.coach.themes import THEMES, theme_advice, theme_name, theme_of
from arena.coach.turns import positions_in_hand
from arena.i18n.catalogues import english_of
from arena.sdk import Card, Move, Round, Rules, Turn
from referee.records.replay import turn_at
from tests.arena.coach.played import TABLES, record
from tests.variants import EVERY_VARIANT, label


def reshuffled(game, move, seed):
    """Another game, which the seat to play cannot tell from this one at a move of round 0."""
    rules, first = game.rules, game.rounds[0]
    deck = [Card.parse(name) for name in first.deck]
    real = Round.deal(rules, bytes(card.index for card in deck), 0)
    for name in first.moves[:move]:
        real.play(Move.parse(name))
    other = turn_at(game, 0, move).sample(Random(seed))
    old, new = ([*(c for h in r.hands for c in h), *map(Card, r.stock)] for r in (real, other))
    swapped = dict(zip(old, new, strict=True))
    deck = [swapped.get(card, card) for card in deck]
    return record(rules, seed, deck=deck, opening=first.moves[: move + 1])


@pytest.mark.parametrize("effort", [0, 0.1])
@pytest.mark.parametrize("rules", [*TABLES, Rules(capture="card", sevens="setenta")], ids=label)
def test_reshuffling_what_a_seat_cannot_see_changes_nothing_in_its_review(rules, effort):
    game = record(replace(rules, target=1), 1)
    plays = review_game(game, effort).plays
    for move in range(0, 24, 7 if effort else 1):
        twin = reshuffled(game, move, seed=move)
        assert twin.rounds[0].deck != game.rounds[0].deck
        assert review_game(twin, effort).plays[move] == plays[move]


@pytest.mark.parametrize("rules", EVERY_VARIANT[::5], ids=label)
def test_a_review_agrees_with_evaluate_and_leaves_out_forced_moves(rules):
    game = record(replace(rules, target=4), 2)
    review = pickle.loads(pickle.dumps(review_game(game)))
    assert [str(play.played) for play in review.plays] == [m for r in game.rounds for m in r.moves]
    for play in review.plays:
        values = evaluate(turn_at(game, play.round, play.move))
        assert play.values == pytest.approx(values if len(values) > 1 else {}, abs=0.0011)
        assert play.lost == pytest.approx(max(values.values()) - values[play.played], abs=0.0021)
        assert (play.theme is None) == (play.lost == 0) == (play.best == play.played)
        assert sum(play.chances) == pytest.approx(1, abs=0.003)
    assert review.plays[-1].chances[game.places.index(1)] > 0.99


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_the_referees_moves_after_a_fault_are_not_the_bots(rules):
    plays = review_game(record(replace(rules, target=3), 3, fault_at=13)).plays
    side = 13 % rules.sides
    assert not [play for play in plays[13:] if play.seat % rules.sides == side and play.values]
    assert all(play.chances[side] == 0 for play in plays[13:])
    assert any(play.values for play in plays[:13] if play.seat % rules.sides == side)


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
    position = positions_in_hand(Turn.from_cards(hand, table))[-1]
    evaluation = Evaluation([position], [[0, 0]])
    rows = [evaluation.rows_by_code(0)[Move.parse(move).code] for move in (played, better)]
    assert evaluation.row_values[rows[0]] < evaluation.row_values[rows[1]]
    assert theme_of(evaluation, position, *rows) == theme


def test_every_theme_has_a_name_and_advice():
    codes = {say(theme).code for theme in THEMES for say in (theme_name, theme_advice)}
    assert len(codes) == 2 * len(THEMES) and all(map(english_of, codes))


@pytest.fixture(scope="module")
def games():
    return [record(Rules(target=5), seed) for seed in range(200)]


@pytest.fixture(scope="module")
def summaries(games):
    return [survey([game], "bot0")[Entrant("bot0", None)] for game in games]


def test_a_summary_adds_up_the_plays_however_it_is_merged_and_stored(games):
    reviews = [review_game(game) for game in games[:20]]
    whole, merged = Summary(), Summary()
    for review in reviews:
        whole.add(review, [1])
        part = Summary()
        part.add(review, [1])
        merged.merge(Summary.model_validate_json(part.model_dump_json()))
    found = whole.findings()
    losses = [p.lost for review in reviews for p in review.plays if p.seat == 1 and p.values]
    rounds = sum(len(game.rounds) for game in games[:20])
    assert merged.findings() == found
    assert (found.games, found.rounds, found.decisions) == (20, rounds, len(losses))
    assert found.lost_per_round == pytest.approx(sum(losses) / rounds, abs=1e-4)
    assert sum(found.by_theme.values()) == pytest.approx(found.lost_per_round, abs=1e-3)
    assert [move.lost for move in found.worst] == sorted(losses, reverse=True)[:10]
    plays = [play for review in reviews for play in review.plays if play.seat == 1]
    assert {theme: move.lost for theme, move in found.worst_by_theme.items()} == {
        theme: max(play.lost for play in plays if play.theme == theme) for theme in found.by_theme
    }


@pytest.mark.parametrize("count", [3, 20])
def test_the_interval_holds_the_true_loss_about_as_often_as_it_says(summaries, count):
    def found(some):
        total = Summary()
        for summary in some:
            total.merge(summary)
        return total.findings()

    truth, rng = found(summaries).lost_per_round, Random(1)
    samples = [found(rng.choices(summaries, k=count)) for _ in range(500)]
    assert 0.92 <= fmean(each.lost_low <= truth <= each.lost_high for each in samples) <= 0.985


def test_more_processes_give_the_same_survey(games):
    assert survey(games, jobs=2) == survey(games)


def test_a_bot_that_made_no_decision_has_no_figure():
    found = survey([record(Rules(), 1, fault_at=0)])[Entrant("bot0", None)].findings()
    assert (found.games, found.decisions, found.lost_per_round, found.worst) == (1, 0, None, [])
