"""What each release stored opens whole. tests/released/README.md says what each file holds."""

import copy
import json
import re
import tarfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from arena.machine.home import Home
from arena.server.admin.queries.backup import read_backup
from arena.server.app import build_app
from arena.server.core import database
from arena.server.core.migrate import migrate
from arena.server.people.auth import set_organiser_token
from arena.server.similarity import queries as questions
from arena.server.tournaments.queries.leases import Abilities
from arena.stack.servers import private_database
from tests.cluster import give_empty_cluster
from tests.harness import Arena, sql
from tests.upgrade.answers import differences
from workers.answering import answer
from workers.host import Host


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


APP = build_app()
RELEASED = Path(__file__).parents[1] / "released"
THEN = json.loads((RELEASED / "home-1.json").read_text("utf-8"))
SEEDED = lines_of((RELEASED / "seeds-1.jsonl").read_text("utf-8"))
RECORDS_2 = RELEASED / "release-2.jsonl"
THIRD = json.loads((RELEASED / "release-3.json").read_text("utf-8"))


def dump(home="home-1"):
    with tarfile.open(RELEASED / f"{home}.tar.gz") as files:
        return files.extractfile("database.sql").read().decode()


def as_on_its_pages(shown):
    """These releases' pages gave a gauntlet's baselines no place, though their JSON did."""
    shown = copy.deepcopy(shown)
    for path, said in shown.items():
        found = re.search(r"tournaments?[/=](\d+)(/marks)?$", path)
        whole = shown.get(f"/tournaments/{found[1]}", {}) if found else {}
        if whole.get("kind") == "named" and whole.get("baselines"):
            lines = whole["rankings"]
            ranks = {(line["bot"], line["version"]): line["rank"] for line in lines}
            aside = [bot for bot in ranks if "{}@{}".format(*bot) in whole["baselines"]]
            for line in said.get("rankings") or said["marks"]:
                if rank := ranks.get(bot := (line["bot"], line["version"])):
                    above = sum(ranks[baseline] < rank for baseline in aside)
                    line["place"] = None if bot in aside else rank - above
    return shown


@pytest.mark.slow
def test_a_home_shows_all_that_it_showed_and_finishes_what_was_open(tmp_path):
    with tarfile.open(RELEASED / "home-1.tar.gz") as files:
        files.extractall(tmp_path, filter="tar")
    give_empty_cluster(Home(tmp_path))
    with Arena(tmp_path) as arena:
        with private_database(Home(tmp_path), print) as url:
            sql(url, dump())
            assert sql(url, "SELECT version FROM migrations") == [(1,)]
            with api_alone(tmp_path, url) as http:
                shown = {path: http.get(path).json() for path in THEN["shown"]}
        assert differences(THEN["shown"], shown) == []

        arena.up()
        tournaments, tokens = THEN["tournaments"], THEN["tokens"]
        arena.api("POST", f"/tournaments/{tournaments['failed']}/retry")
        for state, records in THEN["records"].items():
            assert arena.ended(tournaments[state])["state"] == "finished"
            assert differences(records, arena.records(tournaments[state])) == []
        assert arena.verdict({"id": THEN["pending"]})["state"] == "active"
        assert "el-caballo" in [line["bot"] for line in arena.settled_ladder()["rankings"]]
        assert arena.api("GET", "/me", token=tokens["participant"])["name"] == "Ana Peña"
        arena.api("GET", "/me", token=tokens["revoked"], status=401)
        with arena.browser(arena.token) as http:
            pages = ["/", "/bots/torpe", *(f"/tournaments/{n}" for n in tournaments.values())]
            assert [page for page in pages if not http.get(page).is_success] == []


@contextmanager
def api_alone(home, database_url):
    """The organiser's client of the API. With no worker, nothing moves on while it is read."""
    migrate(database_url)
    database.use(database_url)
    try:
        set_organiser_token(token := Home(home).organiser_token())
        headers = {"Authorization": f"Bearer {token}"}
        yield TestClient(APP, "http://testserver/api/v1", headers=headers)
    finally:
        database.use(None)


def once_compared(http, paths):
    """Marks name a sample that a bot plays like only when a worker has asked the bot its moves."""
    for path in paths:
        http.get(path)
    host = Host("worker", 1)
    while True:
        with database.transaction() as connection:
            question = questions.take(connection, Abilities(True, host.runtimes), only_awaited=True)
        if question is None:
            return {path: http.get(path).json() for path in paths}
        answer(question, host, lambda: False)


