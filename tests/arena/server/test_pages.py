"""Every page, with a class of 30 long names, at three widths and in both languages.

A new page needs a row in PAGES. With SCREENSHOTS set to a folder, each is photographed in Spanish.
"""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from arena.bots.samples import SAMPLES
from arena.replay.narration import card_name
from referee.rules import DECK
from tests.arena.server.classroom import BOTS, GROUPS, PEOPLE, Classroom
from tests.arena.server.conftest import sign_in, site_routes
from tests.arena.server.similarity.copies import NAMES, with_copies
from tests.catalogues import translated
from tests.friendlies import finished_friendly, friendly


class Page(NamedTuple):
    route: str
    who: str = "stranger"
    address: object = None
    """If the route is not one: text with `Classroom.places` in it, or a function of the class."""
    status: int = 200


def in_play(classroom):
    return f"/tournaments/{classroom.start(*BOTS[1:3], target=99, games=2)}"


def with_a_group(classroom):
    classroom.api("PATCH", f"/users/{PEOPLE[1]}", {"id": "00420042", "group": "1º A"})
    return "/?group=1º A"


def with_an_extension(classroom):
    with_a_group(classroom)
    classroom.api("POST", "/extensions", {"name": PEOPLE[1], "until": "2099-06-01 18:00 UTC"})
    return f"/organiser/people/{PEOPLE[1]}"


def friendly_of_four(classroom):
    return f"/play/{friendly(classroom, BOTS[0], teams=True)['id']}"


def reviewed_friendly(classroom):
    return f"/play/{finished_friendly(classroom, BOTS[0])['id']}/review"


def with_a_challenge(classroom):
    wanted = {"mine": BOTS[0], "rival": BOTS[1], "games": 2}
    classroom.ended(classroom.api("POST", "/challenges", wanted, classroom.tokens["student"])["id"])
    return f"/challenges?rival={BOTS[1]}"


def released(classroom):
    address = classroom.assignment()
    classroom.api("POST", f"{address}/overrides", {"name": PEOPLE[5], "mark": 7.5, "why": "Bien"})
    classroom.api("POST", f"{address}/release")
    return address


def scene_of(kind):
    def address(classroom):
        """The last such scene of the play-off."""
        page = f"/tournaments/{classroom.places['play_off']}/projector?scene="
        with classroom.http() as http:
            number = 999
            while f'data-kind="{kind}"' not in (html := http.get(f"/live{page}{number}").text):
                number = int(re.search(r'data-before="(\d+)"', html)[1])
                assert number, f"There is no scene of {kind}."
        return f"{page}{number}"

    return address


