"""Writing a bot in the browser, which may be a shared one."""

import io
import re
import zipfile
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from arena.server.bots.schemas import Version
from arena.server.submissions.pages import version_to_open
from tests.arena.server.conftest import sign_in
from tests.harness import wait_until
from tests.sessions import NEW_PASSWORD, PASSWORD
from tests.uploads import FIRST_MOVE, LAST_MOVE, zip_of


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 4, "target": 1})
    return arena


def editor_of(open_page, arena, name):
    token = arena.api("POST", "/users", {"name": name})["token"]
    page = open_page(f"{arena.url}/submit", token)
    expect(page.locator(".gutter div").first).to_be_visible()
    return page, page.locator("#code"), token


def drafts(arena):
    return [code.decode() for (code,) in arena.sql("SELECT code FROM editor_drafts")]


def test_tab_indents_escape_leaves_and_a_draft_outlives_a_reload(arena, open_page):
    page, code, _ = editor_of(open_page, arena, "Ana")
    starter = code.input_value()
    code.fill("if ñ:")
    for key in ["Enter", "a", "Enter", "Tab", "b", "Enter", "Shift+Tab", "Shift+Tab", "c"]:
        page.keyboard.press(key)
    expect(code).to_have_value("if ñ:\n    a\n        b\nc")
    for key in ["Control+a", "Tab", "Escape", "Tab"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Discard them")).to_be_focused()
    wait_until(lambda: drafts(arena) == [code.input_value()])
    page.reload()
    expect(code).to_have_value("    if ñ:\n        a\n            b\n    c")
    page.get_by_role("button", name="Discard them").click()
    wait_until(lambda: drafts(arena) == [])
    page.reload()
    expect(code).to_have_value(starter)


def test_a_rejection_points_at_its_line_and_the_correction_is_the_next_version(arena, open_page):
    page, code, _ = editor_of(open_page, arena, "Bo")
    starter = code.input_value()
    broken = "\n# </textarea> ñ\n\nimport nope\n" + FIRST_MOVE
    code.fill(broken)
    page.get_by_label("Name of the new bot").fill("a/b")
    code.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("cannot hold")
    expect(code).to_have_value(broken)
    page.get_by_label("Name of the new bot").fill("sota")
    page.get_by_role("button", name="Hand in this code").click()

    page.get_by_role("link", name="Go to line 4").click()
    expect(page.locator(".at-fault")).to_have_text("4")
    expect(page.locator(".lede")).to_have_text(re.compile(r"^\s*To improve it"))
    expect(code).to_have_value(broken)
    page.keyboard.type("# ")
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.get_by_role("status")).to_contain_text("It passed its trial")
    with arena.http(arena.token) as http:
        packed = http.get("/api/v1/bots/sota/versions/2/archive").content
    stored = zipfile.ZipFile(io.BytesIO(packed)).read("bot.py").decode()
    assert stored == broken.replace("import nope", "# import nope")
    page.get_by_role("link", name="Keep improving it").click()
    expect(page.locator(".lede")).to_contain_text("Your active version plays on")

    page.goto(f"{arena.url}/submit?new=1")
    expect(code).to_have_value(starter)
    page.get_by_label("Name of the new bot").fill("SOTA")
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.locator(".refused")).to_contain_text("You already have a bot named sota")


def test_after_closing_the_keys_hand_in_no_more_than_the_button(arena, open_page):
    arena.api("PATCH", "/config", {"closes_at": "2020-01-01T00:00Z"})
    try:
        page, code, _ = editor_of(open_page, arena, "Di")
    finally:
        arena.api("PATCH", "/config", {"closes_at": None})
    expect(page.locator("input:invalid")).to_have_count(0)  # or the browser would stop it anyway
    page.evaluate(
        "addEventListener('submit', () => (window.sent = true), true); window.sent = false"
    )
    code.press("Control+Enter")
    assert page.evaluate("window.sent") is False and page.url.endswith("/submit")


def test_a_bot_of_several_files_is_not_offered_for_editing(arena, open_page):
    page, code, _ = editor_of(open_page, arena, "Cy")
    files = zip_of({"bot.py": FIRST_MOVE, "weights.txt": "1"})
    page.get_by_label("Name of the new bot").fill("rey")
    page.set_input_files("[name=file]", {"name": "x.zip", "mimeType": "", "buffer": files})
    page.get_by_role("button", name="Upload and try it").click()
    expect(page).to_have_url(re.compile("/submissions/"))
    page.goto(f"{arena.url}/submit")
    expect(page.locator("main")).to_contain_text("becomes the next version of rey")
    expect(code).to_have_count(0)


def draft_of_version_1(open_page, arena, name):
    """Of a bot with its author's name."""
    page, code, token = editor_of(open_page, arena, name)
    arena.add_bots({name: FIRST_MOVE}, token=token)
    page.reload()
    code.fill(f"# {name}'s draft\n{FIRST_MOVE}")
    wait_until(lambda: code.input_value() in drafts(arena))
    return page, code, token


