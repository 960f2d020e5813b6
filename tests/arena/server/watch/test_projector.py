"""A final as the room sees it. The page's clock is the test's, so nobody waits for the show."""

import re

import pytest
from playwright.sync_api import expect

from arena.i18n import word
from arena.server.tournaments.schemas import ShownTie
from tests.arena.server.classroom import BOTS, PEOPLE, Classroom
from tests.harness import wait_until

SCREEN = {"width": 1280, "height": 720}
_ON_SHOW = """() => ({ ...document.getElementById("scene").dataset,
    title: document.querySelector("h1").textContent,
    decided: document.querySelectorAll(".tie.decided").length,
    game: document.querySelector(".showdown")?.dataset.game })"""
_NOTE_EACH_SCENE = f"""() => {{
    window.seen = {{}};
    const note = (now) => (seen[now.number] = now);
    new MutationObserver(() => note(({_ON_SHOW})()))
        .observe(document.getElementById("scene"), {{ attributes: true }});
}}"""
_LEAST_TYPE_AND_OVERFLOW = """() => {
    const names = [...document.querySelectorAll(".body .short")];
    const foot = document.querySelector("footer").getBoundingClientRect().top;
    const isOut = ({ left, right, bottom }) => left < 0 || right > innerWidth || bottom > foot;
    const sizes = names.map((each) => parseFloat(getComputedStyle(each).fontSize));
    return [names.length, Math.min(...sizes),
        names.some((each) => isOut(each.getBoundingClientRect()))];
}"""

# They run by the real clock, and might end before they are looked at.
_HOLD_ANIMATIONS = """() => {
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (...how) { animate.apply(this, how).pause(); };
}"""


@pytest.fixture(scope="module")
def classroom(shared_arena):
    return shared_arena.emptied(Classroom).fill(only_play_off=True)


@pytest.fixture
def projector(classroom, open_page):
    def open_projector(tournament, **options):
        page = open_page("about:blank", viewport=SCREEN, **options)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.goto(f"{classroom.url}/tournaments/{tournament}/projector")
        return page

    return open_projector


def press(page, key):
    """Press a key, and wait for the scene that it leads to."""
    before = page.get_attribute("#scene", "data-number")
    page.keyboard.press(key)
    expect(page.locator("#scene")).not_to_have_attribute("data-number", before)
    return page.evaluate(_ON_SHOW)


@pytest.mark.slow
def test_a_play_off_is_watched_from_the_form_to_the_podium(classroom, open_page, projector):
    form = open_page(f"{classroom.url}/organiser", classroom.token)
    for name, value in {"games": "4", "target": "3", "playoff": "3"}.items():
        form.fill(f"[name={name}]", value)
    for bot in BOTS[:3]:
        form.check(f"[name=bots][value='{bot}']")
    # No worker has this runtime, so nothing is played until the projector is on.
    classroom.sql("UPDATE versions SET runtimes = '{cobol}'")
    with form.expect_navigation():
        form.get_by_role("button", name="Start tournament").click()
    expect(form.locator("#tournament")).to_contain_text("Running")
    tournament = int(re.search(r"/tournaments/(\d+)", form.url)[1])
    page = projector(tournament)
    expect(page.locator("footer")).to_contain_text("Live")
    page.evaluate(_NOTE_EACH_SCENE)
    classroom.sql("UPDATE versions SET runtimes = '{}'; UPDATE matches SET runtimes = '{}'")

    def watch():
        if page.locator(".showdown").count():
            page.wait_for_selector(
                "#chances polyline, #scene:not(:has(.showdown))", state="attached"
            )
            graphs.append(page.locator("#chances polyline").count())
            for text in page.locator("#chances-now:not(:empty)").all_inner_texts():
                totals.add(sum(map(int, re.findall(r"\d+", text))))
        page.clock.run_for(20_000)
        return page.locator("#champion").count()

    graphs, totals = [], set()
    wait_until(watch, interval=0.01)
    seen = page.evaluate("seen")
    assert 2 in graphs and totals == {100}
    shown = classroom.api("GET", f"/tournaments/{tournament}")
    assert page.inner_text("#champion") == shown["champion"]
    # One semi-final is a bye. No tie is shown decided before its game has been played out.
    scenes = [(each["kind"], each["decided"]) for each in seen.values()]
    assert [each for each in scenes if each[0] in ("bracket", "game")] == [
        *[("bracket", 1), ("game", 0), ("bracket", 2)],
        *[("bracket", 2), ("game", 0), ("bracket", 3)],
    ]
    assert "The best 3 go on to the play-off" in [each["title"] for each in seen.values()]
    last_game = [each["game"] for each in seen.values() if each["kind"] == "game"][-1]
    record = classroom.api("GET", f"/games/{last_game}")
    assert record["seats"][record["places"].index(1)] == shown["champion"]

    # The final on the tournament's page leads to its own games, and not to the round robin's.
    expect(form.locator("#champion")).to_have_text(shown["champion"])
    form.locator(".bracket a.tie").last.click()
    expect(form.locator("tbody tr")).to_have_count(sum(shown["stages"][-1]["ties"][0]["wins"]))
    expect(form.get_by_role("link", name=last_game, exact=True)).to_be_visible()


