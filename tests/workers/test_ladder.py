from statistics import fmean

import pytest

from tests.harness import wait_until
from tests.uploads import ANY_MOVE, FIRST_MOVE, LAST_MOVE, thinking


@pytest.fixture
def arena(shared_arena):
    """The ladder is all of an arena's bots, so each test begins with none."""
    return shared_arena.emptied()


def lines(arena):
    return {line["bot"]: line for line in arena.settled_ladder()["rankings"]}


@pytest.mark.slow
def test_the_ladder_places_each_new_version_and_lists_only_the_active(arena, monkeypatch):
    monkeypatch.setattr("arena.cli.rankings._PLACEMENT_WAIT_SECONDS", 60)
    arena.api("PATCH", "/config", {"placement_games": 40})
    arena.add_bots({"a": FIRST_MOVE}, place=True)
    (alone,) = arena.json("rankings")["rankings"]
    assert (alone["rank"], alone["elo"], alone["games"]) == (1, 1500, 40)
    assert alone["against"][0]["bot"] == "greedy#house"

    for name, code in (("b", LAST_MOVE), ("c", ANY_MOVE), ("a", ANY_MOVE)):
        arena.add_bots({name: code}, place=True)
        shown = lines(arena)
        assert shown[name]["games"] == 40
    assert {name: line["version"] for name, line in shown.items()} == {"a": 2, "b": 1, "c": 1}
    assert fmean(line["elo"] for line in shown.values()) == pytest.approx(1500, abs=0.1)
    assert [bot["name"] for bot in arena.json("bots")] == ["a", "b", "c"]

    arena.run("retire", "c")
    assert set(lines(arena)) == {"a", "b"}

    # Other rules start a new ladder, and the old one comes back with its rules.
    before = lines(arena)
    arena.api("PATCH", "/config", {"target": 3})
    assert lines(arena)["a"]["points_for"]["total"] < 10
    arena.api("PATCH", "/config", {"target": 21})
    assert lines(arena)["a"]["games"] > before["a"]["games"]


@pytest.mark.slow
def test_a_superseded_versions_waiting_games_are_dropped(arena):
    arena.api("PATCH", "/config", {"target": 1})
    arena.add_bots({"left": FIRST_MOVE, "right": LAST_MOVE})
    arena.api("PATCH", "/config", {"placement_games": 100_000})
    arena.add_bots({"big": thinking(0)}, place=True)
    query = "SELECT id FROM tournaments WHERE kind = 'placement' AND state = 'running'"
    ((placement,),) = wait_until(lambda: arena.sql(query))
    assert arena.ended(arena.start("left", "right", games=2), timeout=30)["state"] == "finished"
    arena.add_bots({"big": LAST_MOVE})
    ended = arena.ended(placement)
    assert ended["state"] == "finished" and ended["games"] < 50_000
