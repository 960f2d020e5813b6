import math
from random import Random
from statistics import NormalDist

import pytest

from arena.i18n import word
from arena.local.verdict import figures, verdict
from arena.ratings import PointsTest, SequentialTest
from arena.ratings.scale import expected_score
from arena.sdk import Rules
from benchmarks.comparing import pairs_between
from referee.results import Fault, PlayedGame


def game(margin, seating, forfeited=False):
    """The new bot, 0, leads by `margin`. If it is `forfeited`, the new bot loses all the same."""
    scores, won = (21, 21 - margin), margin > 0 and not forfeited
    faults = (Fault(seating.index(0), "crash", 0, 0),) if forfeited else ()
    by_side = [tuple(each[bot] for bot in seating) for each in (scores, (2 - won, 1 + won))]
    return PlayedGame(0, 0, seating, b"", *by_side, faults)


def pair(first, second, forfeited=False):
    return [game(first, (0, 1), forfeited), game(second, (1, 0), forfeited)]


def decide(draw, *bounds):
    test = PointsTest(*bounds)
    for _ in range(20_000):
        test.add(draw())
        if test.verdict != "undecided":
            break
    return test


def simulated(rng, elo, luck, skill):
    """Pairs of a bot that is `elo` stronger. A deal's luck helps it once and hurts it once."""
    lead = math.hypot(luck, skill) * NormalDist().inv_cdf(expected_score(elo))

    def draw():
        deal = rng.gauss(0, luck)
        margins = (rng.gauss(lead + side * deal, skill) for side in (1, -1))
        return pair(*(round(each) or int(math.copysign(1, each)) for each in margins))

    return draw


@pytest.mark.parametrize(("luck", "skill"), [(6, 6), (0, 3)])
@pytest.mark.parametrize(("elo", "wrong"), [(0, "better"), (50, "not_better")])
def test_it_errs_at_about_five_percent_whatever_the_size_of_the_margins(luck, skill, elo, wrong):
    draw = simulated(Random(3), elo, luck, skill)
    verdicts = [decide(draw, 0, 50).verdict for _ in range(400)]
    assert "undecided" not in verdicts and 0.02 <= verdicts.count(wrong) / 400 <= 0.075


def test_a_gain_that_shows_in_few_deals_is_not_dismissed_before_it_can_show():
    rng = Random(1)

    def draw():  # one pair in ten gains 12 points, which is about 20 Elo
        deal = rng.choice([-12, -8, -3, 3, 8, 12])
        return pair(deal, -deal + 13 * (rng.random() < 0.1))

    assert [decide(draw).verdict for _ in range(200)].count("not_better") <= 10


def test_the_elo_that_points_show_is_the_true_one_and_surer_than_that_of_wins():
    draw, test = simulated(Random(1), 60, 6, 6), PointsTest(59.99, 60.01)
    for _ in range(5000):
        test.add(draw())
    elo, margin = test.elo_by_points
    assert abs(elo - 60) < margin < test.margin


@pytest.mark.parametrize("bounds", [(0, 20), (-10, 10), (-1000, 1000)])
@pytest.mark.parametrize(
    ("games", "expected"),
    [
        (pair(9, -9), "not_better"),
        (pair(21, 21), "better"),
        (pair(-1, -1), "not_better"),
        (pair(0, 0, forfeited=True), "not_better"),
        (pair(15, 15, forfeited=True), "not_better"),
    ],
)
def test_identical_bots_sweeps_and_forfeits_end_with_finite_figures(bounds, games, expected):
    test = decide(lambda: games, *bounds)
    assert test.verdict == expected and sum(test.counts) < 200
    assert all(map(math.isfinite, [test.llr, test.elo, *test.points, *test.elo_by_points]))


def test_wins_keep_their_own_figures_and_a_disagreement_is_told():
    rng = Random(2)
    test = decide(lambda: pair(20, 20) if rng.random() < 0.2 else pair(-1, -1))
    shown = figures(test)
    assert shown["verdict"] == "better" and shown["elo_gain"] < 0 < shown["points"]["elo_gain"]
    assert "--by points" in word(verdict(test, "new", "old", interrupted=False), "es")


@pytest.mark.parametrize(("sign", "by_wins"), [(-1, "better"), (1, "not_better")])
def test_the_default_verdict_follows_the_wins_where_the_points_say_otherwise(sign, by_wins):
    rng, tests = Random(2), (SequentialTest(), PointsTest())
    for test in tests:
        while test.verdict == "undecided":
            margin = sign * (10 if rng.random() < 0.453 else -2)
            test.add(pair(margin, margin))
    assert tests[0].verdict == by_wins != tests[1].verdict


def test_between_real_equal_bots_the_default_verdict_errs_no_more_often_than_it_states():
    draws = Random(1)

    def at_random(turn):
        return draws.choice(turn.legal_moves)

    played, wrong = list(pairs_between(at_random, at_random, 300, Rules(target=1))), 0
    played += [[g._replace(seating=g.seating[::-1]) for g in each[::-1]] for each in played]
    for seed in range(200):
        rng, test = Random(seed), SequentialTest()
        while test.verdict == "undecided":
            test.add(rng.choice(played))
        wrong += test.verdict == "better"
    assert 0 < wrong <= 15, "5% of 200, give or take chance"


@pytest.mark.parametrize("second", [-1, 5])
def test_a_verdict_by_points_says_that_an_arena_ranks_by_wins(second):
    test = decide(lambda: pair(9, second))
    assert test.verdict == "better"
    assert "ranks by wins" in word(verdict(test, "new", "old", interrupted=False))


def test_between_real_bots_of_equal_strength_it_errs_at_about_five_percent():
    rng = Random(1)

    def at_random(turn):
        return rng.choice(turn.legal_moves)

    pairs = pairs_between(at_random, at_random, 10**6, Rules(target=1))
    verdicts = [decide(lambda: next(pairs), 0, 80).verdict for _ in range(300)]
    assert 0.015 <= verdicts.count("better") / 300 <= 0.08
