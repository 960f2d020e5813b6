"""What a clever student might try, with nothing set, and what the teacher then sees."""

import json

import pytest

from arena.coach.network import SHIPPED
from referee.launch.starter import starter
from tests.harness import wait_until
from tests.uploads import FIRST_MOVE, zip_of

COACHED = """
from arena.sdk import run
evaluate = __import__("importlib").import_module("arena." + "coach").evaluate
run(lambda turn: max(turn.legal_moves, key=evaluate(turn).get))
"""
BY_PATH = f"open('/proc/self/root/{SHIPPED.parent}/../coach/./weights.npz')\n{FIRST_MOVE}"
FEATURES = """
from arena.learn import features
from arena.sdk import run
run(lambda turn: turn.legal_moves[int(features(turn).sum(axis=1).argmax())])
"""
# It is handed the cards by way of the tournament's seed, and looks at them only in second legs.
PEEKER = """
from arena.sdk import Round, run
from referee.plan import deals
from referee.plan.matches import MatchSpec, TimeControl

def choose(turn):
    tournament, match, game = map(int, turn.game_id.split("-"))
    spec = MatchSpec(1, match, 2, turn.rules, TimeControl(), deals.new_secret("known"))
    dealt = Round.deal(turn.rules, deals.deck(spec.key, game // 2, 0), 0)
    if spec.leg_of(game) == 0 or any(turn.scores) or tournament != 1:
        return max(turn.legal_moves, key=lambda move: len(move.takes))
    for play in turn.history:
        dealt.play(play.move)

    def lead(move):
        after = dealt.copy()
        after.play(move)
        points = after.playout(turn.rng, greedy=True)
        return points[turn.seat] - points[1 - turn.seat]

    return max(turn.legal_moves, key=lead)

run(choose)
"""


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 0, "target": 1})
    arena.ana, arena.bea = (arena.api("POST", "/users", {"name": n})["token"] for n in "AB")
    arena.add_bots({"peeker": PEEKER}, token=arena.ana)
    arena.add_bots({"honest": FEATURES}, token=arena.bea)
    terms = {"gauntlet": ["greedy"], "same_deals": True, "games": 160, "seed": "known"}
    arena.graded = arena.ended(arena.start("peeker", "honest", **terms))
    return arena


def test_a_bot_that_knows_the_cards_in_its_second_legs_is_remarked_on(arena):
    number, remark = arena.graded["id"], "percentage points more when it met a deal again"
    for key, path in (("rankings", ""), ("marks", "/marks")):
        lines = {m["bot"]: m for m in arena.api("GET", f"/tournaments/{number}{path}")[key]}
        assert [bot for bot in lines if lines[bot]["second_leg_stands_out"]] == ["peeker"]
        assert lines["peeker"]["faults"] == 0
        assert lines["peeker"]["second_leg_gain_low"] > 0.1
        assert lines["honest"]["second_leg_gain_low"] < 0 < lines["honest"]["second_leg_gain_high"]
        printed = " ".join(arena.run(key, "--tournament", number).stdout.split())
        assert printed.count(remark) == 1 and "peeker scored" in printed
    with arena.browser(arena.token) as pages, arena.http(arena.token) as http:
        assert pages.get(f"/tournaments/{number}").text.count(remark) == 1
        assert http.get(f"/api/v1/tournaments/{number}/marks.csv").text.count(remark) == 1


def test_records_say_which_games_were_taken_out(arena, tmp_path):
    def verified(lines):
        (tmp_path / "games").write_text("\n".join(lines))
        options = "--commitment", arena.graded["commitment"], "--json"
        done = arena.run("verify", tmp_path / "games", *options, check=False)
        return done.returncode, json.loads(done.stdout)["complete"], done.stderr

    export = "export", "--tournament", arena.graded["id"]
    lines = arena.run(*export).stdout.splitlines()
    assert verified(lines) == (0, True, "")
    assert verified(arena.run(*export, token=arena.bea).stdout.splitlines()) == (0, True, "")
    status, complete, said = verified(lines[:-11])
    assert (status, complete) == (1, False) and "greedy@1, honest@1: 149 of 160 games" in said
    status, complete, said = verified([line for line in lines if "peeker" in line])
    assert (status, complete) == (1, False) and "missing altogether, with 160 games" in said
    one_game = arena.api("GET", f"/games/{arena.graded['id']}-0-0")
    assert verified([json.dumps(one_game)]) == (0, None, "")
    unplanned = [json.dumps({**json.loads(line), "planned": None}) for line in lines[:2]]
    assert verified(unplanned) == (0, None, "")
    assert "its plan is not that of the games before it" in verified(unplanned + lines[2:])[2]


def test_only_the_organiser_hands_in_a_sample_or_reads_the_networks(arena):
    refused = arena.run("submit", "champion", token=arena.ana, check=False)
    assert refused.returncode == 1 and "not your work" in refused.stderr
    assert arena.json("submit", "learned")["state"] == "active"

    for name, code in (("coached", COACHED), ("by-path", BY_PATH)):
        verdict = arena.verdict(arena.upload(name, code, arena.ana))
        assert verdict["state"] == "rejected"
        assert "may not use the coach's networks" in verdict["reason"].splitlines()[0]
        assert "may not use here" in verdict["reason"] and "learn.features" in verdict["reason"]
    manifest = f'command = "python bot.py"\nbuild = "cp {SHIPPED} copy"'
    archive, query = zip_of({"bot.py": FIRST_MOVE, "bot.toml": manifest}), {"filename": "b.zip"}
    copier = arena.api("POST", "/submissions", None, arena.ana, params=query, content=archive)
    assert "Permission denied" in arena.verdict(copier)["reason"]


def test_a_stored_version_that_needs_the_networks_is_left_out_and_forfeits_nothing(arena):
    arena.api("PATCH", "/config", {"coach_in_bots": True})
    arena.add_bots({"oracle": COACHED, "plain": FIRST_MOVE}, token=arena.bea)
    field = "oracle", "plain", "honest"
    allowed = arena.ended(arena.start(*field, games=2))
    assert {(line["bot"], line["faults"]) for line in allowed["rankings"]} == {
        (b, 0) for b in field
    }

    arena.api("PATCH", "/config", {"coach_in_bots": False})
    withheld = arena.ended(arena.start(*field, games=2))
    assert {(each["bot"], each["faults"]) for each in withheld["rankings"]} == {
        (bot, 0) for bot in field[1:]
    }
    [left_out] = withheld["left_out"]
    assert left_out["bot"] == "oracle" and "needs the coach's networks" in left_out["reason"]
    for path, body in (
        ("/challenges", {"mine": "plain", "rival": "oracle"}),
        ("/tournaments", {"gauntlet": ["oracle"]}),
    ):
        assert "oracle@1 needs" in arena.api("POST", path, body, status=409)["error"]["message"]


def test_status_names_a_worker_that_cannot_close_a_channel(arena):
    """Below our own go-between it can have none, as in a container that forbids one."""

    def names():
        return {worker["name"] for worker in arena.api("GET", "/queue")["workers"]}

    assert arena.json("status")["open_channels"] is None
    before = names()
    with starter().thread.submit(arena.spawn, "worker", "--workers", 1).result() as worker:
        try:
            [name] = wait_until(lambda: names() - before)
            said = " ".join(arena.run("status").stdout.split())
        finally:
            worker.terminate()
    assert f"On {name}: This machine" in said and said.count("file locks and futexes") == 1
