from collections import Counter

import numpy as np
import pytest

from arena.server.tournaments.formats import format_named
from arena.server.tournaments.formats.format import Field, StageResult
from arena.words.errors import UsageError
from benchmarks.adaptive import by_elo, compare, summary_of


def play(size, seconds_a_game=0, level=False, playoff=None, seconds_a_stage=0, **limits):
    """The format, its field and its results. The later bot wins three blocks in four."""
    format, field = format_named("adaptive", None, playoff, **limits), Field(size, 2, 4)
    format.check(field)
    rng, results, now = np.random.default_rng(size), [], 0
    while stage := format.next_stage(field, results):
        assert format.needs_pairing(field, results) or playoff
        assert stage == format.next_stage(field, results)
        assert len(set(stage.tables)) == len(stage.tables) > 0
        matches = []
        for table, share in zip(stage.tables, stage.shares or [1] * 1000, strict=False):
            first_wins = 0.25 if table[0] < table[1] else 0.75
            chances = [0, 1, 0] if level else [1 - first_wins, 0, first_wins]
            times = rng.multinomial(share * stage.games // 2, chances).tolist()
            assert sum(times) > 0 and table[0] != table[1]
            matches.append((table, summary_of(times)))
            now += seconds_a_game * share * stage.games
        now += seconds_a_stage
        results.append(StageResult(stage.tables, matches, ended=now))
    return format, field, results


def games_by_bot(results):
    games = Counter()
    for table, summary in (match for result in results for match in result.matches):
        games.update(dict.fromkeys(table, summary["games"]))
    return games


@pytest.mark.parametrize("level", [False, True])
@pytest.mark.parametrize("size", [2, 3, 4, 5, 9, 30])
def test_it_spends_its_budget_and_no_more_and_everyone_plays(size, level):
    for budget in (2 * size, 2 * size + 3, 1001, 10**8):
        _, _, results = play(size, level=level, budget=budget)
        assert games_by_bot(results).total() // 2 == budget // 2 * 2
        assert len(games_by_bot(results[:1])) == size
        assert len(results) <= 13


@pytest.mark.parametrize("seconds_a_game", [0.0005, 0.02, 1])
def test_it_ends_at_about_its_time_whatever_the_pace(seconds_a_game):
    _, _, results = play(30, seconds_a_game, minutes=10)
    assert results[-1].ended == pytest.approx(600, rel=0.05)
    assert len(results) < 20


def test_a_short_run_spends_most_of_its_time_on_games():
    _, _, results = play(20, 0.002, seconds_a_stage=2, minutes=0.5)
    assert results[-1].ended == pytest.approx(30, abs=3)
    assert games_by_bot(results).total() // 2 * 0.002 > 15


def test_with_both_limits_the_first_ends_it():
    assert play(10, 1, minutes=5, budget=10**6)[2][-1].ended == pytest.approx(300, rel=0.05)
    assert games_by_bot(play(10, 1, minutes=500, budget=400)[2]).total() // 2 == 400


@pytest.mark.parametrize("limits", [{"budget": 6000}, {"minutes": 100}])
def test_the_best_go_on_to_a_play_off_and_the_rest_keep_their_places(limits):
    format, field, results = play(6, 1, playoff=2, **limits)
    draws, places = format.placings(field, results)
    [[final]] = [draw.ties for draw in draws]
    assert final.entrants == (5, 4) and places[final.winner] == 1
    assert places[:4] == [6, 5, 4, 3]


def test_the_podium_takes_far_fewer_games_and_the_intervals_hold():
    rng = np.random.default_rng(0)
    outcome = compare([by_elo(30, rng) for _ in range(40)], 4350, rng)
    assert outcome.covered >= 0.93
    assert outcome.podium_saving > 2


@pytest.mark.parametrize(
    ("name", "limits", "sides", "code"),
    [
        ("adaptive", {}, 2, "adaptive_needs_a_limit"),
        ("swiss", {"budget": 100}, 2, "limits_need_adaptive"),
        ("round-robin", {"minutes": 1}, 2, "limits_need_adaptive"),
        ("adaptive", {"budget": 19}, 2, "budget_too_small"),
        ("adaptive", {"budget": 100}, 3, "adaptive_needs_two_sides"),
    ],
)
def test_what_cannot_work_is_refused(name, limits, sides, code):
    with pytest.raises(UsageError) as refused:
        format_named(name, None, None, **limits).check(Field(10, sides, 6))
    assert refused.value.message.code == code
