"""Pages and operations take the bot and the version that a person means."""

import re

import pytest

from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.core.database import transaction
from arena.server.core.errors import ConflictError
from arena.server.play import challenges, friendlies
from arena.server.play.queries import Visitor
from arena.server.play.schemas import NewChallenge, NewFriendly
from arena.server.submissions.pages import version_to_open
from arena.server.tournaments import rankings
from arena.server.watch import queries as watch_queries
from tests.arena.server.tournaments import test_results
from tests.stored import ORGANISER, active_bot, participant, play_out, save, take, upload

send, site = test_results.send, test_results.site


def options(page, field):
    """A list's values with their labels, and the value that a browser would send."""
    [html] = re.findall(rf'<select name="{field}".*?</select>', page.text, re.DOTALL)
    found = re.findall(r'<option value="(.*?)"( selected)?>(.*?)<', html)
    chosen = next((value for value, selected, _ in found if selected), found[0][0])
    return {value: label for value, _, label in found}, chosen


def test_a_challenge_asks_whether_the_sample_or_its_namesake_is_meant(site):
    active_bot("champion", participant("Ana"))
    with pytest.raises(ConflictError, match="champion#house for the sample, or champion@1 for"):
        challenges.challenge(ORGANISER, NewChallenge(mine="a", rival="Champion"))
    offered, _ = options(site.get("/challenges"), "rival")
    assert {value: label for value, label in offered.items() if "champion" in value} == {
        "champion#house": "champion (the sample)",
        "champion@1": "champion (Ana)",
    }
    for rival, played in (("champion#house", "champion#house@1"), ("champion@1", "champion@1")):
        made = send(site, "/challenges", "/challenges", mine="a", rival=rival)
        assert site.get(f"/api/v1{made.url.path}").json()["baselines"] == [played]
    assert options(site.get("/challenges?rival=champion"), "rival")[1] == "champion@1"


@pytest.mark.parametrize(("path", "field"), [("/challenges", "rival"), ("/play", "bot")])
def test_the_rival_at_first_is_the_sample_whoever_takes_its_name(site, path, field):
    assert options(site.get(path), field)[1] == "greedy"
    active_bot("greedy", participant("Ana"))
    assert options(site.get(path), field)[1] == "greedy#house"


@pytest.mark.parametrize("has_namesake", [False, True])
def test_playing_a_sample_again_is_playing_the_sample(site, has_namesake):
    if has_namesake:
        active_bot("search", participant("Ana"))
    key = friendlies.start(Visitor(ORGANISER.id), NewFriendly(bot="search#house"))
    [again] = re.findall(r'href="(/play\?bot=.*?)"', site.get(f"/play/{key}").text)
    assert options(site.get(again), "bot")[1] == "search" + "#house" * has_namesake


def test_after_going_back_a_bot_is_the_version_that_was_playing(site):
    change_config(ORGANISER, {"placement_games": 4})
    for files in ("older", "newer"):
        play_out(upload("a", files=files).trial)
        while lease := take():
            save(lease)
    bots.activate(ORGANISER, "a@2")
    assert options(site.get("/challenges"), "mine")[1] == "a"

    bots.retire(ORGANISER, "a")
    assert options(site.get("/challenges"), "mine")[1] == "b", "an active bot comes first"
    assert options(site.get("/challenges?mine=a"), "mine")[1] == "a@2"
    assert "These are the results of version 2" in site.says("/bots/a")
    assert version_to_open(bots.show_bot("a").history, 0).version == 2
    assert rankings.bot_rankings("a")[1][2].against
    with transaction() as connection:
        assert watch_queries.recent_games(connection, bots.find_bot(connection, "a").id, 1)[0] == 2