PAGES = {
    "rankings": Page("/"),
    "tournaments": Page("/tournaments"),
    "final": Page("/tournaments/{id}", address="/tournaments/{final}"),
    "play-off": Page("/tournaments/{id}", address="/tournaments/{play_off}"),
    **{
        f"projector, {kind}": Page("/tournaments/{id}/projector", address=scene_of(kind))
        for kind in ("standings", "ties", "bracket", "game", "podium")
    },
    "three players": Page("/tournaments/{id}", address="/tournaments/{forfeits}"),
    "cancelled": Page("/tournaments/{id}", address="/tournaments/{cancelled}"),
    "failed": Page("/tournaments/{id}", "organiser", "/tournaments/{failed}"),
    "running": Page("/tournaments/{id}", "organiser", in_play),
    "games": Page("/tournaments/{id}/games", address="/tournaments/{final}/games?bot={bot}"),
    "forfeits": Page("/tournaments/{id}/games", address="/tournaments/{forfeits}/games"),
    "past the end": Page("/bots", address="/bots?page=9", status=404),
    "replay": Page("/games/{id}", address="/games/{forfeits}-0-0"),
    "play": Page("/play", "organiser", lambda arena: friendly(arena, BOTS[0]) and "/play"),
    "friendly": Page("/play/{id}", "organiser", friendly_of_four),
    "review": Page("/play/{id}/review", address=reviewed_friendly),
    "bots": Page("/bots"),
    "own bot": Page("/bots/{name}", "student", "/bots/{bot}"),
    "bot with faults": Page("/bots/{name}", "organiser", f"/bots/{BOTS[2]}"),
    "no such bot": Page("/bots/{name}", address="/bots/nadie", status=404),
    "developers": Page("/developers"),
    "learn": Page("/learn"),
    "rules": Page("/learn/{name}", address="/learn/rules"),
    "guide": Page("/learn/{name}", address="/learn/guide"),
    "library": Page("/learn/{name}", address="/learn/library"),
    "sign in": Page("/sign-in"),
    "join": Page("/join"),
    "join again": Page("/join", "student"),
    "account": Page("/account", "student"),
    "submit": Page("/submit", "student"),
    "new bot": Page("/submit", "student", "/submit?new=1"),
    "passed": Page("/submissions/{id}", "student", "/submissions/{passed}"),
    "rejected": Page("/submissions/{id}", "student", "/submissions/{rejected}"),
    "new tournament": Page("/organiser", "organiser"),
    "not allowed": Page("/organiser", "student", status=403),
    "challenges": Page("/challenges", "student", with_a_challenge),
    "grading": Page("/organiser/grading", "organiser"),
    "marks": Page(
        "/organiser/tournaments/{id}/marks", "organiser", "/organiser/tournaments/{forfeits}/marks"
    ),
    "similar": Page("/assignments/{name}/similar", "organiser", with_copies("similar")),
    "pair": Page(
        "/assignments/{name}/similar/pair",
        "organiser",
        with_copies(f"similar/pair?a={NAMES[10]}&b={NAMES[11]}"),
    ),
    "none similar": Page("/tournaments/{id}/similar", "organiser", "/tournaments/{failed}/similar"),
    "pair with a sample": Page(
        "/tournaments/{id}/similar/pair",
        "organiser",
        "/tournaments/{failed}/similar/pair?a={bot}&b=search",
    ),
    "assignment": Page("/assignments/{name}", "organiser", lambda a: with_copies("")(a)[:-1]),
    "late assignment": Page("/assignments/{name}", "organiser", Classroom.late_assignment),
    "own assignment": Page("/assignments/{name}", "entrant", Classroom.late_assignment),
    "own mark": Page("/assignments/{name}", "entrant", released),
    "assignment's settings": Page(
        "/assignments/{name}/settings", "organiser", lambda a: f"{a.late_assignment()}/settings"
    ),
    "assignments": Page("/assignments", "organiser"),
    "assistant's assignments": Page("/assignments", "assistant"),
    "own assignments": Page("/assignments", "entrant"),
    "gradebook": Page("/assignments/{name}/gradebook", "organiser", with_copies("gradebook")),
    "people": Page("/organiser/people", "organiser"),
    "person": Page("/organiser/people/{name}", "organiser", with_an_extension),
    "teams": Page("/organiser/teams", "organiser"),
    "assistant's people": Page("/organiser/people", "assistant"),
    "assistant's person": Page("/organiser/people/{name}", "assistant", with_an_extension),
    "group": Page("/", address=with_a_group),
    "no links": Page("/organiser/class-list", "organiser"),
    "languages": Page("/organiser/languages", "organiser"),
    "storage": Page("/organiser/storage", "organiser"),
    "settings": Page("/organiser/settings", "organiser"),
    "queue": Page("/organiser/queue", "organiser"),
}
# Downloads, redirects, and parts of the pages above.
NOT_PAGES = {
    "/assignments/{name}/marks.{ending}",
    "/bots/{name}/versions/{version}.zip",
    "/games/{id}/coach",
    "/live/bots/{name}/coach",
    "/play/{id}/coach",
    "/play/{id}/hint",
    "/play/{id}/state",
    "/language/{language}",
    "/learn/sdk/{name}.whl",
    "/learn/starters/{language}.zip",
    "/live/rankings",
    "/live/tournaments/{id}",
    "/live/tournaments/{id}/projector",
    "/organiser/tournaments/{id}/marks.{ending}",
    "/referee.proto",
}

