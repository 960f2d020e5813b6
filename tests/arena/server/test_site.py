"""The site in a real browser."""

import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.arena.server.play.playing import as_the_api_has_it, play_to_the_end
from tests.sessions import NEW_PASSWORD
from tests.uploads import FIRST_MOVE, LAST_MOVE

MARKUP = "<img src=x onerror=alert(1)>\"'&lt;"
PRINTS_MARKUP = f"print('</pre></script>' + {MARKUP!r})\n"


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"placement_games": 4, "coach": False, "readers": "anyone"})
    return arena


@pytest.mark.slow
def test_a_newcomer_goes_from_an_invitation_to_a_ranked_bot_in_spanish(arena, open_page):
    teacher = open_page(arena.url)
    expect(teacher.get_by_text("No bots yet")).to_be_visible()
    teacher.get_by_role("link", name="Sign in").click()
    teacher.get_by_text("For the first time").click()
    for name, value in {"link": arena.token, **NEW_PASSWORD}.items():
        teacher.fill(f"[name={name}]", value)
    teacher.keyboard.press("Enter")
    teacher.get_by_role("link", name="Organiser").click()
    teacher.get_by_role("link", name="People").click()
    teacher.get_by_role("button", name="Make a link").click()

    page = open_page(teacher.locator(".secret code").inner_text(), locale="es-ES")
    page.get_by_label("Tu nombre").fill("Ana Peña")
    for name, value in NEW_PASSWORD.items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Unirme").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Crear un token nuevo").click()
    token = page.locator(".secret code").inner_text()
    cookies = [each for each in page.context.cookies() if each["name"] != "arena_zone"]
    assert len(cookies) == 2 and all(c["httpOnly"] and c["sameSite"] == "Lax" for c in cookies)

    page.get_by_role("link", name="Leer las reglas").click()
    expect(page.get_by_role("img", name="7 de oros")).to_be_visible()
    page.get_by_role("link", name="Jugar una partida").click()
    page.get_by_label("Rival").select_option("greedy")
    page.get_by_label("Puntos para ganar").fill("1")
    page.get_by_role("button", name="Repartir").click()
    scores = play_to_the_end(page)
    record = arena.api("GET", f"/play/{as_the_api_has_it(page)['id']}/record", token=token)
    assert (scores, record["seats"][1]) == (record["scores"], "greedy")

    page.get_by_role("link", name="Programar").click()
    page.get_by_label("Nombre del nuevo bot").fill("sota")
    code = page.get_by_label("El código")
    edited = code.input_value().replace("10 * escoba", "20 * escoba")
    code.fill(edited)
    page.get_by_role("button", name="Entregar este código").click()
    expect(page.get_by_role("status")).to_contain_text("Ocupa el puesto 1 de 1", timeout=90_000)
    page.get_by_role("link", name="Ver la clasificación").click()
    expect(page.locator(".standings tbody tr", has_text="Ana Peña").locator(".bar")).to_be_visible()
    page.get_by_role("link", name="Programar").click()
    expect(code).to_have_value(edited)
    assert "20 * escoba" in edited
    assert not any(secret in arena.log("web") for secret in (token, arena.token))


def test_from_a_new_tournament_to_the_end_of_a_replay(arena, open_page):
    teacher = open_page(arena.url, arena.token)
    arena.add_bots({"rey": LAST_MOVE, "as": FIRST_MOVE})
    teacher.get_by_role("link", name="Organiser").first.click()
    teacher.get_by_label("Games for each table").fill("8")
    teacher.get_by_label("Target").fill("15")
    for name in ("rey", "as"):
        teacher.check(f"[name=bots][value={name}]")
    arena.sql("UPDATE versions SET runtimes = '{cobol}'")  # so that it waits to be watched
    teacher.get_by_role("button", name="Start tournament").click()
    expect(teacher.locator("#tournament")).to_contain_text("Running")
    expect(teacher.locator("progress")).to_be_visible()
    teacher.evaluate("window.notReloaded = true")
    arena.sql("UPDATE versions SET runtimes = '{}'; UPDATE matches SET runtimes = '{}'")
    expect(teacher.locator("#secret")).to_be_visible()
    assert teacher.evaluate("window.notReloaded")
    expect(teacher.get_by_role("button", name="Cancel tournament")).to_be_hidden()

    teacher.locator(".cross td a").first.click()
    teacher.locator("tbody th a").nth(2).click()
    record = arena.api("GET", re.search(r"/games/[\d-]+", teacher.url)[0])
    expect(teacher.locator("#near-seat .playing-card")).to_have_count(3)
    for _ in range(3):
        teacher.keyboard.press("ArrowRight")
    expect(teacher).to_have_url(re.compile("#r0m2$"))
    teacher.select_option("#view", "0")
    expect(teacher.locator("#far-seats [aria-label='hidden card']")).to_have_count(2)
    for _ in record["rounds"]:
        teacher.click("#next-round")
    expect(teacher.locator("#scores td")).to_have_text([str(score) for score in record["scores"]])
    expect(teacher.locator("#narration")).to_contain_text("wins.")
    teacher.get_by_role("link", name="Same deal").click()
    expect(teacher.locator("h1")).to_have_text(" – ".join(reversed(record["seats"])))


