from collections import Counter
from itertools import combinations, permutations
from math import comb
from random import Random

import networkx
import pytest

from arena.i18n import word
from arena.server.tournaments.formats import format_named
from arena.server.tournaments.formats.format import Field, StageResult, Tie
from arena.server.tournaments.formats.ties import confidence
from arena.words.errors import UsageError


def summary(games, wins, points=(0, 0)):
    swept = abs(2 * wins - games) // 2
    blocks = [[swept, 2, 4 * (2 * wins > games)], [games // 2 - swept, 2, 2]]
    return {"wins": [wins, games - wins], "points": [[each] for each in points], "blocks": blocks}


def favourite_wins(table, games):
    return summary(games, games * (table[0] < table[1]))


def level(table, games):
    return summary(games, games // 2)


def at_random(seed):
    rng = Random(seed)
    return lambda _, games: summary(games, rng.randint(0, games), rng.choices([5, 6], k=2))


def run(size, outcome, name, stages=None, playoff=None):
    """The placings at the end, the games that it took, and those that were expected."""
    format, field, results, games = format_named(name, stages, playoff), Field(size, 2, 4), [], 0
    format.check(field)
    while stage := format.next_stage(field, results):
        assert stage.tables
        played = [(table, outcome(table, stage.games)) for table in stage.tables]
        results.append(StageResult(stage.tables, played))
        games += stage.games * len(stage.tables)
    return format.placings(field, results), games, format.expected_games(field)


def pairs(draw):
    return [tie.entrants for tie in draw.ties]


def check_whole(placings):
    assert placings.places.count(1) == 1
    for draw in placings.draws:
        seated = [entrant for tie in draw.ties for entrant in tie.entrants]
        assert len(seated) == len(set(seated))
        assert all(tie.winner in tie.entrants for tie in draw.ties)
    for place in placings.places:
        assert place == 1 + sum(other < place for other in placings.places)


@pytest.mark.parametrize("size", range(2, 65))
def test_a_knockout_has_one_champion_who_lost_no_tie(size):
    # Ties that stay level take 21 stages each, so only some sizes have them.
    for outcome in (at_random(size), *[level] * (size <= 17 or size in (30, 64))):
        placings, _, _ = run(size, outcome, "knockout")
        check_whole(placings)
        ties = [tie for draw in placings.draws for tie in draw.ties]
        losers = {each for tie in ties for each in tie.entrants if each != tie.winner}
        assert set(range(size)) - losers == {placings.places.index(1)} == {ties[-1].winner}
        byes = sorted(tie.winner for tie in ties if tie.decided_by == "bye")
        assert byes == list(range(2 ** (size - 1).bit_length() - size))

    placings, games, expected = run(size, favourite_wins, "knockout")
    assert games == expected and placings.places[:4] == [1, 2, 3, 4][:size]
    assert pairs(placings.draws[-1]) == [(0, 1)]


def test_a_knockout_of_six():
    placings, _, _ = run(6, favourite_wins, "knockout")
    assert {word(draw.name): pairs(draw) for draw in placings.draws} == {
        "Quarter-finals": [(0,), (3, 4), (1,), (2, 5)],
        "Semi-finals": [(0, 3), (1, 2)],
        "Third place": [(3, 2)],
        "Final": [(0, 1)],
    }
    assert placings.places == [1, 2, 3, 4, 5, 5]


def swiss_cases():
    rng = Random(1)
    yield from ((size, stages) for size in range(2, 11) for stages in range(1, size))
    yield from ((size, None) for size in [*range(2, 33), 47, 63, 64, 151])
    yield from ((size, rng.randrange(size // 2 + 1, size)) for size in (15, 24))


@pytest.mark.parametrize(("size", "stages"), list(swiss_cases()))
def test_a_swiss_repeats_no_pairing_and_no_bye_and_places_by_score(size, stages):
    placings, _, _ = run(size, at_random(size), "swiss", stages)
    check_whole(placings)
    ties = [tie for draw in placings.draws for tie in draw.ties]
    assert len({frozenset(tie.entrants) for tie in ties}) == len(ties)
    assert all(len(draw.ties) == (size + 1) // 2 for draw in placings.draws)

    score = [sum(tie.winner == each for tie in ties) for each in range(size)]
    rivals = [
        [r for t in ties if each in t.entrants for r in t.entrants if r != each]
        for each in range(size)
    ]
    merit = [(score[each], sum(score[r] for r in rivals[each])) for each in range(size)]
    for first, second in combinations(sorted(range(size), key=placings.places.__getitem__), 2):
        assert merit[first] >= merit[second]
    assert stages or score.count(len(placings.draws)) <= 1


@pytest.mark.parametrize(("size", "stages"), [(3, None), (5, None), (5, 4), (6, None), (6, 4)])
def test_whatever_the_seeding_a_swiss_leaves_the_strongest_alone_unbeaten(size, stages):
    for strength in permutations(range(size)):

        def stronger_wins(table, games, strength=strength):
            return summary(games, games * (strength[table[0]] > strength[table[1]]))

        draws = run(size, stronger_wins, "swiss", stages)[0].draws
        unbeaten = set.intersection(*({tie.winner for tie in draw.ties} for draw in draws))
        assert unbeaten == {strength.index(size - 1)}


@pytest.mark.slow
def test_a_swiss_of_650_searches_among_few_of_its_bots_and_pairs_like_scores(monkeypatch):
    searched, search = [], networkx.min_weight_matching
    monkeypatch.setattr(
        networkx, "min_weight_matching", lambda graph: searched.append(len(graph)) or search(graph)
    )
    draws, score = run(650, favourite_wins, "swiss")[0].draws, Counter()
    assert len(searched) == 10 and max(searched) < 650 / 3
    assert len({pair for draw in draws for pair in pairs(draw)}) == 10 * 325
    for draw in draws:
        assert sum(abs(score[a] - score[b]) for a, b in pairs(draw)) <= len(set(score.values()))
        score.update(tie.winner for tie in draw.ties)
    assert list(score.values()).count(10) == 1


def test_a_swiss_pairs_the_halves_and_then_the_winners_and_gives_the_last_a_bye():
    placings, games, expected = run(9, favourite_wins, "swiss")
    assert pairs(placings.draws[0]) == [(0, 4), (1, 5), (2, 6), (3, 7), (8,)]
    assert all(set(pair) <= {0, 1, 2, 3, 8} for pair in pairs(placings.draws[1])[:2])
    assert games == expected and placings.places[0] == 1


@pytest.mark.parametrize("name", ["knockout", "swiss"])
@pytest.mark.parametrize("size", [2, 4, 8])
def test_of_identical_bots_the_top_seed_is_the_one_champion(name, size):
    placings, _, _ = run(size, level, name)
    check_whole(placings)
    assert placings.places[0] == 1
    assert {tie.decided_by for draw in placings.draws for tie in draw.ties} == {"seed"}


@pytest.mark.parametrize("name", ["round-robin", "swiss"])
@pytest.mark.parametrize(("size", "best"), [(2, 2), (5, 3), (8, 4), (13, 6), (16, 16)])
def test_the_best_few_play_off_and_the_rest_keep_their_places(name, size, best):
    for outcome in (at_random(size), level):
        placings, _, _ = run(size, outcome, name, playoff=best)
        check_whole(placings)
        assert placings.places.index(1) == placings.draws[-1].ties[0].winner
        assert sorted(placings.places)[best:] == list(range(best + 1, size + 1))


def test_a_play_off_is_seeded_by_the_places_before_it():
    def underdog_wins(table, games):
        return favourite_wins(table[::-1], games)

    placings, games, expected = run(6, underdog_wins, "round-robin", playoff=4)
    assert pairs(placings.draws[0]) == [(5, 2), (4, 3)]
    assert placings.places == [6, 5, 4, 3, 2, 1] and games == expected


@pytest.mark.parametrize(
    ("outcomes", "winner", "decided_by", "games"),
    [
        ([summary(4, 1, (99, 0))], 1, "wins", 4),
        ([summary(4, 2, (40, 41))], 1, "points", 4),
        ([summary(4, 2), summary(2, 1), summary(2, 0)], 1, "blocks", 8),
        ([summary(4, 2), summary(2, 1, (3, 4))], 1, "blocks", 6),
        ([summary(4, 2), *[summary(2, 1)] * 20], 0, "seed", 44),
    ],
)
def test_a_level_tie_goes_to_points_then_to_blocks_and_then_to_the_seed(
    outcomes, winner, decided_by, games
):
    remaining = iter(outcomes)
    placings, played, _ = run(2, lambda *_: next(remaining), "knockout")
    (tie,) = placings.draws[0].ties
    assert (tie.winner, tie.decided_by, played) == (winner, decided_by, games)


def test_a_stage_in_play_shows_its_games_so_far_and_decides_nothing():
    format, field = format_named("knockout", None, None), Field(4, 2, 96)
    results = [StageResult([(0, 3), (1, 2)], [((0, 3), summary(48, 48))], whole=False)]
    (draw,), places = format.placings(field, results)
    assert [(tie.wins, tie.winner) for tie in draw.ties] == [([48, 0], None), ([0, 0], None)]
    assert places == [1, 1, 1, 1] and format.next_stage(field, results) is None


@pytest.mark.parametrize(("won", "lost"), [(0, 0), (1, 0), (2, 0), (3, 2), (10, 4), (60, 40)])
def test_a_ties_confidence_is_near_the_exact_posterior(won, lost):
    exact = sum(comb(won + lost + 1, k) for k in range(won + 1)) / 2 ** (won + lost + 1)
    tie = Tie((0, 1), [0, 1], [0, 0], [0, 0], [lost, won], winner=1)
    assert confidence(tie) == pytest.approx(exact, abs=0.011)


@pytest.mark.parametrize(
    ("options", "field", "said"),
    [
        (("knockout", None, None), Field(8, 3, 6), "two sides"),
        (("swiss", None, None), Field(8, 4, 24), "two sides"),
        (("round-robin", None, 2), Field(8, 3, 6), "two sides"),
        (("swiss", 4, None), Field(4, 2, 2), "only 3 rivals"),
        (("swiss", None, 5), Field(4, 2, 2), "only 4 bots"),
        (("knockout", None, 2), Field(4, 2, 2), "already"),
        (("round-robin", 2, None), Field(4, 2, 2), "Only a Swiss"),
    ],
)
def test_a_format_that_cannot_work_is_refused_with_the_reason(options, field, said):
    with pytest.raises(UsageError, match=said):
        format_named(*options).check(field)