STILL_LOADING = "#coach[data-live], #outlook[hidden], #friendly:not([data-state])"
WIDTHS = (390, 1024, 1920)
NARROWEST = 320
AXE_AT = ("es", 390)  # it costs more than all the rest, and finds the same at each
IN_BOTH_LANGUAGES = "csv elo openapi referee proto python node numpy zip utc setenta final"
_MISFITS = """() => {
    const found = [], shown = (each) => each.checkVisibility();
    const say = (what, each) => found.push(`${what}: ${each.textContent.trim().slice(0, 60)}`);
    if (document.documentElement.scrollWidth > innerWidth) found.push("the page is too wide");
    for (const each of document.querySelectorAll(".panel, .notice"))
        if (each.scrollWidth > each.clientWidth + 1) say("overflows", each);
    for (const row of [...document.querySelectorAll("tr")].filter(shown)) {
        const { paddingTop, paddingBottom } = getComputedStyle(row.cells[0]);
        const height = row.offsetHeight - parseFloat(paddingTop) - parseFloat(paddingBottom);
        if (height > 3 * 24 + 1 && !row.closest(".manual")) say("over three lines", row);
    }
    for (const name of [...document.querySelectorAll(".list .name")].filter(shown))
        if (name.offsetWidth < 110) say("a name has no room", name);
    for (const each of document.querySelectorAll(".verdict pre, .notice pre, .groups span"))
        if (each.scrollHeight > each.clientHeight + 1) say("is cut", each);
    for (const faults of document.querySelectorAll(".standings td.alarming"))
        if (![...faults.parentNode.querySelectorAll(".alarming")].some(shown))
            say("its faults are hidden", faults.parentNode);
    for (const each of document.querySelectorAll("#scene :is(h1, .short, .owner, .remark, .name)"))
        if (parseFloat(getComputedStyle(each).fontSize) < 11) say("too small", each);
    return found.slice(0, 5);
}"""
# What people read, without code, and without what is marked as a name or as another language.
_PROSE = """() => {
    const page = document.body.cloneNode(true);
    const others = "script, style, code, pre, textarea, noscript, [translate=no], [lang]";
    page.querySelectorAll(others).forEach((each) => each.remove());
    // Half of the months are short for the same in both languages.
    const alike = /\\b(feb|mar|may|jun|jul|oct|nov)\\b/gi;
    for (const each of page.querySelectorAll("time"))
        each.textContent = each.textContent.replace(alike, "");
    const all = [...page.querySelectorAll("*")];
    const labels = all.flatMap((each) => [each.title, each.ariaLabel, each.dataset.confirm]);
    all.forEach((each) => each.append(" ") || each.prepend(" "));
    return [page.textContent, ...labels].join(" ");
}"""
_AXE = """async () => {
    for (const each of document.getAnimations()) each.finish(); // colours are judged at rest
    // Rows are alike, and so are a listing's words. Axe would take seconds over them.
    const exclude = [".cross tbody tr:nth-child(n+3)", ".list tbody tr:nth-child(n+6)",
        ".manual > :nth-child(n+20)", ".manual pre > :nth-child(n+30)", ".replay-art"];
    const mild = axe._audit.rules.filter((rule) => ["minor", "moderate"].includes(rule.impact));
    const rules = Object.fromEntries(mild.map((rule) => [rule.id, { enabled: false }]));
    const { violations } = await axe.run({ exclude }, { rules, resultTypes: ["violations"] });
    return violations.map((each) => `${each.id}: ${each.nodes[0].html}`);
}"""


def words(text):
    return set(re.findall(r"[^\W\d]{3,}", text.lower()))


@cache
def spanish_words():
    """Not those of the commands' help, which spells out options and their values in English."""
    entries = [form for part, _, forms, _ in translated() if part != "help" for form in forms]
    ours = re.sub(r"%\(\w+\)s|\{.*?\}|`.*?`|<.*?>|--\S+", " ", " ".join(entries))
    names = [
        *PEOPLE,
        "Teo",
        "Sotas",
        "tardio",
        *GROUPS,
        *BOTS,
        *NAMES,
        *SAMPLES,
        *map(card_name, DECK),
    ]
    return words(" ".join([ours, IN_BOTH_LANGUAGES, *names]))


def test_every_route_has_a_row():
    assert {page.route for page in PAGES.values()} | NOT_PAGES == site_routes("GET")


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.slow
def test_a_page_fits_and_can_be_read(classroom, page, name):
    route, who, address, status = PAGES[name]
    address = address(classroom) if callable(address) else address or route
    url = classroom.url + address.format(**classroom.places)
    sign_in(page.context, url, classroom.tokens[who])
    faults, prose = [], {}
    for language, widths in (("es", WIDTHS), ("en", WIDTHS[::-1])):  # a new size is a new layout
        page.set_extra_http_headers({"Accept-Language": language})
        response = page.goto(url)
        assert response.status == status, classroom.log("web")[-2000:]
        assert response.request.redirected_from is None
        assert page.get_attribute("html", "lang") == language
        page.wait_for_selector(STILL_LOADING, state="detached")
        prose[language] = page.evaluate(_PROSE)
        for width in widths:
            page.set_viewport_size({"width": width, "height": 1200})
            found = page.evaluate(_MISFITS)
            if (language, width) == AXE_AT:
                page.evaluate(AXE_SCRIPT)
                found += page.evaluate(_AXE)
            faults += [f"{language}, {width} px: {each}" for each in found]
            if (folder := os.environ.get("SCREENSHOTS")) and language == "es" and width < 1920:
                page.screenshot(path=Path(folder, f"{name}-{width}.png"))
    page.set_viewport_size({"width": NARROWEST, "height": 1200})
    if (needed := page.evaluate("document.documentElement.scrollWidth")) > NARROWEST:
        faults.append(f"at {NARROWEST} px it is {needed} px wide")

    assert faults == []
    assert words(prose["es"]) & words(prose["en"]) - spanish_words() == set(), "left in English"
    assert re.findall(r"`.*?`|\B--[a-z]+|\b[a-z]+_[a-z_]+", prose["en"]) == [], "not for a page"
    page.errors[:] = [each for each in page.errors if f"status of {status}" not in each]