def test_every_page_keeps_markup_as_text(arena, open_page):
    token = arena.api("POST", "/users", {"name": MARKUP})["token"]
    fails = "lambda t: t.legal_moves[0] if t.rules.target == 21 else int(%r)"
    code = f"{PRINTS_MARKUP}from arena.sdk import run\nrun({fails % MARKUP})"
    arena.add_bots({MARKUP: code, "b": FIRST_MOVE, "c": LAST_MOVE}, token=token)
    rejected = arena.verdict(arena.upload(MARKUP, PRINTS_MARKUP, token))
    number = arena.start(MARKUP, "b", "c", name=MARKUP, games=1, players=3, target=5)
    arena.ended(number)
    arena.settled_ladder()

    page = open_page(arena.url, arena.token, locale="es-ES")
    paths = ["/", "/bots", "/tournaments", f"/tournaments/{number}", f"/tournaments/{number}/games"]
    paths += [f"/games/{number}-0-0", f"/submissions/{rejected['id']}", "/organiser"]
    for path in [*paths, "/organiser/people", f"/bots/{MARKUP}"]:
        response = page.goto(arena.url + path)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert MARKUP in page.locator("main").text_content(), path
        assert page.locator("main img").count() == 0, path

    expect(page.locator("#logs pre").first).to_contain_text("Jugadas legales")
    page.locator("#logs a").first.click()
    expect(page.locator("#narration")).to_contain_text("pierde por falta")
    page.get_by_role("link", name="English").click()
    expect(page.locator("#narration")).to_contain_text("forfeits: an error")
    assert "ValueError" not in open_page(f"{arena.url}/bots/{MARKUP}").content()


def test_a_replay_stands_alone_as_one_file(arena, open_page, tmp_path):
    arena.run("match", "greedy", "random", "--teams", "--games", 2, "--records", tmp_path / "games")
    arena.run("replay", tmp_path / "games", "--game", 2, "--html", tmp_path / "game.html")
    scores = arena.json("replay", tmp_path / "games", "--game", 2)["scores"]
    page = open_page((tmp_path / "game.html").as_uri(), offline=True)
    expect(page.locator(".seat")).to_have_count(4)
    while not page.locator("#stamp").is_visible():
        page.keyboard.press("ArrowRight")
    expect(page.locator("#table-cards .playing-card:not(.taken)")).to_have_count(1)
    page.keyboard.press("End")
    expect(page.locator("#scores td")).to_have_text([str(score) for score in scores[:2]])


def test_with_the_database_down_pages_say_so_and_recover(arena, open_page):
    supervisor = psutil.Process(arena.running.supervisor)
    supervisor.suspend()  # or it would restart the database at once
    try:
        database = psutil.Process(arena.running.pids["postgres"])
        for process in [database, *database.children()]:
            process.kill()
        page = open_page(f"{arena.url}/tournaments")
        expect(page.get_by_text("database is not answering")).to_be_visible()
        arena.api("GET", "/health", status=503)
    finally:
        supervisor.resume()
    expect(page.locator("h1")).to_have_text("Tournaments")
    assert all("503" in error for error in open_page.errors)
    open_page.errors.clear()
