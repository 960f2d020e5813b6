"""The replay in a real browser, as the single file. The site's page holds the same viewer."""

import re

import pytest
from playwright.sync_api import expect

from arena.coach.review import review_game
from arena.i18n import word
from arena.replay.page import standalone
from arena.replay.reviews import reviewed_game
from arena.server.watch.pages import other_seatings
from arena.words.cards import card_name
from referee.rules import Card, Rules
from tests.arena.coach.played import record as random_record
from tests.arena.replay.games import released
from tests.arena.server.conftest import PHONE

LONG = [f"El bot de María de los Ángeles número {n}" for n in range(4)]


@pytest.fixture
def replay(open_page, tmp_path):
    def replay(record, anchor="", language="en", **options):
        file = tmp_path / "game.html"
        file.write_text(standalone(record, language), encoding="utf-8")
        return open_page(file.as_uri() + anchor, offline=True, **options)

    return replay


def cards_named(page):
    """Every card that the page draws or names."""
    shown = page.locator("#viewer").evaluate(
        "viewer => viewer.innerText + [...viewer.querySelectorAll('svg')].map(c => c.ariaLabel)"
    )
    return set(re.findall(r"\b(?:\d|as|sota|caballo|rey) de (?:oros|copas|espadas|bastos)", shown))


def test_one_seats_view_shows_nothing_hidden_and_outlives_keys_reloads_and_back(replay):
    record = released("plain")
    deck = [card_name(Card.parse(name)) for name in record.rounds[0].deck]
    known = {*deck[1:6:2], *deck[6:10], "7 de oros"}  # the last is the name of a row
    page = replay(record)
    assert cards_named(page) >= set(deck[:36])
    page.focus("#view")
    page.select_option("#view", "1")
    assert cards_named(page) == known

    page.keyboard.press("ArrowRight")
    known.add(card_name(Card.parse(record.rounds[0].moves[0].split(":")[0])))
    expect(page).to_have_url(re.compile("#r0m0&seat=1$"))
    expect(page.locator("#position")).to_have_attribute("href", "#r0m0&seat=1")
    page.reload()
    assert cards_named(page) == known
    page.goto("about:blank")
    page.go_back()
    assert cards_named(page) == known
    expect(page.locator("#view")).to_have_value("1")

    page.goto(page.url.split("#")[0] + "#bot=heuristic")
    expect(page.locator("#view")).to_have_value("0")


def test_space_plays_whichever_button_was_clicked_last(replay):
    page = replay(released("plain"))
    page.click("#next-round")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Pause")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
    expect(page.locator("#position")).to_contain_text("Round 2, move")


def test_space_presses_a_button_that_the_keyboard_reached(replay):
    page = replay(released("plain"))
    page.focus("#next-round")
    page.keyboard.press("Space")
    expect(page.locator("#position")).to_have_text("Round 2")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_a_moves_link_is_copied_and_that_is_said(replay):
    page = replay(released("plain"), "#r0m3", permissions=["clipboard-read", "clipboard-write"])
    page.click("#position")
    expect(page.locator("#copied")).to_have_text("Link copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith("game.html#r0m3")


def test_a_setenta_shows_the_cards_that_add_up_to_it(replay):
    page = replay(released("setenta"), "#r0-points")
    worth = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12, 10: 10, 11: 10, 12: 10}
    expect(page.locator("td:has(.setenta)")).to_have_count(3)
    for cell in page.locator("td:has(.setenta)").all():
        names = [each.get_attribute("href") for each in cell.locator("use").all()]
        cards = [Card.parse(name.removeprefix("#card-")) for name in names]
        total = sum(worth[card.number] for card in cards) if len(cards) == 4 else 0
        assert int(cell.inner_text().split("+")[0]) == total


@pytest.mark.parametrize("view", ["", "&seat=0"])
def test_the_graph_ends_with_the_round_in_play(replay, view):
    page = replay(released("plain"), f"#r0m17{view}")
    expect(page.locator("#chances .now")).to_have_attribute("x1", "50%")
    expect(page.locator("#chances .grid")).to_have_count(1)  # the line of even chances


def test_a_forfeit_partners_and_final_counts_are_marked(replay):
    page = replay(released("forfeit of four"), "#r0m12-fault")
    expect(page.locator(".seat:has(.forfeited) .name")).to_have_text("clumsy")
    page = replay(released("teams"), "#r0-points&seat=1")
    expect(page.locator(".seat:has(.partner) .name")).to_have_text("random (3)")
    cards = page.locator("#tally tbody tr").nth(4).locator("td").all_inner_texts()
    assert sum(int(cell.split("+")[0]) for cell in cards) == 40


