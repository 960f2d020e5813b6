"""A person against a bot, and the coach, on a real arena."""

import json
import re
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from referee.records.format import parse_record
from referee.records.replay import replay
from referee.records.verify import Verifier
from tests.arena.server.conftest import PHONE
from tests.arena.server.play.playing import as_the_api_has_it, pick, play_to_the_end, state
from tests.friendlies import move
from tests.harness import wait_until

CARD = re.compile(r"\b(?:1[012]|[1-7])[oceb]\b")
SPELLED = re.compile(r"\b(\d|as|sota|caballo|rey) de ([oceb])")
FIGURES = {"as": "1", "sota": "10", "caballo": "11", "rey": "12"}
# It forfeits if one process has two seats of a game, or if the game is to 13. To 14 it is slow.
TALKER = """import time
from arena.sdk import run
seats = {}
def choose(turn):
    time.sleep(0.3 * (turn.rules.target == 14))
    assert turn.rules.target != 13
    assert turn.rules.players == 2 or seats.setdefault(turn.game_id, turn.seat) == turn.seat
    turn.note(f"<b>my secret</b> in round {turn.round}\\0")
    return turn.legal_moves[-1]
run(choose)
"""


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 0, "target": 1, "readers": "anyone"})
    arena.ana, arena.bea = (arena.api("POST", "/users", {"name": n})["token"] for n in "AB")
    arena.add_bots({"talker": TALKER}, token=arena.ana)
    arena.add_bots({"other": TALKER}, token=arena.bea)
    return arena


@pytest.fixture(autouse=True)
def _no_games_left_over(arena):
    arena.sql("DELETE FROM friendlies")


def start(arena, bot="talker", **options):
    return arena.api("POST", "/play", {"bot": bot, **options})


def cards_in(value):
    text = json.dumps(value)
    spelled = {FIGURES.get(number, number) + suit for number, suit in SPELLED.findall(text)}
    return set(CARD.findall(text)) | spelled


@pytest.mark.parametrize("table", [{}, {"players": 3}, {"players": 4}, {"teams": True}])
def test_no_answer_holds_a_card_that_the_person_may_not_know(arena, table):
    answers = [start(arena, **table)]
    path = f"/play/{answers[0]['id']}"
    while (game := answers[-1])["state"] != "over":
        game["hint"] = arena.api("GET", f"{path}/hint")
        game["refused"] = [
            arena.api("GET", f"{path}/{part}", status=409) for part in ("record", "review")
        ]
        answers += move(arena, game)

    record = parse_record(arena.api("GET", f"{path}/record"))
    Verifier(answers[0]["commitment"]).check(record)
    assert record.faults == [] and record.rules.players == len(game["position"]["hands"])
    assert game["position"]["scores"] == record.scores[: record.rules.sides]
    hidden = {
        (now.number, len(now.history)): {
            *record.rounds[now.number].deck[40 - now.round.deck_size :],
            *(str(card) for hand in now.round.hands[1:] for card in hand),
        }
        for now in replay(record)
    }
    for answer in answers[:-1]:
        round, plays = answer["position"]["round"], answer["position"]["move"]
        this_round = {**answer, "frames": [f for f in answer["frames"] if f["round"] >= round]}
        assert cards_in(this_round) and not cards_in(this_round) & hidden[round, plays]
        assert record.deal.secret not in json.dumps(answer)


def bots_of(arena):
    referee = psutil.Process(arena.running.pids["referee"])
    found = set()
    for each in referee.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            # Until it runs its own command, a child looks like its parent.
            if each.cmdline() != referee.cmdline() and each.name().startswith("python"):
                found.add(each)
    return found


def test_a_bot_is_started_and_frozen_before_its_first_turn(arena):
    before = bots_of(arena)
    game = start(arena, "other", target=21)
    early = wait_until(lambda: bots_of(arena) - before)
    wait_until(lambda: all(each.status() == psutil.STATUS_STOPPED for each in early))
    for _ in range(4):
        game = move(arena, game)[-1]
    assert bots_of(arena) - before == early
    assert game["position"]["faulted"] == [False, False]


