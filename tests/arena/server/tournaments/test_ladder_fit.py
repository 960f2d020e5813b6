"""The ladder of a whole term: the same ratings, sparse, and never waited for."""

from random import Random

import pytest

from arena.ratings import Entrant, Fit, matrices
from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.tournaments import ladder, rankings
from tests.harness import wait_until
from tests.stored import ORGANISER, active_bot, play_out


def test_sparse_and_dense_fits_give_the_same_rows(monkeypatch):
    rng, matches = Random(1), []
    for version in range(1, 120):
        for rival in rng.choices(range(max(version - 10, 0), version), k=3):
            won = rng.randrange(6)
            blocks = [[won, 2, 4], [4, 2, 2], [6 - won, 2, 0]]
            totals = {
                "wins": [2 * won + 4, 16 - 2 * won],
                "faults": [0, 0],
                "points": [[1] * 5] * 2,
            }
            summary = {
                "games": 20,
                "blocks": blocks,
                "decisions": [9, 9],
                "seconds": [1, 1],
                **totals,
            }
            matches.append(([version, rival], summary))
    entrants = [Entrant("bot", version, listed=version >= 110) for version in range(120)]
    dense = Fit(entrants, matches)
    monkeypatch.setattr(matrices, "MOST_DENSE", 0)
    sparse = Fit(entrants, matches)
    assert sparse.rankings() == dense.rankings()
    for version in range(120):
        assert sparse.ratings[version] == pytest.approx(dense.ratings[version], abs=0.02)


@pytest.mark.parametrize("most_waited_for", [0, 2], ids=["large", "grown large"])
def test_readers_of_a_large_ladder_get_the_last_fit_while_the_next_is_made(
    store, monkeypatch, most_waited_for
):
    def shown():
        now = rankings.show_rankings()
        return sorted(row.bot for row in now.rankings if row.games), now.placing

    monkeypatch.setattr(ladder, "MOST_WAITED_FOR", most_waited_for)
    change_config(ORGANISER, {"placement_games": 2})
    active_bot("a"), active_bot("b")
    play_out(None)
    assert shown() == (["a", "b"], [])

    active_bot("c")
    play_out(None)
    bots.retire(ORGANISER, "a")
    assert shown() == (["b"], ["c"])
    wait_until(lambda: shown() == (["b", "c"], []), interval=0.3)
    assert rankings.bot_rankings("a")[1][1].against


def test_ratings_follow_two_bots_that_swap_names(store):
    def rated():
        return {row.bot for row in rankings.show_rankings().rankings if row.games}

    change_config(ORGANISER, {"placement_games": 2})
    active_bot("a"), active_bot("b")
    play_out(None)
    active_bot("c")
    assert rated() == {"a", "b"}
    for old, new in ("ax", "ca", "xc"):
        bots.rename(ORGANISER, old, new)
    assert rated() == {"b", "c"}
