"""An adaptive tournament of real bots, from the command and from the form."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def arena(arena):
    arena.api("PATCH", "/config", {"target": 1})
    for name in "abc":
        arena.run("submit", "greedy", "--name", name)
    return arena


def test_the_command_plays_a_budget_and_a_play_off_whose_records_verify(arena, tmp_path):
    options = "--format", "adaptive", "--budget", 25, "--playoff", 2, "--games", 2
    shown = arena.json("tournament", "run", *options)
    assert shown["games"] - sum(shown["stages"][0]["ties"][0]["wins"]) == 24
    with arena.http(arena.token) as http:
        records = http.get(f"/api/v1/tournaments/{shown['id']}/records").content
    (file := tmp_path / "games.jsonl").write_bytes(records)
    arena.run("verify", file, "--commitment", shown["commitment"])
    refused = arena.run("marks", "--tournament", shown["id"], check=False)
    assert refused.returncode and "gives no marks" in refused.stderr


def test_the_form_starts_one_against_the_clock(arena, open_page):
    page = open_page(f"{arena.url}/organiser", arena.token, locale="es")
    page.select_option("[name=format]", "adaptive")
    page.fill("[name=minutes]", "0,05")
    page.get_by_role("button", name="Empezar torneo").click()
    expect(page.get_by_text("compara su Elo")).to_be_visible()
    shown = arena.ended(number := int(page.url.rsplit("/", 1)[1]))
    assert (shown["state"], shown["minutes"]) == ("finished", 0.05)
    page.reload()
    page.goto(f"{arena.url}/tournaments/{number}/projector?scene=1")
    expect(page.locator("b[title=Elo]")).to_have_count(3)
    page.wait_for_timeout(1500)
