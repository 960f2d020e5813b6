import json
from contextlib import suppress

import psutil
import pytest

from tests.harness import Arena, wait_until
from tests.uploads import ANY_MOVE, FIRST_MOVE, LAST_MOVE, thinking


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("home")) as arena:
        bots = {"a": FIRST_MOVE, "b": LAST_MOVE, "c": ANY_MOVE, "slow": thinking(0.05)}
        arena.up("--workers", 1).add_bots(bots)
        yield arena


def playing(arena):
    return arena.sql("SELECT tournament_id FROM matches WHERE state = 'leased'")


@pytest.mark.slow
def test_small_work_overtakes_a_long_tournament_which_hides_its_decks_and_can_be_cancelled(arena):
    started = arena.run(
        "tournament", "run", "a", "b", "slow", "--target", 30, "--no-wait", "--json"
    )
    long = json.loads(started.stdout)
    assert long["commitment"] in started.stderr and "At worst" in started.stderr
    wait_until(lambda: arena.records(long["id"]) and playing(arena))

    arena.add_bots({"quick": FIRST_MOVE})
    assert arena.ended(arena.start("a", "b", games=2), timeout=30)["state"] == "finished"
    secret = arena.sql("SELECT secret FROM tournaments WHERE id = %s", [long["id"]])[0][0].hex()
    with arena.http(arena.token) as http:
        paths = [f"/tournaments/{long['id']}", f"/games/{long['id']}-0-0", "/tournaments"]
        paths += [f"/api/v1{path}" for path in [*paths, f"{paths[0]}/records", "/queue"]]
        assert not any(secret in http.get(path).raise_for_status().text for path in paths)
        assert http.get(f"/api/v1/games/{long['id']}-1-0").status_code == 404

    kept = len(arena.records(long["id"]))
    cancelled = arena.json("tournament", "cancel", long["id"])
    assert (cancelled["state"], cancelled["secret"]) == ("cancelled", secret)
    assert kept <= cancelled["games"] == len(arena.records(long["id"])) < long["games_planned"]
    wait_until(lambda: not playing(arena))
    assert {record["deal"]["secret"] for record in arena.records(long["id"])} == {secret}


def test_the_command_takes_the_arenas_terms_but_for_its_options(arena):
    before = arena.api("GET", "/config")
    terms = {"move_time": 1.5, "opening_escoba": True, "target": 7}
    arena.api("PATCH", "/config", terms)
    try:
        options = "--games", 2, "--no-opening-escoba", "--bank", 3
        ran = arena.json("tournament", "run", "a", "b", *options)
    finally:
        arena.api("PATCH", "/config", {key: before[key] for key in terms})
    assert (ran["rules"]["target"], ran["move_time"]) == (7, 1.5)
    assert (ran["rules"]["opening_escoba"], ran["bank"]) == (False, 3)


def test_matches_leave_the_cores_to_pages(arena):
    web, worker = (psutil.Process(arena.running.pids[part]) for part in ("web", "worker"))
    arena.ended(arena.start("a", "b", games=2, target=1))
    of_bots = set()
    for each in worker.children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # of an earlier test's match
            of_bots |= {each.nice()} if "bot.py" in each.cmdline() else set()
    assert of_bots == {worker.nice()} != {web.nice()}


def test_in_a_gauntlet_bots_meet_only_the_baselines(arena):
    shown = arena.json("tournament", "run", "a", "b", "--gauntlet", "c", "--games", 2)
    rivals = {
        line["bot"]: {rival["bot"] for rival in line["against"]} for line in shown["rankings"]
    }
    assert rivals == {"a": {"c"}, "b": {"c"}, "c": {"a", "b"}}


@pytest.mark.parametrize(
    ("options", "games"),
    [
        (["c", "--players", 3, "--capture", "card", "--opening-escoba"], 6),
        (["--teams", "--sevens", "setenta"], 2),
    ],
)
def test_a_tournament_plays_by_its_options(arena, tmp_path, options, games):
    shown = arena.json("tournament", "run", "a", "b", *options, "--games", 1, "--target", 5)
    (tmp_path / "games").write_text(arena.run("export", "--tournament", shown["id"]).stdout)
    assert arena.json("verify", tmp_path / "games")["games"] == shown["games"] == games
    assert arena.records(shown["id"])[0]["rules"] == shown["rules"]
    assert shown["rules"]["players"] > 2 and shown["rules"]["target"] == 5


def test_a_tournament_keeps_the_versions_that_it_began_with(arena, tmp_path):
    arena.add_bots({"moving": thinking(0.005)})
    tournament = arena.start("moving", "a", games=8, target=15)
    arena.add_bots({"moving": LAST_MOVE})
    assert {line["version"] for line in arena.ended(tournament)["rankings"]} == {1}
    arena.run("download", "--tournament", tournament, tmp_path)
    assert (tmp_path / "moving@1" / "bot.py").read_text() == thinking(0.005)


@pytest.mark.parametrize(
    ("bots", "said"),
    [
        (["a", "slwo"], "Did you mean slow?"),
        (["a"], "needs at least 2 bots"),
        (["a", "b@9"], "These can play: b@1"),
        (["a", "A"], "named twice"),
        (["a", "b", "--games", 0], "at least 1"),
    ],
)
def test_a_field_that_cannot_play_is_refused_with_the_way_out(arena, bots, said):
    done = arena.run("tournament", "run", *bots, check=False)
    assert done.returncode and said in done.stderr
