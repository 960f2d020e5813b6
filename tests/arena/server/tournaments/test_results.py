"""What the pages say of results, on an arena with no processes."""

import re

import pytest
from markupsafe import Markup
from starlette.testclient import TestClient

from arena.cli.tournaments import heading
from arena.server.admin.settings import change_config, read_config
from arena.server.app import build_app
from arena.server.bots import actions as bots
from arena.server.bots.samples import sample_digest
from arena.server.core.schemas import Window
from arena.server.grading.marks import show_marks
from arena.server.people import actions as people
from arena.server.people.schemas import Person, PersonChange
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import games, rankings
from referee.results import Fault
from tests.harness import sql
from tests.sessions import session_for
from tests.stored import (
    ORGANISER,
    active_bot,
    fail,
    participant,
    play_out,
    save,
    start,
    take,
    upload,
)
from tests.uploads import FIRST_MOVE

APP = build_app()


@pytest.fixture
def site(store):
    """The organiser's browser. `site.says(path)` is the page's text."""
    client = TestClient(APP)
    client.be = lambda token: client.cookies.set("arena_session", session_for(store, token))
    client.be("the organiser's token")
    client.says = lambda path: Markup(client.get(path).text.replace("<", " <")).striptags()
    for name in "abc":
        active_bot(name)
    return client


def send(site, page, address, **fields):
    fields["key"] = re.search(r'name="key" value="(\w+)"', site.get(page).text)[1]
    return site.post(address, data=fields, headers={"Referer": f"http://testserver{page}"})


def two_versions(name):
    for files in ("older", "newer"):
        play_out(upload(name, files=files).trial)


def test_a_bots_page_lists_its_latest_versions_the_active_one_and_a_way_to_all(site):
    for number in range(14):
        play_out(upload("d", files=f"files {number}").trial)
    bots.activate(ORGANISER, "d@1")

    def listed(path):
        return [int(each) for each in re.findall(r'class="name">v(\d+)', site.get(path).text)]

    assert listed("/bots/d") == [*range(14, 2, -1), 1] and "All 14 versions" in site.says("/bots/d")
    assert listed("/bots/d?versions=all") == [*range(14, 0, -1)]


def test_at_a_table_of_three_wins_and_score_are_told_apart(site):
    play_out(tournament := start(players=3, games=3))
    said = site.says(f"/tournaments/{tournament}")
    assert "Wins Score %" in said
    assert re.search(r"b v1 · organiser \d+ ±\d+ 0 / \d+ 25\.0%", said), "it shares second place"


def test_a_list_of_games_names_versions_and_marks_the_side_that_faulted(site):
    two_versions("d")
    tournament = start("d@1", "d@2")
    save(take(tournament), winner=1, faults=(Fault(0, "timeout", 0, 0, None, None),))
    assert "-0-0 0 d@1 Forfeit ★ 21 d@2 " in site.says(f"/tournaments/{tournament}/games")


def test_a_baseline_is_marked_and_gets_no_medal(site):
    play_out(tournament := start("b", "c", gauntlet=["a"]))
    rows = re.findall(r"<tr.*?</tr>", site.get(f"/tournaments/{tournament}").text, re.DOTALL)[1:4]
    marks = [("Baseline" in row, bool(re.search(r"place-\d", row))) for row in rows]
    assert sorted(marks) == [(False, True), (False, True), (True, False)]
    assert sum("place-1" in row for row in rows) == 2, "both won all their games"


@pytest.mark.parametrize("table", [{}, {"players": 3}, {"players": 4, "teams": True}])
def test_a_challenger_who_loses_is_second_and_the_list_follows_it(site, table):
    change_config(ORGANISER, table)
    page = send(site, "/challenges", "/challenges", mine="a", rival="b", games=2).url.path
    assert 'data-live="/challenges"' in site.get("/challenges").text
    while lease := take():
        save(lease, winner=lease.entrants.index(1))
    assert "data-live" not in site.get("/challenges").text
    assert re.search(r" 1 ≈? ?b v1 .* 2 a v1 ", site.says(page))
    assert "place-1" not in site.get(page).text
    assert 'href="/challenges"' in site.get("/tournaments").text


def test_a_cancelled_tournament_counts_its_games_and_gives_no_medal(site):
    save(take(tournament := start()))
    tournaments.cancel(ORGANISER, tournament)
    page = site.get(f"/tournaments/{tournament}").text
    assert "Cancelled after 2 of 6 games" in page and "place-1" not in page


def test_a_failed_tournament_is_followed_and_can_be_retried_beside_its_error(site):
    fail(tournament := start("a", "b"))
    for path in (f"/tournaments/{tournament}", "/organiser", "/organiser/queue"):
        assert re.search(r"The index is down\..{0,200} Retry", site.says(path)), path
    site.cookies.clear()
    assert (
        f'data-live="/live/tournaments/{tournament}"' in site.get(f"/tournaments/{tournament}").text
    )


