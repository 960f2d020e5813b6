"""Links, passwords and sessions, as browsers meet them."""

import json
import re
import unicodedata
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from arena.server.admin import erasure
from arena.server.admin.queries.backup import read_backup
from arena.server.admin.settings import change_config
from arena.server.app import build_app
from arena.server.core import database
from arena.server.people import actions as people
from arena.server.people import sign_in
from arena.server.people.auth import set_organiser_token
from arena.server.people.schemas import Person
from tests.harness import sql
from tests.sessions import NEW_PASSWORD, PASSWORD
from tests.stored import ORGANISER, active_bot

APP = build_app()
RELEASED = Path(__file__).parents[3] / "released"


class Browser(TestClient):
    def __init__(self, address="10.0.0.1"):
        super().__init__(APP, client=(address, 1))

    def submit(self, address, **fields):
        key = re.search(r'name="key" value="(\w+)"', self.get("/sign-in").text)[1]
        return self.post(address, data={"key": key, **fields})

    def use(self, link):
        self.submit("/sign-in/link", link=link, **NEW_PASSWORD)
        return self

    def sign_in(self, name, password=PASSWORD):
        return self.submit("/sign-in", name=name, password=password)

    @property
    def who(self):
        found = re.search("Welcome, (.*)</h1>", self.get("/account").text)
        return found and found[1]


def status_for(token, path="/me"):
    return Browser().get(f"/api/v1{path}", headers={"Authorization": f"Bearer {token}"}).status_code


@pytest.fixture
def ana(store):
    return people.add_user(ORGANISER, Person(name="Ana Peña", id="0042"))


def test_a_link_works_once_and_is_no_token_and_a_token_is_no_link(ana):
    assert [status_for(ana.link.partition("#")[2]), status_for(ana.token)] == [401, 200]
    assert [Browser().use(each).who for each in (ana.token, ana.link, ana.link)] == [
        None,
        "Ana Peña",
        None,
    ]


@pytest.mark.parametrize(
    ("password", "repeated", "said"),
    [("short", "short", "at least 8"), (PASSWORD, "another one", "two passwords differ")],
)
def test_a_password_that_is_refused_does_not_use_up_the_link(ana, password, repeated, said):
    fields = {"link": ana.link, "new_password": password, "repeated": repeated}
    assert said in Browser().submit("/sign-in/link", **fields).text
    assert Browser().use(ana.link).who == "Ana Peña"


def test_a_name_an_id_and_a_password_may_be_typed_on_any_keyboard(ana, store):
    sign_in.with_link(ana.link, "contraseña", "browser")
    for name in ("ana peña ", unicodedata.normalize("NFD", "Ana Peña"), "0042"):
        (browser := Browser()).sign_in(name, unicodedata.normalize("NFD", "contraseña"))
        assert browser.who == "Ana Peña"
    assert "contrase" not in str(sql(store, "SELECT * FROM passwords"))


def test_signing_out_ends_that_sign_in_on_the_server_and_no_other(ana):
    here, there, copy = Browser().use(ana.link), Browser(), Browser()
    there.sign_in("0042")
    copy.cookies = dict(here.cookies)
    assert copy.who == "Ana Peña" and status_for(here.cookies["arena_session"]) == 401
    here.submit("/sign-out")
    assert [here.who, copy.who, there.who] == [None, None, "Ana Peña"]


@pytest.mark.parametrize("act", [people.reset_user, people.revoke_user, erasure.erase_user])
def test_a_new_link_a_revocation_and_an_erasure_end_the_password_and_all_sign_ins(ana, act, store):
    browser = Browser().use(ana.link)
    browser.submit("/submit/draft", code="# mine")
    act(ORGANISER, "Ana Peña")
    assert browser.who is None and browser.sign_in("Ana Peña").status_code == 403
    assert sql(store, "SELECT FROM passwords WHERE password_hash IS NOT NULL") == []
    assert len(sql(store, "SELECT code FROM editor_drafts")) == (act != erasure.erase_user)


def test_guesses_are_limited_and_a_classmates_leave_the_owner_her_ways_in(ana, store, monkeypatch):
    monkeypatch.setattr(sign_in, "MOST_ATTEMPTS", 2)
    hers, classmate = Browser().use(ana.link), Browser()
    hers.submit("/sign-out")
    for name in ("Ana Peña", "Nobody\0"):  # alike, so that a stranger learns no name
        assert [classmate.sign_in(name, "a guess").status_code for _ in "123"] == [403, 403, 429]
    assert classmate.sign_in("0042").status_code == 429, "not even the right one"
    for browser in (hers, Browser("10.9.9.9")):
        assert browser.sign_in("Ana Peña").status_code == 200
    sql(store, "UPDATE password_attempts SET first_at = now() - interval '11 minutes'")
    assert Browser().sign_in("Ana Peña").status_code == 200


