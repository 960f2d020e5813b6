"""A participant's unrated match, on a whole arena."""

from datetime import UTC, datetime

import pytest

from tests.uploads import FIRST_MOVE, LAST_MOVE


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 0, "target": 1})
    arena.tokens = {n: arena.api("POST", "/users", {"name": n})["token"] for n in ("Ana", "Bo")}
    for code in (FIRST_MOVE, "print('hello')\n" + LAST_MOVE):
        arena.add_bots({"sota": code}, token=arena.tokens["Ana"])
    arena.add_bots({"rey": "print('rey')\n" + FIRST_MOVE}, token=arena.tokens["Bo"])
    arena.api("PATCH", "/config", {"closes_at": datetime.now(UTC).isoformat()})
    return arena


def test_after_the_deadline_a_challenge_is_played_unrated_and_seen_only_by_its_maker(arena):
    ana, bo = arena.tokens.values()
    played = arena.json("challenge", "sota", "rey", "--games", 2, token=ana)
    number = played["id"]
    assert (played["state"], played["games"], played["kind"]) == ("finished", 2, "challenge")
    for path in (
        f"/tournaments/{number}",
        f"/tournaments/{number}/records",
        f"/games/{number}-0-0",
    ):
        with arena.http(ana) as hers, arena.http(bo) as his:
            assert [each.get(f"/api/v1{path}").status_code for each in (hers, his)] == [200, 404]
    with arena.browser(ana) as hers, arena.http() as stranger:
        live = f"/live/tournaments/{number}"
        assert hers.get(f"/tournaments/{number}").status_code == 200
        assert [each.get(live).status_code for each in (hers, stranger)] == [404, 303]

    def logged(bot, token):
        return [each["tournament"] for each in arena.json("logs", bot, token=token)["outputs"]]

    assert number in logged("sota", ana) and number not in logged("rey", bo)
    assert [arena.api("GET", "/challenges", token=each)["total"] for each in (ana, bo)] == [1, 0]
    assert arena.api("GET", "/rankings")["games"] == arena.api("GET", "/tournaments")["total"] == 0


@pytest.mark.parametrize(
    ("who", "mine", "rival", "said"),
    [
        ("Bo", "sota", "greedy", "not your bot"),
        ("Bo", "rey", "sota@1", "Only the active version"),
        ("Bo", "rey", "rey@1", "cannot challenge itself"),
        ("Bo", "rey", "sotta", "Did you mean sota?"),
    ],
)
def test_a_challenge_that_cannot_be_is_refused(arena, who, mine, rival, said):
    with arena.http(arena.tokens[who]) as http:
        refused = http.post("/api/v1/challenges", json={"mine": mine, "rival": rival})
    assert said in refused.json()["error"]["message"]


def test_a_sample_and_an_own_earlier_version_can_be_challenged_up_to_the_limit(arena):
    ana = arena.tokens["Ana"]
    made = arena.api("GET", "/challenges", token=ana)["total"]
    arena.api("PATCH", "/config", {"challenges_per_hour": made + 2})
    for rival, baseline in (("greedy", "greedy@1"), ("sota@1", "sota@1")):
        wanted = {"mine": "sota", "rival": rival, "games": 2}
        ended = arena.ended(arena.api("POST", "/challenges", wanted, ana)["id"])
        assert (ended["baselines"], ended["games"]) == ([baseline], 2)
    assert "an hour" in arena.api("POST", "/challenges", wanted, ana, 429)["error"]["message"]
    arena.api("PATCH", "/config", {"challenges_per_hour": 20})