def test_a_trial_that_keeps_failing_can_be_retried_or_rejected_in_the_queue(site):
    fail(upload("d").trial)
    assert re.search(
        r"The index is down\..{0,200} Retry.{0,9}Reject", site.says("/organiser/queue")
    )


def test_an_old_verdict_tells_the_state_now_and_its_version_can_be_made_active(site):
    first = upload("d")
    play_out(first.trial)
    assert "It is the active version" in site.says(f"/submissions/{first.id}")
    play_out(upload("d", files="newer").trial)
    assert "Version 2 is the active one now" in site.says(f"/submissions/{first.id}")
    bots.retire(ORGANISER, "d")
    assert "has since been retired" in site.says(f"/submissions/{first.id}")

    page = site.get("/bots/d").text
    assert f'href="/submissions/{first.id}"' in page and "/bots/d/versions/1/activate" in page
    assert "Version 1 is active" in send(site, "/bots/d", "/bots/d/versions/1/activate").text
    assert bots.show_bot("d").version == 1


def test_a_retired_bot_keeps_its_rivals_losses_and_ratings_over_time(site):
    change_config(ORGANISER, {"placement_games": 4})
    for files in ("second", "third"):
        play_out(None)
        active_bot("a", files=files)
    while lease := take():
        save(lease, winner=1)
    bots.retire(ORGANISER, "a")
    page = site.get("/bots/a").text
    assert "These are the results of version 3" in page and "Against each rival" in page
    losses = re.findall(r'href="/games/([\d-]+)#seat=(\d)"', page)
    assert {games.read_record(id)["seats"][int(seat)] for id, seat in losses} == {"a"}
    assert re.findall(r"<title>(v\d)</title>", page) == ["v1", "v2", "v3"]


def test_a_new_tournament_opens_on_the_saved_rules_and_older_versions_join_the_field(site):
    change_config(ORGANISER, {"players": 3, "target": 15})
    page = site.get("/organiser").text
    assert '<option value="3" selected>' in page and 'name="target" value="15"' in page
    two_versions("d")
    active_bot("e", participant("Eva"))
    people.revoke_user(ORGANISER, "Eva")
    on_trial = upload("f").trial
    started = send(site, "/organiser", "/organiser/tournaments", older="d@1\nd@2\nd@1", games=2)
    play_out(on_trial)
    field = tournaments.show(int(started.url.path.rpartition("/")[2])).rankings
    assert " ".join(sorted(f"{line.bot}{line.version}" for line in field)) == "a1 b1 c1 d1 d2 f1"


def test_ticked_bots_are_seeded_by_the_ladder_and_can_start_on_the_projector(site):
    change_config(ORGANISER, {"placement_games": 2})
    play_out(None)
    best_first = [row.bot for row in rankings.show_rankings().rankings]
    fields = {"format": "knockout", "bots": best_first[::-1], "projector": "true"}
    shown = send(site, "/organiser", "/organiser/tournaments", **fields).text
    tournament = int(re.search(r'data-address="/live/tournaments/(\d+)/projector"', shown)[1])
    ties = tournaments.show(tournament).stages[0].ties
    assert [tie.bots for tie in ties] == [best_first[:1], best_first[1:]]


def test_settings_take_a_decimal_comma_an_emptied_text_and_teams(site):
    change_config(ORGANISER, {"package_indexes": "https://example.org", "players": 3})
    typed = {"move_time": "0,25", "package_indexes": "", "players": "teams"}
    typed["decimal.move_time"] = ""
    assert 'name="decimal.move_time"' in site.get("/organiser/settings").text
    assert "Saved." in send(site, "/organiser/settings", "/organiser/settings", **typed).text
    config = read_config()
    assert (config.move_time, config.package_indexes, config.players) == (0.25, "", 4)
    site.headers["Accept-Language"] = "es"
    assert 'name="move_time" value="0,25"' in site.get("/organiser/settings").text


def test_the_front_page_names_its_stand_in_tournament_in_the_readers_language(site):
    play_out(start())
    site.headers["Accept-Language"] = "es"
    assert "el último torneo: Todos contra todos" in site.says("/")


def test_the_submit_page_says_that_it_is_closed_before_any_click(site):
    change_config(ORGANISER, {"closes_at": "2020-06-01T18:00Z"})
    site.be(people.add_user(ORGANISER, Person(name="Ana")).token)
    page = site.get("/submit").text
    assert "Submissions closed on" in page and re.search('name="source"[^>]* disabled', page)