def test_a_game_outlives_the_death_of_its_bot_and_of_the_referee(arena):
    game = start(arena, target=21)
    for _ in range(4):
        game = move(arena, game)[-1]
    referee, bots = psutil.Process(arena.running.pids["referee"]), bots_of(arena)
    assert bots
    wait_until(lambda: all(each.status() == psutil.STATUS_STOPPED for each in bots))
    for victims in (bots, [referee]):
        for each in victims:
            each.kill()
        for _ in range(5):
            game = move(arena, game)[-1]
    assert (game["state"], game["plays"]) == ("your_turn", 14)
    assert game["position"]["faulted"] == [False, False]


def test_a_bot_that_fails_forfeits_that_game_and_no_other(arena):
    game, sound = start(arena, target=13), start(arena, target=21)
    while game["state"] != "over":
        game = move(arena, game)[-1]
    assert game["position"]["text"].startswith("organiser wins. talker forfeited")
    assert "AssertionError" not in json.dumps(game)
    for _ in range(4):
        sound = move(arena, sound)[-1]
    assert sound["position"]["faulted"] == [False, False]


def test_a_bot_that_is_kept_running_gets_the_arenas_new_clock(arena):
    game = start(arena, target=21)
    for _ in range(4):
        game = move(arena, game)[-1]
    before = arena.api("GET", "/config")
    arena.api("PATCH", "/config", {"move_time": 0.01, "bank": 0})
    try:
        game = start(arena, target=14)
        while game["state"] != "over":
            game = move(arena, game)[-1]
    finally:
        arena.api("PATCH", "/config", {name: before[name] for name in ("move_time", "bank")})
    assert game["position"]["faulted"] == [False, True]


def test_games_are_capped_and_expire(arena):
    first, second, _ = (start(arena) for _ in range(3))
    assert "3 unfinished" in str(arena.api("POST", "/play", {"bot": "greedy"}, status=409))
    arena.api("PATCH", "/config", {"friendlies": 3})
    arena.api("POST", "/play", {"bot": "greedy"}, arena.ana, status=429)
    arena.api("PATCH", "/config", {"friendlies": 200})
    assert "mean greedy?" in str(arena.api("POST", "/play", {"bot": "gredy"}, arena.ana, 404))

    chosen = {"move": second["legal_moves"][0], "plays": 0}
    for status in (200, 409):
        arena.api("POST", f"/play/{second['id']}/moves", chosen, status=status)
    arena.sql("UPDATE friendlies SET moved_at = now() - '25 h'::interval WHERE plays = 0")
    arena.api("GET", f"/play/{first['id']}", status=404)
    kept = [start(arena)["id"], second["id"]]
    assert [each["id"] for each in arena.api("GET", "/play")["games"]] == kept
    assert arena.sql("SELECT count(*) FROM friendlies") == [(2,)]