def test_a_version_opens_as_it_is_and_an_older_draft_is_offered_even_after_a_rename(
    arena, open_page
):
    page, code, token = draft_of_version_1(open_page, arena, "Eva")
    typed = code.input_value()
    arena.upload("Eva", LAST_MOVE, token)
    arena.api("POST", "/bots/Eva/rename", {"name": "caballo"}, token)
    page.goto(f"{arena.url}/submit?bot=caballo&version=2")
    expect(page.get_by_label("The code, as in version 2")).to_have_value(LAST_MOVE)
    page.get_by_role("link", name="Open the draft").click()
    expect(page.get_by_label("your draft, begun from version 1")).to_have_value(typed)

    arena.api("POST", "/bots/caballo/rename", {"name": "siete"}, token)
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.locator("h1")).to_have_text("siete v3")
    assert typed not in drafts(arena)


def test_code_typed_after_being_signed_out_elsewhere_stays_until_it_is_handed_in(arena, open_page):
    page, code, token = draft_of_version_1(open_page, arena, "Flor")
    arena.sql("DELETE FROM sessions")
    code.fill(LAST_MOVE)
    expect(page.get_by_text("neither saved nor handed in")).to_be_visible()
    page.get_by_role("button", name="Hand in this code").click()
    expect(code).to_have_value(LAST_MOVE)
    sign_in(page.context, arena.url, token)
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.locator("h1")).to_have_text("Flor v2")

    page.goto(f"{arena.url}/submit")
    arena.sql("DELETE FROM sessions")
    page.get_by_role("button", name="Hand in this code").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was handed in")


def test_a_draft_that_an_earlier_release_left_in_the_browser_moves_to_the_arena(arena, open_page):
    page, code, token = editor_of(open_page, arena, "Gil")
    key = f"draft/{arena.api('GET', '/me', token=token)['id']}/"
    page.evaluate("key => localStorage.setItem(key, JSON.stringify({code: '# old'}))", key)
    page.goto(f"{arena.url}/submit", wait_until="commit")
    expect(code).to_have_value("# old")
    assert page.evaluate("localStorage.length") == 0


def choose_password(page, link):
    page.goto(link)
    expect(page.locator("[name=owner]")).to_be_visible()
    for name, value in NEW_PASSWORD.items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Choose this password").click()
    expect(page.get_by_role("status")).to_contain_text("From now on")


def test_signing_out_leaves_nothing_to_the_next_person_at_that_computer(arena, open_page):
    first, second = (arena.api("POST", "/users", {"name": name}) for name in ("Inés", "Juan"))
    page = open_page(arena.url)
    choose_password(page, arena.url + first["link"])
    old_tab = page.context.new_page()
    for tab in (old_tab, page):
        tab.goto(f"{arena.url}/submit")
        tab.fill("#code", "# my idea")
    wait_until(lambda: "# my idea" in drafts(arena))
    cookies = page.context.cookies()
    page.get_by_role("link", name="Account").click()
    page.get_by_role("button", name="Sign out", exact=True).click()
    expect(page.get_by_text("You have signed out")).to_be_visible()

    expect(old_tab.locator("h1")).to_have_text("Sign in")
    while page.go_back() or "#" in page.url:
        expect(page.locator("h1")).to_have_text("Sign in")
        assert not re.search("my idea|Inés", page.content())
    assert "my idea" not in str(page.context.storage_state())
    page.context.add_cookies(cookies)
    assert "/sign-in" in page.request.get(f"{arena.url}/account").url, "a copy of the cookie"

    page.goto(arena.url + first["link"])
    expect(page.get_by_text("This link has been used")).to_be_visible()
    choose_password(page, arena.url + second["link"])  # pasted: only what follows the # changes
    expect(page.locator("h1")).to_have_text("Welcome, Juan")
    page.goto(f"{arena.url}/sign-in?back=/submit")
    page.fill("[name=name]", "inés")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#code")).to_have_value("# my idea")


def test_an_invitation_that_is_pasted_over_an_old_one_is_used(arena, open_page):
    page = open_page(f"{arena.url}/join#{arena.api('POST', '/invitation')['token']}")
    page.goto(f"{arena.url}/join#{arena.api('POST', '/invitation')['token']}")
    for name, value in {"name": "Lola", **NEW_PASSWORD}.items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Join").click()
    expect(page.locator("h1")).to_have_text("Welcome, Lola")


@pytest.mark.parametrize(
    ("states", "asked", "opened"),
    [
        ("inactive active", 0, 2),
        ("active rejected", 0, 2),
        ("active pending", 0, 2),
        ("active inactive", 0, 1),
        ("active inactive", 2, 2),
        ("inactive inactive", 0, 2),
    ],
)
def test_the_editor_opens_the_latest_version_unless_its_author_went_back(states, asked, opened):
    history = [
        Version(version=number, state=state, digest=None, created_at=datetime.now(UTC))
        for number, state in enumerate(states.split(), 1)
    ]
    assert version_to_open(history[::-1], asked).version == opened