def test_the_backup_of_release_2_shows_all_that_it_showed(tmp_path, database_url):
    then = json.loads((RELEASED / "release-2.json").read_text("utf-8"))
    with (RELEASED / "release-2.backup").open("rb") as backup:
        read_backup(database_url, backup, "file")
    with api_alone(tmp_path, database_url) as http:
        shown = once_compared(http, then["shown"])
        records = "".join(http.get(f"/tournaments/{n}/records").text for n in then["finished"])
        me = http.get("/me", headers={"Authorization": f"Bearer {then['token']}"}).json()
    assert differences(as_on_its_pages(then["shown"]), shown) == []
    assert differences(lines_of(RECORDS_2.read_text("utf-8")), lines_of(records)) == []
    assert (me["name"], me["group"]) == ("Ana Peña", "A")


def test_the_home_of_release_3_shows_all_that_it_showed(tmp_path, database_url):
    with tarfile.open(RELEASED / "release-3.tar.gz") as files:
        files.extractall(tmp_path, filter="tar")
    sql(database_url, dump("release-3"))
    finished = [THIRD["tournaments"][name] for name in ("graded", "league")]
    with api_alone(tmp_path, database_url) as http:
        shown = once_compared(http, THIRD["shown"])
        records = "".join(http.get(f"/tournaments/{n}/records").text for n in finished)
        token = THIRD["tokens"]["Carla Ruiz"]
        me = http.get("/me", headers={"Authorization": f"Bearer {token}"}).json()
    assert differences(as_on_its_pages(THIRD["shown"]), shown) == []
    then = (RELEASED / "release-3.jsonl").read_text("utf-8")
    assert differences(lines_of(then), lines_of(records)) == []
    assert (me["name"], me["group"]) == ("Carla Ruiz", "B")


@pytest.mark.slow
def test_a_stored_bot_that_calls_the_coach_is_left_out_and_forfeits_nothing(tmp_path):
    with tarfile.open(RELEASED / "release-3.tar.gz") as files:
        files.extractall(tmp_path, filter="tar")
    give_empty_cluster(Home(tmp_path))
    with Arena(tmp_path) as arena:
        with private_database(Home(tmp_path), print) as url:
            sql(url, dump("release-3"))
        played = arena.ended(arena.up().start("oraculo", "sota", "caballo", games=2))
        lines = {line["bot"]: (line["games"], line["faults"]) for line in played["rankings"]}
        assert lines == {"sota": (2, 0), "caballo": (2, 0)}
        [left_out] = played["left_out"]
        assert left_out["bot"] == "oraculo" and "needs the coach's networks" in left_out["reason"]
        [ladder] = [each for each in arena.settled_ladder()["rankings"] if each["bot"] == "oraculo"]
        assert (ladder["games"], ladder["faults"]) == (4, 0)


@pytest.mark.parametrize("release", [2, 3])
def test_the_records_of_a_release_verify(tmp_path, release):
    records = RELEASED / f"release-{release}.jsonl"
    verdict = Arena(tmp_path).json("verify", records)
    assert verdict["valid"] and verdict["games"] == len(lines_of(records.read_text("utf-8")))
    assert verdict["decks_derived"]


@pytest.mark.parametrize("name", ["home-1", "release-3"])
def test_a_backup_gives_the_same_rows_as_the_home_that_it_was_made_of(new_database, name):
    home, restored = new_database(), new_database()
    sql(home, dump(name))
    tables = sql(home, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    filled = {table for (table,) in tables if sql(home, f"SELECT 1 FROM {table}")}
    assert filled >= {"users", "archives", "games", "logs", "settings"}
    migrate(home)
    with (RELEASED / f"{name}.backup").open("rb") as backup:
        read_backup(restored, backup, "file")
    for table in filled - {"migrations", "workers"}:
        query = f"SELECT t::text FROM {table} t ORDER BY 1"
        assert sql(restored, query) == sql(home, query) != [], table


@pytest.mark.parametrize("then", SEEDED, ids=lambda then: " ".join(then["match"][:3]))
def test_a_seed_gives_the_same_games(tmp_path, then):
    Arena(tmp_path).run("match", *then["match"], "--jobs", 1, "--records", tmp_path / "games")
    assert differences(then["records"], lines_of((tmp_path / "games").read_text())) == []