@pytest.mark.parametrize(
    ("host", "warns"), [("127.0.0.1", True), ("localhost", True), ("aula.example", False)]
)
def test_an_invitation_that_only_this_computer_can_open_says_so(site, host, warns):
    site.base_url = f"http://{host}"
    page = send(site, "/organiser/people", "/organiser/people", action="invite").text
    assert f"http://{host}/join#invitation_" in page
    assert ("works only on this computer" in page) == warns


def test_a_form_sent_again_after_signing_out_signs_nobody_in(site):
    form = {"action": "invite", "once": "1"}
    form["key"] = re.search(r'name="key" value="(\w+)"', site.get("/organiser/people").text)[1]
    assert "join#invitation_" in site.post("/organiser/people", data=form).text
    site.cookies.delete("arena_session")
    assert site.post("/organiser/people", data=form).url.path == "/sign-in"


def test_the_editor_says_when_a_versions_code_was_pruned(site, store):
    sql(store, "UPDATE versions SET digest = NULL")
    assert "The code of version 1 is no longer stored" in site.says("/submit?bot=a")


def test_a_bots_page_leads_to_a_game_against_it(site):
    assert 'href="/play?bot=b"' in site.get("/bots/b").text
    assert '<option value="b" selected>' in site.get("/play?bot=b").text


def test_guests_get_half_of_the_tables_and_the_organiser_can_close_them_all(site):
    def deal(tables):
        change_config(ORGANISER, {"friendlies": tables})
        key = re.search(r'name="key" value="(\w+)"', site.get("/sign-in").text)[1]
        return site.post("/play", data={"key": key, "bot": "a"}).status_code

    site.cookies.clear()
    assert [deal(4) for _ in range(3)] == [200, 200, 429]
    site.be("the organiser's token")
    assert [deal(4), deal(4), deal(4), deal(0)] == [200, 200, 429, 409]


def test_a_file_handed_in_for_someone_is_a_version_of_their_bot_whatever_it_is_called(site):
    active_bot("sota", ana := participant("Ana"))
    page = site.get("/organiser/people/Ana").text
    form = {"for": "Ana", "bot": re.search(r'name="bot".*?value="(\w+)" selected', page, re.S)[1]}
    form["key"] = re.search(r'name="key" value="(\w+)"', page)[1]
    site.post("/submit", data=form, files={"file": ("by-mail.py", FIRST_MOVE)})
    assert [(bot.name, bot.versions) for bot in bots.own_bots(ana)] == [("sota", 2)]


def test_a_browser_may_keep_only_the_files_whose_address_follows_them(site):
    address = re.search(r'href="(/static/site.css[^"]*)"', site.get("/").text)[1]
    assert "immutable" in site.get(address).headers["cache-control"]
    assert site.get("/static/icon.svg").headers["cache-control"] == "no-store"


def test_a_groups_only_bot_is_not_said_to_be_at_1500(site):
    change_config(ORGANISER, {"placement_games": 2})
    play_out(None)
    active_bot("d", participant("Di"))
    people.change_user(ORGANISER, "Di", PersonChange(group="A"))
    play_out(None)
    said = site.says("/?group=A")
    assert "d v1 · Di" in said and "always at 1500" not in said
    for name in "abc":
        bots.retire(ORGANISER, name)
    assert "always at 1500" in site.says("/")


def test_the_ladder_names_the_samples_that_stood_in(site):
    assert "stood in" not in site.says("/")
    for name in "abc":
        bots.retire(ORGANISER, name)
    change_config(ORGANISER, {"placement_games": 2})
    active_bot("d")
    play_out(None)
    assert "stood in as rivals: greedy#house" in site.says("/")


def test_a_class_is_listed_as_a_school_would_and_its_slips_come_by_group(site):
    names = ["Álvarez, Eva", "Gil, Íñigo", "Gil, Zoe", "Gil Paz, Ana", "Munuera, Bo", "Muñoz, Al"]
    rows = [f"{name};{'BA'[number % 2]}" for number, name in enumerate(names)]
    key = re.search(r'name="key" value="(\w+)"', site.get("/organiser/people").text)[1]
    files = {"file": ("clase.csv", "\n".join(["Nombre;Grupo", *rows]).encode())}
    slips = site.post(
        "/organiser/class-list", data={"key": key, "action": "import"}, files=files
    ).text
    by_group = names[1::2] + names[::2]
    assert re.findall(r'"no"><b>(.*?)</b>', slips) == by_group
    assert [mark.name for mark in show_marks(ORGANISER, start()).marks] == by_group
    listed = people.list_users(ORGANISER, Window(5, 1))
    assert ([user.name for user in listed.items], listed.total) == (names[:5], 7)
    active_bot("Ábaco")
    assert [bot.name for bot in bots.list_bots(Window(3)).items] == ["a", "Ábaco", "b"]


