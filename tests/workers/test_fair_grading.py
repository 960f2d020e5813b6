"""A grading as its bots see it: alone with each deal, and with turns in one order."""

import json
from collections import defaultdict
from itertools import combinations

import psutil
import pytest

from tests.harness import Arena, wait_until

pytestmark = pytest.mark.slow

# The monotonic clock is the machine's, so the bots' times compare.
OBSERVER = """
import json, os, random, time
born = time.monotonic()
from arena.sdk import run

random.seed(1)
deals = []

def on_game_start(turn):
    deals.append(int(turn.game_id.rpartition("-")[2]) // 2)

def choose(turn):
    time.sleep(random.SystemRandom().random() / 2000)
    return random.choice(turn.legal_moves)

run(choose, on_game_start=on_game_start, on_game_end=lambda end: random.random())
print(json.dumps({"born": born, "died": time.monotonic(), "deals": deals}))
"""
OWNERS = {"a1": "Ana", "a2": "Ana", "b": "Bea", "c": "Cy"}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("home"), {"ARENA_LEASE_SECONDS": "3"}) as arena:
        arena.up("--workers", 1).api("PATCH", "/config", {"placement_games": 0, "target": 5})
        people = {name: arena.api("POST", "/users", {"name": name}) for name in {*OWNERS.values()}}
        sent = [arena.upload(bot, OBSERVER, people[name]["token"]) for bot, name in OWNERS.items()]
        assert [arena.verdict(each)["reason"] for each in sent] == [None] * len(sent)
        yield arena


def grade(arena):
    terms = {"gauntlet": ["random"], "same_deals": True, "games": 16, "target": 5, "seed": "1"}
    return arena.start(*OWNERS, **terms)


def games_of(arena, tournament):
    """For each bot, all the moves of its games."""
    assert arena.ended(tournament)["state"] == "finished"
    games = defaultdict(list)
    with arena.http(arena.token) as http:
        for line in http.get(f"/api/v1/tournaments/{tournament}/records").text.splitlines():
            record = json.loads(line)
            games[min(record["seats"])].append(record["rounds"])
    return games


def lives_of(arena, tournament):
    for bot in OWNERS:
        for output in arena.api("GET", f"/bots/{bot}/logs")["outputs"]:
            if output["tournament"] == tournament:
                yield from map(json.loads, output["text"].splitlines())


def test_copies_play_the_same_games_and_never_one_deal_at_once_on_any_workers(arena):
    alone = games_of(arena, grade(arena))
    assert len(alone["a1"]) == 16 and all(alone[bot] == alone["a1"] for bot in OWNERS)

    def workers():
        return len([w for w in arena.api("GET", "/queue")["workers"] if w["kind"] == "worker"])

    with arena.spawn("worker", "--workers", 1) as second, arena.spawn("worker") as third:
        try:
            wait_until(lambda: workers() == 3)
            tournament = grade(arena)
            assert games_of(arena, tournament) == alone
            lives = list(lives_of(arena, tournament))
            assert len(lives) == 16  # each bot has two slices of two legs
            assert all(len(life["deals"]) == len({*life["deals"]}) == 4 for life in lives)
            together = [
                {*a["deals"]} & {*b["deals"]}
                for a, b in combinations(lives, 2)
                if a["born"] < b["died"] and b["born"] < a["died"]
            ]
            assert together and not any(together)
        finally:
            second.terminate()
            third.terminate()

    tournament = grade(arena)
    on_second_slice = "SELECT 1 FROM matches WHERE state = 'leased' AND slice = 1"
    wait_until(lambda: arena.sql(on_second_slice), interval=0.01)
    psutil.Process(arena.running.pids["worker"]).kill()
    assert games_of(arena, tournament) == alone
    assert arena.sql("SELECT max(attempt) FROM matches WHERE tournament_id = %s", [tournament]) > [
        (1,)
    ]
