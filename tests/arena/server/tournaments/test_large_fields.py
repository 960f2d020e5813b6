"""What a large tournament's pages leave out, and what they do not wait for."""

import pytest

from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import charts, kept
from arena.server.watch.projector import scenes_of
from tests.arena.server.tournaments import test_results
from tests.harness import sql, wait_until
from tests.stored import active_bot, play_out, save, start, take

site = test_results.site


@pytest.fixture
def bots(store):
    for name in "abcde":
        active_bot(name)


def rivals(shown):
    return {row.bot: "".join(sorted(each.bot for each in row.against)) for row in shown.rankings}


def test_a_page_has_the_pairs_of_the_best_and_the_api_has_all(bots, monkeypatch):
    monkeypatch.setattr(charts, "_MOST_CROSSED", 3)
    play_out(number := start(*"abcde"))
    page = tournaments.show(number, for_page=True)
    assert rivals(page) == {"a": "bc", "b": "ac", "c": "ab", "d": "", "e": ""}
    assert [name for _, _, name in charts.crossed_lines(page)] == ["a", "b", "c"]
    assert rivals(tournaments.show(number))["e"] == "abcd"


def test_a_page_has_everyones_results_against_the_baselines(bots, monkeypatch):
    monkeypatch.setattr(charts, "_MOST_CROSSED", 1)
    play_out(number := start(*"abc", gauntlet=["d", "e"]))
    page = tournaments.show(number, for_page=True)
    assert [rivals(page)[bot] for bot in "abc"] == ["de"] * 3
    assert [at for at, _, _ in charts.crossed_lines(page)] == [1, 4, 5]


@pytest.mark.slow
def test_a_first_view_of_a_large_tournament_does_not_wait_for_its_standings(
    store, site, monkeypatch
):
    save(take(number := start(*"abc")))
    monkeypatch.setattr(kept, "MOST_WAITED_FOR", 0)
    # So nothing is kept, as after a restart.
    sql(store, "UPDATE tournaments SET created_at = now()")
    assert "being worked out" in site.says(f"/tournaments/{number}")
    assert [scene.title.code for scene in scenes_of(number, first_will_do=True)] == ["scene_field"]
    # Somebody who is further on in the story must not be sent back to its start.
    assert scenes_of(number)[-1].title.code == "scene_after"
    wait_until(lambda: "Head to head" in site.says(f"/tournaments/{number}"))
    assert "being worked out" not in site.says(f"/tournaments/{number}")


@pytest.mark.slow
def test_only_a_page_lags_and_only_while_a_large_tournament_plays(bots, monkeypatch):
    monkeypatch.setattr(kept, "MOST_WAITED_FOR", 0)
    monkeypatch.setattr(kept, "_REST", 0)

    def games(**options):
        return sum(row.games for row in tournaments.show(number, **options).rankings) // 2

    number = start(*"abc")
    save(take(number))
    assert len(tournaments.show(number, for_page=True).rankings) == 3
    assert games(for_page=True) == 0
    wait_until(lambda: games(for_page=True) == 2)
    save(take(number))
    assert games() == 4
    save(take(number))
    assert games(for_page=True) == 6
    assert scenes_of(number)[-1].champion