@pytest.mark.slow
def test_space_pauses_arrows_step_and_thirty_long_names_fit(classroom, projector):
    page = projector(classroom.places["play_off"], reduced_motion="reduce")
    page.keyboard.press("Space")
    expect(page.locator("#paused")).to_be_visible()
    page.clock.fast_forward(60_000)
    assert press(page, "ArrowRight")["number"] == "1"
    assert press(page, "ArrowLeft")["number"] == "0"
    for kind in ("ties", "standings", "ties", "standings"):
        assert press(page, "ArrowDown")["kind"] == kind
        names, least_type, overflows = page.evaluate(_LEAST_TYPE_AND_OVERFLOW)
        assert (names, overflows) == (30, False) and least_type >= 24
        assert page.evaluate("document.getAnimations().length") == 0

    page.emulate_media(reduced_motion="no-preference")
    page.evaluate(_HOLD_ANIMATIONS)
    number = int(press(page, "ArrowUp") and press(page, "ArrowUp")["number"])
    assert page.evaluate("document.querySelector('.line').getAnimations().length") == 1
    page.keyboard.press("Space")
    page.clock.fast_forward(10_000)
    expect(page.locator("#scene")).to_have_attribute("data-number", str(number + 1))


_LETTERS_OF_ROOM = """() => Math.min(...[...document.querySelectorAll(".who .short")].map(
    (name) => name.offsetWidth / parseFloat(getComputedStyle(name).fontSize) / 0.62))"""


def test_every_list_and_bracket_has_owners_and_room_for_names(classroom, projector):
    page = projector(classroom.places["play_off"], reduced_motion="reduce")
    seen = set()
    while (kind := press(page, "ArrowDown")["kind"]) != "podium":
        if kind != "game":
            seen.add(kind)
            bot = page.locator(".who .short").first.get_attribute("title")
            expect(page.locator(".owner").first).to_be_visible()
            assert PEOPLE[BOTS.index(bot)] in page.locator(".owner").first.inner_text()
            assert page.evaluate(_LETTERS_OF_ROOM) >= 16, kind
            assert not page.evaluate(_LEAST_TYPE_AND_OVERFLOW)[2], kind
    assert seen == {"standings", "ties", "bracket"}


def test_a_tie_decided_on_points_says_them():
    level = {"wins": [2, 2], "points": [41, 38], "decided_by": "points", "confidence": 0.5}
    tie = ShownTie.unplayed(["a", "b"], [1, 2]).model_copy(update=level)
    assert word(tie.remark(), "en") == "41–38 on points, 50% sure"
