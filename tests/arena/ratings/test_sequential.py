from random import Random

import pytest

from arena.ratings import SequentialTest
from arena.ratings.scale import expected_score
from arena.ratings.sequential import elo_and_margin, log_likelihood_ratio
from tests.arena.ratings.simulated import LOST, SPLIT, WON, block_games

PAIRS = [block_games(places) for places in (LOST, SPLIT, WON)]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([34, 54, 63, 64, 75], (55.58, 27.65)),
        ([332, 433, 498, 333, 334], (-8.64, 10.33)),
        ([7895, 8757, 5685, 568, 9999], (-21.04, 2.95)),
    ],
)
def test_elo_and_margin_agree_with_fastchess(counts, expected):
    assert elo_and_margin(counts) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("counts", "bounds", "expected"),
    [
        ([223, 9863, 21279, 10037, 246], (0.5, 2.5), -3.07),
        ([871, 26175, 55983, 26678, 821], (0, 2), -4.98),
    ],
)
def test_the_likelihood_ratio_agrees_with_fastchess(counts, bounds, expected):
    assert log_likelihood_ratio(counts, *bounds) == pytest.approx(expected, rel=0.01)


def decide(draw, *bounds):
    test = SequentialTest(*bounds)
    for _ in range(20_000):
        test.add(draw())
        if test.verdict != "undecided":
            break
    return test.verdict


@pytest.mark.parametrize(("elo", "wrong"), [(0, "better"), (50, "not_better")])
def test_it_errs_at_about_five_percent(elo, wrong):
    rng, edge = Random(3), expected_score(elo) - 0.5
    weights = [0.2 - edge, 0.6, 0.2 + edge]
    verdicts = [decide(lambda: rng.choices(PAIRS, weights)[0], 0, 50) for _ in range(500)]
    assert "undecided" not in verdicts and 0.025 <= verdicts.count(wrong) / 500 <= 0.07


@pytest.mark.parametrize("bounds", [(0, 20), (-10, 10)])
def test_identical_bots_end_not_better_and_a_sweep_ends_too(bounds):
    assert decide(lambda: PAIRS[1], *bounds) == decide(lambda: PAIRS[0], *bounds) == "not_better"
    assert decide(lambda: PAIRS[2], *bounds) == "better"