def test_the_organisers_token_opens_the_site_once_and_a_new_one_does_again(store):
    browser = Browser().use("the organiser's token")
    set_organiser_token("the organiser's token")  # as at each start
    assert [browser.who, Browser().use("the organiser's token").who] == ["organiser", None]
    assert Browser().use(sign_in.own_link(ORGANISER).link).who == "organiser"
    set_organiser_token("another")
    assert Browser().use("another").who == "organiser"


def test_the_slips_outlast_an_erasure_and_lost_ones_can_be_made_again(store):
    organiser = Browser().use("the organiser's token")
    ana, _, _ = (people.add_user(ORGANISER, Person(name=name)) for name in ("Ana", "Bo", "Cy"))
    Browser().use(ana.link)
    slips = organiser.submit("/organiser/links").url
    erasure.erase_user(ORGANISER, "Bo")
    page = organiser.get(slips).text
    [link] = re.findall(r"link_\w{40}", page)
    assert "<b>Bo</b>" not in page and Browser().use(link).who == "Cy"
    assert Browser().sign_in("Ana").status_code == 200


def test_a_game_is_its_players_alone_and_follows_a_guest_who_joins(store):
    change_config(ORGANISER, {"readers": "anyone"})
    active_bot("rival")
    guest, other = Browser(), Browser()
    game = guest.submit("/play", bot="rival").url.path
    assert [guest.get(game).status_code, other.get(game).status_code] == [200, 403]
    assert other.submit(f"{game}/give-up").status_code == 403
    assert guest.delete(f"/api/v1{game}").status_code == 403, "a cookie does not act in the API"

    invitation = people.set_invitation(ORGANISER, True).token
    guest.submit("/join", name="Ana", invitation=invitation, **NEW_PASSWORD)
    assert game in guest.get("/play").text
    guest.submit("/sign-out")
    assert guest.get(game).status_code == 403 and game not in guest.get("/play").text


def test_a_draft_is_its_authors_alone_and_has_a_limit(ana):
    browser = Browser().use(ana.link)
    assert browser.submit("/submit/draft", base=active_bot("other"), code="x").status_code == 404
    assert browser.submit("/submit/draft", code="x" * 200_001).status_code == 413
    browser.submit("/submit/draft", code="# mine\0")
    assert "# mine" in browser.get("/submit").text
    assert "# mine" not in Browser().use("the organiser's token").get("/submit?new=1").text


def test_no_download_is_left_in_a_browsers_cache(store):
    active_bot("sota")
    answer = Browser().use("the organiser's token").get("/bots/sota/versions/1.zip")
    assert (answer.status_code, answer.headers["cache-control"]) == (200, "no-store")


def test_an_upgrade_closes_the_arena_and_lets_each_old_link_or_cookie_in_once(store, new_database):
    tokens = json.loads((RELEASED / "release-3.json").read_text("utf-8"))["tokens"]
    with (RELEASED / "release-3.backup").open("rb") as backup:
        read_backup(url := new_database(), backup, "file")
    database.use(url)
    for path in ("/bots", "/rankings", "/tournaments/13", "/games/13-0-0"):
        assert Browser().get(f"/api/v1{path}").status_code == 401
        assert status_for(tokens["Ana Peña"], path) == 200
    assert Browser().get("/").url.path == "/sign-in"

    by_link, by_cookie = Browser().use(f"/sign-in#{tokens['Ana Peña']}"), Browser()
    by_cookie.cookies.set("arena_token", tokens["Bruno Gil"], "testserver.local")
    assert 'value="Bruno Gil"' in by_cookie.get("/submit").text
    assert [by_link.who, by_cookie.use("").who] == ["Ana Peña", "Bruno Gil"]
    assert "arena_token" not in by_cookie.cookies
    for name in ("Ana Peña", "Bruno Gil"):
        (next_person := Browser()).cookies.set("arena_token", tokens[name])
        assert next_person.use("").use(tokens[name]).who is None
        assert Browser().sign_in(name).status_code == 200 == status_for(tokens[name])
