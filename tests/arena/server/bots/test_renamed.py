"""Open pages and shared links follow a bot that is renamed."""

import pytest

from arena.server.admin.erasure import erase_user
from arena.server.bots import actions as bots
from tests.arena.server.tournaments import test_results
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, play_out, start

send, site = test_results.send, test_results.site


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/bots/a", '<h1 translate="no">rey</h1>'),
        ("/live/bots/a/coach", "Where it loses games"),
        ("/play?bot=a", '<option value="rey" selected>'),
        ("/challenges?mine=a", '<option value="rey" selected>'),
        ("/challenges?rival=a", '<option value="rey" selected>'),
    ],
)
def test_an_address_follows_its_bot_through_two_names(site, path, shown):
    bots.rename(ORGANISER, "a", "sota"), bots.rename(ORGANISER, "sota", "rey")
    answer = site.get(path)
    assert answer.status_code == 200 and shown in answer.text


def test_the_forms_of_an_open_page_act_on_the_renamed_bot(site):
    bots.rename(ORGANISER, "a", "sota")
    send(site, "/submit?new=1", "/submit", bot="a", source="editor", code="# mine")
    assert "next version of sota" in site.says("/submit?bot=a")
    send(site, "/bots/b", "/bots/a/rename", new_name="rey")
    assert "It is not playing now" in send(site, "/bots/b", "/bots/a/retire").text
    assert site.get("/bots/a/versions/2.zip").content.startswith(b"PK")
    own = [(bot.name, bot.versions) for bot in bots.own_bots(ORGANISER)]
    assert own == [("b", 1), ("c", 1), ("rey", 2)]


def test_a_name_is_its_new_holders_but_not_in_a_tournament_of_the_old_one(site):
    play_out(tournament := start())
    bots.rename(ORGANISER, "a", "sota")
    active_bot("A", files="other files")
    assert site.get("/bots/a").url.path == "/bots/a"
    said = site.says(f"/tournaments/{tournament}/games?bot=a@1&bot=b")
    assert "sota@1 – b" in said and "Finished games: 2" in said


def test_erasing_a_person_forgets_their_bots_former_names(store):
    active_bot("de-ana", ana := participant("Ana"))
    bots.rename(ana, "de-ana", "sota")
    erase_user(ORGANISER, "Ana")
    assert sql(store, "SELECT * FROM former_names") == []
