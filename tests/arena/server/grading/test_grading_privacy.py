"""Of a private grading, an entrant reads their own part once it is over, and nothing else."""

import json

import pytest
from starlette.testclient import TestClient

from arena.server.people.auth import token_hash
from referee.messages import verbatim
from referee.results import Fault
from tests.arena.server.tournaments.test_results import APP
from tests.harness import sql
from tests.stored import active_bot, participant, play_out, save, start, take

BOTS = {"Ana": "sota", "Bo": "caballo", "Cy": "baseline", "Di": None}
CRASHES = tuple(Fault(seat, "crash", 0, 0, verbatim("A traceback")) for seat in (0, 1))


@pytest.fixture
def get(store):
    """`get(person, path)` asks the API."""
    for name, bot in BOTS.items():
        person = participant(name)
        sql(store, "UPDATE users SET token_hash = %s WHERE name = %s", [token_hash(name), name])
        if bot:
            active_bot(bot, person)
    client = TestClient(APP)
    return lambda who, path: client.get(
        f"/api/v1{path}", headers={"Authorization": f"Bearer {who}"}
    )


def grading(**options):
    return start(gauntlet=["baseline"], same_deals=True, **options)


def routes(id):
    parts = ("", "/progress", "/games", "/records")
    rankings = [f"/rankings{ending}?tournament={id}" for ending in ("", ".csv")]
    return [*(f"/tournaments/{id}{part}" for part in parts), *rankings]


def is_hidden(get, who, id):
    paths = [*routes(id), f"/games/{id}-0-0", f"/games/{id}-1-0"]
    listed = [each["id"] for each in get(who, "/tournaments").json()["items"]]
    faults = get(who, f"/bots/{BOTS[who]}/logs").json()["faults"] if BOTS[who] else []
    statuses = {get(who, path).status_code for path in paths}
    return statuses == {404} and id not in listed and not faults


def test_an_entrant_reads_their_own_result_and_games_only_once_it_has_finished(get, store):
    id = grading()
    save(take(id), faults=CRASHES)
    assert all(is_hidden(get, who, id) for who in BOTS)
    save(take(id), faults=CRASHES)
    sql(store, """UPDATE matches SET summary = summary || '{"second_legs": [[2,1,1], [0,0,0]]}'""")

    for path in routes(id):
        answer = get("Ana", path)
        assert answer.is_success and "caballo" not in answer.text and "Bo" not in answer.text, path
    shown = get("Ana", f"/tournaments/{id}").json()
    (own,) = shown["rankings"]
    assert (own["bot"], own["games"], own["score"], shown["only_own"]) == ("sota", 2, 1, True)
    assert own["place"] is own["rank"] is own["elo"] is None, "these would tell of the others"
    assert own["second_leg_gain"] == 0.5
    assert [each["id"] for each in get("Ana", "/tournaments").json()["items"]] == [id]
    assert get("Ana", "/bots/sota/logs").json()["faults"]

    def game_ids(who, query=""):
        return [game["id"] for game in get(who, f"/tournaments/{id}/games{query}").json()["items"]]

    hers, his = game_ids("Ana"), game_ids("Bo")
    records = get("Ana", f"/tournaments/{id}/records").text.splitlines()
    assert len(hers) == 2 and hers == [json.loads(line)["id"] for line in records]
    assert game_ids("Ana", "?bot=baseline") == hers and game_ids("Ana", "?match=0&match=1") == hers
    assert get("Ana", f"/games/{hers[0]}").is_success
    for path in (f"/games/{his[0]}{part}" for part in ("", "/review", "/notes")):
        assert get("Ana", path).status_code == 404
    assert get("Ana", f"/tournaments/{id}/games?bot=caballo").status_code == 404
    assert is_hidden(get, "Di", id) and is_hidden(get, "Cy", id), "a baseline has met everyone"


def test_deals_are_not_handed_back_while_another_grading_is_to_play_them(get):
    first, second = grading(seed="term"), grading(seed="term")
    play_out(first)
    assert is_hidden(get, "Ana", first)
    play_out(second)
    assert get("Ana", f"/tournaments/{first}").json()["secret"]


def test_other_private_tournaments_stay_the_organisers_alone(get):
    play_out(final := start(private=True))
    assert is_hidden(get, "Ana", final)
