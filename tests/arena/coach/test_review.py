import pickle
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from arena.coach import judge
from arena.coach.outlook import certain_winner
from arena.coach.review import review_game
from arena.coach.summary import Summary
from arena.coach.survey import Entrant, survey
from arena.coach.themes import THEMES, theme_advice, theme_name
from arena.coach.turns import positions_in_hand
from arena.i18n import word
from arena.i18n.catalogues import english_of
from arena.sdk import Card, Move, Round, Rules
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
def test_a_review_agrees_with_judge_and_leaves_out_forced_moves(rules):
    game = record(replace(rules, target=4), 2)
    review = pickle.loads(pickle.dumps(review_game(game)))
    assert [str(play.played) for play in review.plays] == [m for r in game.rounds for m in r.moves]
    for play in review.plays:
        judged = judge(turn_at(game, play.round, play.move))
        assert play.options.keys() == (judged.keys() if len(judged) > 1 else set())
        for move, option in play.options.items():
            assert option.chance == pytest.approx(judged[move].chance, abs=0.00011)
            assert option.lead == pytest.approx(judged[move].lead, abs=0.0011)
        lost = max(each.chance for each in judged.values()) - judged[play.played].chance
        assert play.chance_lost == pytest.approx(lost, abs=0.00021)
        assert (play.theme is None) == (play.chance_lost == 0) == (play.best == play.played)
        assert sum(play.chances) == pytest.approx(1, abs=0.003)
    assert review.plays[-1].chances[game.places.index(1)] > 0.99


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_the_referees_moves_after_a_fault_are_not_the_bots(rules):
    plays = review_game(record(replace(rules, target=3), 3, fault_at=13)).plays
    side = 13 % rules.sides
    assert not [play for play in plays[13:] if play.seat % rules.sides == side and play.options]
    assert all(play.chances[side] == 0 for play in plays[13:])
    assert any(play.options for play in plays[:13] if play.seat % rules.sides == side)


def test_a_move_after_which_the_game_is_certainly_won_is_no_mistake(reviews):
    certain = [play for play in reviews if play.options and play.options[play.played].chance == 1]
    assert not any(play.lost or play.chance_lost or play.why for play in certain)
    given_away = [
        max(each.lead for each in play.options.values()) - play.options[play.played].lead
        for play in certain
    ]
    assert max(given_away) >= 4


@pytest.mark.parametrize("rules", TABLES, ids=label)
def test_a_win_that_no_hidden_card_can_undo_is_certain_and_comes_true(rules):
    early = 0
    for game in (record(replace(rules, target=9), seed) for seed in range(15)):
        for play in review_game(game).plays:
            if play.method == "network" and play.options and play.move > 20:
                turn = turn_at(game, play.round, play.move)
                after = positions_in_hand(turn)[-1].after(play.played.code)
                if certain_winner(after, turn.scores[: rules.sides]) == turn.side:
                    early += 1
                    assert play.options[play.played].chance == 1 and not play.lost
                    assert game.places[play.seat] == 1 and play.round == len(game.rounds) - 1
    assert early


def test_a_move_that_gives_up_the_game_is_told_so_and_its_points_are_true(reviews):
    thrown = [play for play in reviews if play.chance_lost == 1]
    assert all(word(play.why).startswith("This move gives up the game: ") for play in thrown)
    assert all(
        play.lost == play.options[play.best].lead - play.options[play.played].lead
        for play in thrown
    )
    assert thrown and {play.method for play in thrown} == {"exact"}


def test_every_theme_has_a_name_and_advice():
    codes = {say(theme).code for theme in THEMES for say in (theme_name, theme_advice)}
    assert len(codes) == 2 * len(THEMES) and all(map(english_of, codes))


@pytest.fixture(scope="module")
def games():
    return [record(Rules(target=5), seed) for seed in range(200)]


@pytest.fixture(scope="module")
def reviews(games):
    return [play for game in games for play in review_game(game).plays]


@pytest.fixture(scope="module")
def summaries(games):
    return [survey([game], "bot0")[Entrant("bot0", None)] for game in games]


def test_a_summary_adds_up_the_plays_however_it_is_merged(games):
    reviews = [review_game(game) for game in games[:20]]
    whole, merged = Summary(), Summary()
    for review in reviews:
        whole.add(review, [1])
        part = Summary()
        part.add(review, [1])
        merged.merge(pickle.loads(pickle.dumps(part)))
    found = whole.findings()
    losses = [p.lost for review in reviews for p in review.plays if p.seat == 1 and p.options]
    rounds = sum(len(game.rounds) for game in games[:20])
    assert merged.findings() == found
    assert (found.games, found.rounds, found.decisions) == (20, rounds, len(losses))
    assert found.lost_per_round == pytest.approx(sum(losses) / rounds, abs=1e-4)
    assert sum(found.by_theme.values()) == pytest.approx(found.lost_per_round, abs=1e-3)
    plays = [play for review in reviews for play in review.plays if play.seat == 1]
    chance = sum(play.chance_lost for play in plays) / 20
    assert found.chance_lost_per_game == pytest.approx(chance, abs=1e-4)
    assert sum(found.chance_by_theme.values()) == pytest.approx(chance, abs=1e-3)
    worst = [(max(p.chance_lost for p in plays if p.theme == t), t) for t in found.by_theme]
    assert [(move.chance_lost, move.theme) for move in found.worst] == sorted(worst, reverse=True)
    assert list(found.worst_by_theme.values()) == found.worst and len(worst) > 5


@pytest.mark.parametrize("count", [3, 20])
def test_the_interval_holds_the_true_loss_about_as_often_as_it_says(summaries, count):
    def found(some):
        total = Summary()
        for summary in some:
            total.merge(summary)
        return total.findings()

    truth, rng = found(summaries), Random(1)
    samples = [found(rng.choices(summaries, k=count)) for _ in range(500)]
    points, chance = truth.lost_per_round, truth.chance_lost_per_game
    assert 0.92 <= fmean(each.lost_low <= points <= each.lost_high for each in samples) <= 0.985
    assert 0.92 <= fmean(e.chance_lost_low <= chance <= e.chance_lost_high for e in samples) <= 0.99


def test_more_processes_give_the_same_survey(games):
    assert survey(games, jobs=2) == survey(games)


def test_a_bot_that_made_no_decision_has_no_figure():
    found = survey([record(Rules(), 1, fault_at=0)])[Entrant("bot0", None)].findings()
    assert (found.games, found.decisions, found.lost_per_round, found.worst) == (1, 0, None, [])