def test_grading_that_waits_is_listed_and_says_what_was_chosen(site):
    wanted = {"name": "Term", "gauntlet": ["a"], "private": True, "at": "2099-01-01 18:00 UTC"}
    bearer = {"Authorization": "Bearer the organiser's token"}
    waiting = site.post("/api/v1/tournaments", json=wanted, headers=bearer).json()["id"]
    said = site.says(f"/tournaments/{waiting}")
    assert "Queued Private" in said and "Baselines a@1" in said
    for page in ("/tournaments", "/organiser/grading"):
        assert re.search("Term .* Queued Private", site.says(page))
    assert "Private" not in site.says(f"/tournaments/{start()}")


def test_a_rejected_bot_is_told_from_none_at_all(site):
    participant("Bo")
    trial = upload("roto", participant("Ana")).trial
    tournaments.cancel(ORGANISER, trial)
    for page in ("/organiser/people", "/organiser/people/Ana"):
        assert "roto ✕ Rejected" in site.says(page)
    graded = start()
    rows, remarks = site.says(f"/organiser/tournaments/{graded}/marks").split("Remarks")
    assert "Bo Handed in no bot." in rows
    assert "Ana roto did not play" in remarks and "Bo " not in remarks


def test_the_marks_name_a_copy_once_and_warn_when_the_tournament_was_cancelled(site):
    for bot, owner in {"Ana": "Ana", "sota-Bo": "Bo", "rey": "Cy"}.items():
        active_bot(bot, participant(owner), files="copied")
    graded = start()
    assert take(graded)
    tournaments.cancel(ORGANISER, graded)
    said = site.says(f"/organiser/tournaments/{graded}/marks")
    assert "do not grade" in said and "Cy Same files · rey@1" in said
    assert "Same files as Ana, sota-Bo." in said and "rey (Cy)" in said


def test_a_revoked_persons_bot_says_so(site):
    active_bot("hers", participant("Ana"))
    assert "Owner revoked" not in site.says("/bots")
    people.revoke_user(ORGANISER, "Ana")
    assert site.says("/bots").count("Owner revoked") == 1
    assert "Owner revoked" in site.says("/bots/hers")
    assert site.get("/api/v1/bots/hers").json()["owner_revoked"]


def test_a_tournament_with_no_field_counts_no_games(site):
    number = start(at="2099-06-01 18:00Z")
    assert heading(tournaments.show(number)).endswith(": queued")
    assert "Its games are not planned yet" in site.says(f"/tournaments/{number}")
    assert "0 / 0" not in site.says("/tournaments")


def test_a_trial_is_called_one_and_unchanged_files_are_no_new_version(site):
    first, again = upload("d"), upload("d")
    assert "the trial of d: " in heading(tournaments.show(first.trial))
    assert "no new version" not in site.says(f"/submissions/{first.id}")
    assert "the same files as version 1" in site.says(f"/submissions/{again.id}")


def test_play_lists_a_submitted_sample_once_and_tells_a_namesake_apart(site):
    active_bot("greedy", files=sample_digest("greedy"))
    active_bot("random", files="other files")
    said = site.says("/play")
    assert said.count("greedy") == 1 and "random (the sample)" in said and "#house" not in said


def test_only_the_organiser_is_told_whose_disk_is_full_and_where(site, store):
    sql(
        store,
        """INSERT INTO workers (name, kind, slots, runtimes, full_disk, seen_at)
           VALUES ('aula-3', 'worker', 1, '{}', '/srv/scratch', now() + interval '1 minute')""",
    )
    change_config(ORGANISER, {"readers": "anyone"})
    progress = f"/api/v1/tournaments/{start()}/progress"
    student = people.add_user(ORGANISER, Person(name="Ana")).token
    site.cookies.clear()
    for token, is_told in [("", 0), ("wrong", 0), (student, 0), ("the organiser's token", 1)]:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        health = site.get("/api/v1/health", headers=headers)
        waiting = site.get(progress, headers=headers).json()["waiting_for"]
        assert health.json()["disk_full"] and "disk" in health.json()["problem"]
        assert "free space" in waiting
        told = ["aula-3" in health.text, "/srv/scratch" in health.text, "/srv/scratch" in waiting]
        assert told == [is_told] * 3


@pytest.mark.parametrize(("games", "in_doubt"), [(2, True), (60, False)])
def test_the_page_says_when_its_champion_is_in_doubt(site, games, in_doubt):
    play_out(number := start(*"abc", games=games))
    assert (
        "too close to tell which is stronger" in site.says(f"/tournaments/{number}")
    ) == in_doubt


def test_the_form_refuses_a_budget_with_a_thousands_point(site):
    sent = send(site, "/organiser", "/organiser/tournaments", format="adaptive", budget="12.000")
    assert "no point or comma" in sent.text
