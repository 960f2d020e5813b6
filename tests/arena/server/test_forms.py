"""Every form can be sent twice, and its result reloaded."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from tests.arena.server.classroom import BOTS, PEOPLE
from tests.arena.server.conftest import sign_in, site_routes
from tests.arena.server.forms import FORMS, LINK, has_a_password, invitation
from tests.harness import wait_until
from tests.sessions import PASSWORD

# What the workers and the servers write by themselves.
_BUSY_TABLES = {"activations", "arrivals", "games", "logs", "matches", "sent_forms", "workers"}
_BUSY_TABLES |= {"answers", "assignment_authors", "editor_drafts"}
_BUSY_TABLES |= {"entrants", "gradings", "tournaments"}  # a worker begins gradings in its own time
_FIELDS = """async (button) => Promise.all([...new FormData(button.form, button)].map(
    async ([name, value]) => [name, value.text ? [value.name, await value.text()] : value]))"""


@pytest.fixture(scope="module")
def classroom(classroom):
    classroom.api("PATCH", "/config", {"coach": False})  # it would review every bot that is opened
    yield classroom
    classroom.sql("DELETE FROM workers WHERE name = 'bare'")


def tables(classroom):
    query = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    return {name for (name,) in classroom.sql(query)}


def stored(classroom):
    """What a form could do twice."""
    queries = [f"SELECT count(*) FROM {name}" for name in sorted(tables(classroom) - _BUSY_TABLES)]
    queries += [
        f"SELECT array_agg(t::text ORDER BY t::text) FROM {name} t"
        for name in ("users", "invitations", "passwords", "settings")
    ]
    queries += [
        f"SELECT count(*) FROM tournaments WHERE kind <> 'grading' AND {condition}"
        for condition in ("true", "state = 'failed'", "state = 'cancelled'")
    ]
    queries.append("""SELECT count(*) FROM entrants JOIN tournaments t ON t.id = tournament_id
                      WHERE t.kind <> 'grading'""")
    queries.append("SELECT array_agg((scale, released_at)::text ORDER BY id) FROM assignments")
    queries.append("SELECT array_agg(name ORDER BY name) FROM bots")
    # The copied bots, which have no trial that could end meanwhile.
    copied = f"SELECT bot_id FROM versions WHERE id IN {tuple(classroom.versions[3:])}"
    queries.append(f"SELECT count(*) FROM activations WHERE bot_id IN ({copied})")
    return classroom.sql("SELECT " + ", ".join(f"({query})" for query in queries))


def fill(page, button, typed):
    form = button.locator("xpath=ancestor::form")
    for name, value in typed.items():
        field = form.locator(f"[name='{name}']:not([type=hidden])")
        if isinstance(value, tuple):
            file = {"name": value[0], "mimeType": "text/plain", "buffer": value[1].encode()}
            field.set_input_files(file)
        elif isinstance(value, list):
            for each in value:
                field.and_(page.locator(f"[value='{each}']")).check()
        elif isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)


def filled(page, classroom, form):
    """Open a form and fill it in. Returns its button."""
    address = form.page(classroom) if callable(form.page) else form.page
    sign_in(page.context, classroom.url, classroom.tokens[form.who])
    page.goto(classroom.url + address.format(**classroom.places))
    button = page.get_by_role("button", name=form.button, exact=True).last
    fill(page, button, form.typed)
    if form.then:
        press(page, button)
        return page.get_by_role("button", name=form.then, exact=True)
    return button


def sender(page, button):
    """A function that sends the form as the browser would, and whose answer never reaches it."""
    fields = button.evaluate(_FIELDS)
    action = button.evaluate("b => b.getAttribute('formaction') ?? b.form.getAttribute('action')")
    texts = [(name, value.replace("\n", "\r\n")) for name, value in fields if type(value) is str]
    files = [(name, tuple(file)) for name, file in fields if type(file) is list and file[0]]
    options = {
        "files": [(name, (None, value)) for name, value in texts] + files,
        "cookies": {each["name"]: each["value"] for each in page.context.cookies()},
        "headers": {"Referer": page.url.partition("#")[0]},
    }
    url = httpx.URL(page.url).join(action)
    return lambda: httpx.post(url, **options, trust_env=False, verify=False, timeout=60)


def press(page, button):
    with page.expect_navigation():
        button.click()


def is_listening(classroom):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", httpx.URL(classroom.url).port)) == 0


def test_every_form_has_a_row():
    by_a_script = {"/play/{id}/moves", "/sign-in/owner", "/submit/draft"}
    only_read = {"/assignments/{name}/gradebook", "/assignments/{name}/similar"}
    only_read.add("/tournaments/{id}/similar")
    assert {form.route for form in FORMS.values()} | by_a_script | only_read == site_routes("POST")


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.slow
def test_a_form_sent_twice_and_reloaded_acts_once_and_loses_nothing(classroom, page, name):
    form = FORMS[name]
    button = filled(page, classroom, form)
    page.evaluate("() => { fetch = () => new Promise(() => {}) }")  # keeps live parts as they are
    before = stored(classroom)
    first = sender(page, button)()
    once = stored(classroom)
    assert (first.status_code, once != before) == (303, form.stores)

    press(page, button)
    assert page.url.partition("#")[0] == classroom.url + first.headers["location"].partition("#")[0]
    expect(page.locator("[role=alert]", has_text="That did not work")).to_have_count(0)
    shown = re.search(form.shows, page.inner_text("body"))[0]
    page.reload()
    assert shown in page.inner_text("body")
    assert stored(classroom) == once
    if re.fullmatch(LINK, shown):
        page.goto(classroom.url + shown)
        expect(page.locator("[name=owner]")).to_be_visible()


def test_a_race_and_a_restart_repeat_nothing_and_no_secret_is_stored(classroom, page):
    button = filled(page, classroom, FORMS["add"]._replace(typed={"name": "Prisas"}))
    send = sender(page, button)
    with ThreadPoolExecutor() as pool:
        [result] = set(pool.map(lambda _: send().headers["location"], range(4)))
    [secret] = set(re.findall(r"link_\w{40}", page.request.get(classroom.url + result).text()))
    with classroom.browser(classroom.token) as elsewhere:
        assert secret not in elsewhere.get(result).raise_for_status().text
    everything = str([classroom.sql(f"SELECT * FROM {name}") for name in tables(classroom)])
    assert secret not in everything + classroom.log("web")

    web, before = classroom.running.pids["web"], stored(classroom)
    psutil.Process(web).kill()
    wait_until(lambda: classroom.running.pids.get("web") not in (web, None))
    wait_until(lambda: is_listening(classroom), interval=0.2)
    press(page, button)
    expect(page.get_by_role("alert")).to_contain_text("had already been sent")
    assert stored(classroom) == before


def test_a_refusal_keeps_what_was_typed_in_either_language(classroom, page):
    typed = {"name": "Final", "games": "0", "players": "teams", "opening_escoba": True}
    button = filled(page, classroom, FORMS["start"]._replace(typed=typed))
    fill(page, button, {"bots": BOTS[4:6]})
    page.get_by_text("Add older versions").click()
    page.fill("[name=older]", "nadie@1")
    before = [field for field in button.evaluate(_FIELDS) if field[0] != "once"]
    press(page, button)
    page.get_by_role("link", name="Español").click()
    expect(page.locator(".refused")).to_have_text(
        re.compile(r"por mesa\s+Debe ser como mínimo 1\.\s*$")
    )
    button = page.get_by_role("button", name="Empezar torneo")
    assert [field for field in button.evaluate(_FIELDS) if field[0] != "once"] == before
    page.fill("[name=games]", "2")
    page.fill("[name=bank]", "1,5")
    press(page, button)
    expect(page.get_by_role("alert")).to_contain_text("Ningún bot se llama nadie")


def test_an_old_tab_saves_only_what_was_changed_in_it(classroom, page):
    button = filled(page, classroom, FORMS["settings"]._replace(typed={"log_kb": "7"}))
    newer = {"closes_at": "2099-06-01T16:00:00Z", "requirements": False}
    classroom.api("PATCH", "/config", newer)
    press(page, button)
    assert classroom.api("GET", "/config").items() >= {**newer, "log_kb": 7}.items()
    classroom.api("PATCH", "/config", {"closes_at": None})


def test_a_deadline_names_its_zone_and_a_slip_in_it_is_refused(classroom, open_page):
    page = open_page(classroom.url, classroom.token, timezone_id="Europe/Madrid")
    page.goto(f"{classroom.url}/organiser/settings")
    for typed, said in [
        ("0027-06-01T18:00", "Check the year"),
        ("2020-06-01T18:00", "in the past"),
        ("20277-06-01T18:00", "Check the year"),
        ("2099-03-29T02:30", "does not exist in Europe/Madrid"),
        ("2099-06-01T18:00", "Saved."),
    ]:
        assert classroom.api("GET", "/config")["closes_at"] is None
        page.get_by_label("Submissions close (Europe/Madrid)").fill(typed)
        press(page, page.get_by_role("button", name="Save"))
        expect(page.locator("main")).to_contain_text(said)
        expect(page.locator("[name=closes_at]")).to_have_value(typed)
    saved = datetime.fromisoformat(classroom.api("GET", "/config")["closes_at"])
    assert saved == datetime(2099, 6, 1, 16, tzinfo=UTC)
    sign_in(page.context, classroom.url, classroom.tokens["student"])
    page.goto(f"{classroom.url}/submit")
    expect(page.locator("time").first).to_have_text("1 Jun 2099, 18:00 CEST")
    classroom.api("PATCH", "/config", {"closes_at": None})


def test_signing_in_returns_to_the_page_that_asked_for_it(classroom, page):
    asked = f"{classroom.url}/submissions/{classroom.places['passed']}"
    page.goto(asked)
    has_a_password(classroom)
    page.fill("[name=name]", PEOPLE[0])
    for password in ("not the password", PASSWORD):
        assert "not the password" not in page.content()
        page.fill("[name=password]", password)
        press(page, page.get_by_role("button", name="Sign in"))
    expect(page).to_have_url(asked)
    page.goto(classroom.url + invitation(classroom))
    expect(page.locator("main")).to_contain_text(f"You are signed in as {PEOPLE[0]}")
    press(page, page.get_by_role("button", name="Sign out"))
    expect(page.locator("[name=invitation]")).to_have_value(re.compile("invitation_"))