def test_on_a_phone_four_long_names_fit_and_the_buttons_stay_put(replay):
    page = replay(released("forfeit of four", seats=LONG), language="es", viewport=PHONE)
    seen = page.evaluate("""() => [...Array(24)].map(() => {
        document.getElementById("next").click();
        const boxes = [...document.querySelectorAll(".hand, .plate, #table-cards")]
            .map((each) => each.getBoundingClientRect());
        const apart = (a, b) => a === b || a.right <= b.left || b.right <= a.left
            || a.bottom <= b.top || b.bottom <= a.top;
        const names = [...document.querySelectorAll(".name")];
        return {
            buttons: document.getElementById("play").getBoundingClientRect().bottom,
            fits: document.documentElement.scrollWidth <= innerWidth
                && boxes.every((a) => boxes.every((b) => apart(a, b)))
                && names.every((name) => name.scrollHeight <= name.clientHeight + 1),
        };
    })""")
    assert all(each["fits"] for each in seen)
    [bottom] = {each["buttons"] for each in seen}
    assert bottom <= PHONE["height"]


def test_each_other_seating_is_named_by_who_leads_it():
    record = released("setenta", id="7-0-1", game=1, seats=["b", "c", "a"])
    assert other_seatings(record) == [("7-0-0", "a"), ("7-0-2", "c")]


def test_a_game_forfeited_before_its_first_play_has_an_empty_graph(replay):
    page = replay(random_record(Rules(), 1, fault_at=0))
    expect(page.locator("#chances .now")).to_have_attribute("x1", "0%")


@pytest.mark.parametrize("players", [2, 3])
def test_whoever_has_forfeited_has_no_chance_of_winning(replay, players):
    record = random_record(Rules(players, target=1), 1, fault_at=10)
    out = record.faults[0].seat
    page = replay(record, "#r0m10-fault")
    chances = re.findall(r"(\d+)%", page.inner_text("#chances-now"))
    assert chances[out] == "0" and (players == 3 or chances[1 - out] == "100")
    assert page.get_attribute(f"#chances .side-{out} polyline", "points").endswith(",96")


def test_the_replay_asks_a_busy_coach_until_it_answers(open_page):
    record = released("plain")
    html = standalone(record, "en").replace('id="coach"', 'id="coach" data-address="/coach"', 1)
    review = reviewed_game(review_game(record)).model_dump(mode="json")
    answers = [{"status": 429}, {"status": 503}, {"json": review}]
    page = open_page("about:blank")
    page.route("**/game", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.route("**/coach", lambda route: route.fulfill(**answers.pop(0)))
    page.goto("http://localhost/game")
    expect(page.locator("#chances")).to_be_visible()
    assert len(open_page.errors) == 2, "the browser logs each refusal"
    open_page.errors.clear()


def test_the_coach_marks_mistakes_and_a_key_goes_to_each(replay):
    record = released("plain")
    mistakes = [play for play in review_game(record).plays if play.is_mistake]
    page = replay(record)
    page.keyboard.press("End"), page.keyboard.press("Home")  # the whole graph is then no surprise
    expect(page.locator("#chances circle")).to_have_count(len(mistakes))
    for key, play in zip(["m", "m", "M"], [mistakes[0], mistakes[1], mistakes[0]], strict=True):
        page.keyboard.press(key)
        expect(page.locator("#position")).to_have_attribute("href", f"#r{play.round}m{play.move}")
    best = float(page.locator(".alternatives b").first.inner_text().rstrip("%"))
    assert best == pytest.approx(100 * play.options[play.best].chance, abs=0.06)
    drawn = page.locator(".alternatives [aria-current]").get_by_role("img")
    expect(drawn.first).to_have_accessible_name(card_name(play.played.card))
    expect(drawn).to_have_count(1 + len(play.played.takes))
    expect(page.locator(".moves [aria-current] .lost")).to_be_visible()

    page.select_option("#view", str(1 - play.seat))
    expect(page.locator(".alternatives, .moves [aria-current] .lost")).to_have_count(0)
    expect(page.locator(f"#chances .side-{play.seat} polyline")).to_have_attribute("points", "")


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_mistakes_reason_is_a_visible_sentence_on_a_phone_and_by_keyboard(replay, language):
    record = released("plain")
    first = next(play for play in review_game(record).plays if play.is_mistake)
    page = replay(record, language=language, viewport=PHONE, has_touch=True)
    for reach in (lambda: page.tap("#next-mistake"), lambda: page.keyboard.press("m")):
        page.keyboard.press("Home")
        expect(page.locator("#why")).to_be_empty()
        reach()
        expect(page.locator("#why")).to_have_text(word(first.why, language))
        for part in ("#why", ".felt", "#alternatives"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