def test_a_guest_plays_by_touch_and_keyboard_and_ends_in_the_review(arena, open_page):
    page = open_page(f"{arena.url}/play", viewport=PHONE, has_touch=True, locale="es-ES")
    page.get_by_role("button", name="Repartir").tap()
    page.check("#hurry")
    assert state(page) == "your_turn"
    position = as_the_api_has_it(page)["position"]
    legal, lying = as_the_api_has_it(page)["legal_moves"], position["table"]
    wrong = (f"{held}:{card}" for held in position["hands"][0] for card in lying)
    pick(page, next(each for each in wrong if each not in legal), "tap")
    page.tap("#send")
    expect(page.locator("#narration")).to_contain_text("una baza debe sumar 15")

    page.keyboard.press("h")
    expect(page.locator("#hints li").first).to_be_visible()
    with page.expect_response(re.compile("/moves")) as sent:
        page.keyboard.press("p")
    again = page.request.fetch(sent.value.request).json()
    assert (again["game"]["plays"], again["refusal"]) == (1, None)
    page.reload()
    assert state(page) == "your_turn"
    expect(page.locator("#moves li")).to_have_count(3)
    for key in ("ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.locator(".hand .pick").nth(1)).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("2")
    expect(page.locator(".pick[aria-pressed=true]")).to_have_count(0)

    scores = play_to_the_end(page)
    assert scores == arena.api("GET", f"/play/{as_the_api_has_it(page)['id']}/record")["scores"]
    page.tap("#review")
    expect(page.locator("#view")).to_have_value("0")
    expect(page.locator("#chances")).to_be_visible()


@pytest.fixture(scope="module")
def played(arena):
    """The id of a game in which talker has seat 0."""
    tournament = arena.start("talker", "other", games=4, target=5)
    arena.ended(tournament)
    return f"{tournament}-0-0"


def test_notes_are_for_their_bots_owner_and_the_organiser(arena, played, open_page):
    def noted(token):
        return arena.api("GET", f"/games/{played}/notes", token=token)["notes"]

    for token, seats in [(arena.ana, {0}), (arena.bea, {1}), (arena.token, {0, 1})]:
        assert {note["seat"] for note in noted(token)} == seats
    with arena.http() as stranger:
        assert stranger.get(f"/api/v1/games/{played}/notes").status_code == 401
        for path in (f"/games/{played}", f"/api/v1/games/{played}", f"/games/{played}/coach"):
            assert "my secret" not in stranger.get(path).raise_for_status().text

    reviewed = arena.json("review", played, token=arena.ana)["bots"]
    told = {bot["bot"]: {bool(each["note"]) for each in bot["worst"]} for bot in reviewed}
    assert told["talker"] == {True} and True not in told["other"]
    first = noted(arena.ana)[0]
    at = f"r{first['round']}m{first['move']}"
    assert "Its note: <b>my secret" in arena.run("review", played, "--at", at).stdout

    page = open_page(f"{arena.url}/games/{played}#{at}", arena.ana)
    expect(page.locator("#note")).to_contain_text("<b>my secret</b> in round 0")
    page.select_option("#view", "1")
    expect(page.locator("#note")).to_be_hidden()


def test_a_bots_page_leads_to_its_worst_move_until_the_coach_is_turned_off(
    arena, played, open_page
):
    review = arena.api("GET", "/bots/talker/review")
    assert review["own"]["games"] == review["field"]["games"] == 4
    worst = review["own"]["worst"][0]
    assert arena.api("GET", f"/games/{worst['game']}")["seats"][worst["seat"]] == "talker"

    page = open_page(f"{arena.url}/bots/talker", arena.token)
    links = page.locator("#coach section").first.locator("th a")
    expect(links).to_have_count(len(review["own"]["worst_by_theme"]))
    listed = page.locator(".worst-moves li").first
    expect(listed).to_contain_text(worst["why"])
    expect(listed.get_by_role("img")).to_have_count(
        len(re.findall("[oceb]", worst["played"] + worst["best"]))
    )
    listed.get_by_role("link").click()
    expect(page.locator("#why")).to_have_text(worst["why"])
    shown = float(re.search(r"cost (\d+\.\d)%", page.inner_text("#verdict.mistake"))[1])
    assert shown == pytest.approx(100 * worst["chance_lost"], abs=0.06)

    arena.api("PATCH", "/config", {"coach": False})
    game = start(arena)["id"]
    for path in ("/bots/talker/review", f"/games/{played}/review", f"/play/{game}/hint"):
        arena.api("GET", path, status=403)
    for path in ("/bots/talker", f"/games/{played}", f"/play/{game}"):
        page.goto(arena.url + path)
        expect(page.locator("#coach, #hint, #chances")).to_have_count(0)
    arena.api("PATCH", "/config", {"coach": True})
