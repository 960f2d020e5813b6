"""Numbers, places, marks and files say the same everywhere."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from arena.i18n import word
from arena.server.admin.actions import prune
from arena.server.admin.schemas import Pruning
from arena.server.bots import actions as bots
from arena.server.core.errors import ConflictError
from arena.server.grading.marks import show_marks
from arena.server.tournaments import actions as tournaments
from tests.arena.server.tournaments.test_results import site  # noqa: F401
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, play_out, save, start, take, upload

# ruff: noqa: F811


def table(answer):
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def test_tournaments_are_numbered_from_one_whatever_else_is_played_or_refused(site):
    upload("d")
    assert start("a", "b") == 1
    upload("e")
    with pytest.raises(ConflictError):
        start("a")
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: start("a", "b"), range(8))) == [*range(2, 10)]


def test_the_mark_is_of_the_bot_chosen_last_before_play_however_the_others_do(site, store):
    ana = participant("Ana")
    active_bot("lucky", ana), active_bot("meant", ana), active_bot("draft", ana)
    assert bots.show_bot("draft").counts and "does not count" in site.says("/bots/meant")
    bots.activate(ana, "meant")
    assert [bot.name for bot in bots.own_bots(ana) if bot.counts] == ["meant"]
    final = start("lucky", "meant", "draft", gauntlet=["a"])
    bots.activate(ana, "lucky")
    while lease := take(final):
        save(lease, winner=int(lease.entrants[0] != 0))

    (mark,) = show_marks(ORGANISER, final).marks
    assert (mark.bot, mark.score, mark.other_bots) == ("meant", 0, ["lucky", "draft"])
    assert "the last that they handed in or chose" in word(mark.remarks()[-1])
    sql(store, "UPDATE entrants SET counts = NULL")  # as in an arena that was upgraded
    assert show_marks(ORGANISER, final).marks[0].bot == "lucky", "a mark that was given stays"


def test_in_a_gauntlet_baselines_take_no_place_in_any_file(site):
    active_bot("sota", participant("Ana")), active_bot("rey", participant("Bo"))
    final = start("sota", "rey", gauntlet=["a"])
    while lease := take(final):
        save(lease, winner=lease.entrants[0])
    rankings = table(site.get(f"/api/v1/rankings.csv?tournament={final}"))
    assert {row["bot"]: row["place"] for row in rankings} == {"sota": "1", "a": "", "rey": "2"}
    marks = table(site.get(f"/organiser/tournaments/{final}/marks.csv"))
    assert [row["place"] for row in marks] == ["1", "2"]
    assert " 2 rey " in site.says(f"/tournaments/{final}")


def test_a_swiss_shows_the_ties_of_its_playoff_beside_its_own(site):
    active_bot("d")
    play_out(final := start(format="swiss", playoff=4))
    champion = tournaments.show(final).champion
    assert f"{champion} v1 · organiser 2 + 2 " in site.says(f"/tournaments/{final}")


def test_a_challenge_says_that_its_maker_sees_it_too(site):
    bearer = {"Authorization": "Bearer the organiser's token"}
    made = site.post("/api/v1/challenges", json={"mine": "a", "rival": "b"}, headers=bearer).json()
    assert "only the challenger and the organiser" in site.get(f"/tournaments/{made['id']}").text


def test_what_was_pruned_says_when_its_games_were_removed(site):
    play_out(trial := upload("d").trial)
    prune(ORGANISER, Pruning(older_than=0))
    pages = f"/tournaments/{trial}", f"/tournaments/{trial}/games", f"/games/{trial}-0-0"
    for path in (*pages, f"/api/v1/tournaments/{trial}/records"):
        said = site.says(path)
        assert f"The games of tournament {trial} were removed at 20" in said, path
        assert "Finished games" not in said


def test_the_spanish_site_has_spanish_files_and_names_the_organiser_in_spanish(site):
    active_bot("sota", participant("Ana"))
    play_out(final := start(gauntlet=["a"]))
    site.headers["Accept-Language"] = "es"
    for path in (f"/tournaments/{final}", "/bots", "/bots/a"):
        assert "organización" in site.says(path) and "organiser" not in site.says(path)
    rankings = f"/api/v1/rankings.csv?tournament={final}"
    assert f"{rankings}&amp;language=es" in site.get(f"/tournaments/{final}").text
    assert {"autor", "puesto", "contra a"} <= set(table(site.get(f"{rankings}&language=es"))[0])
    assert "owner" in table(site.get(rankings))[0], "programs get the keys"
    marks = f"/organiser/tournaments/{final}/marks"
    book = openpyxl.load_workbook(io.BytesIO(site.get(f"{marks}.xlsx").content))
    titles = [cell.value for cell in book.active[1]]
    assert titles == list(table(site.get(f"{marks}.csv"))[0]) and "éxito contra a" in titles
