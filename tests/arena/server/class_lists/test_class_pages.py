"""The organiser's class list, extensions and erasure: in a browser, and by the command."""

import os
import pty
import subprocess

import pytest
from playwright.sync_api import expect

from tests.arena.server.conftest import PHONE
from tests.command import ARENA
from tests.uploads import FIRST_MOVE


@pytest.fixture(scope="module")
def arena(arena):
    settings = {"timezone": "UTC", "placement_games": 0, "coach": False, "target": 2}
    arena.api("PATCH", "/config", settings)
    return arena


@pytest.fixture
def people_page(arena, open_page):
    return open_page(f"{arena.url}/organiser/people", arena.token)


def enrolled(arena):
    return {user["name"]: user for user in arena.api("GET", "/users")["items"]}


def press(page, label):
    with page.expect_navigation():
        page.get_by_role("button", name=label, exact=True).first.click()


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_a_list_is_shown_corrected_and_only_then_imported(arena, people_page):
    page = people_page
    arena.api("POST", "/users", {"name": "Luis Gil", "group": "C"})
    arena.api("POST", "/users", {"name": "Eva Sanz", "group": "D"})
    saved = (
        "Nombre;Cognoms;Grupo;Rol\nLuis;Gil;D;\nPau;Roig;D, Tarde;\nAna;Mas;D;Profesora\nBo;Pi;D;"
    )
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": saved.encode()}
    page.locator("[name=file]").set_input_files(file)
    press(page, "Read the list")
    page.get_by_label("Cognoms").select_option("surname")
    press(page, "Import")  # which shows what the new column changes
    expect(page.locator("main")).to_contain_text("Luis Gil (C) is enrolled already")
    expect(page.locator("main")).to_contain_text("Their role is Profesora")
    expect(page.locator("details", has_text="not in this list")).to_contain_text("Eva Sanz")
    photograph(page, "class-list")
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    photograph(page, "class-list-phone")
    press(page, "Import")  # with the question open
    assert "Pau Roig" not in enrolled(arena)

    page.get_by_label("Luis Gil").select_option(label="Somebody else")
    page.get_by_label("Ana Mas").select_option(label="Import this row")
    page.locator("li", has_text="Bo Pi").get_by_label("Leave out").check()
    press(page, "Check again")
    press(page, "Import")
    expect(page.locator(".sign-in-card b")).to_have_text(["Luis Gil (2)", "Pau Roig", "Ana Mas"])
    now = enrolled(arena)
    assert (now["Luis Gil"]["groups"], now["Pau Roig"]["groups"]) == (["C"], ["D", "Tarde"])


def test_a_groups_extension_is_in_its_field_and_removing_it_says_what_follows(arena, people_page):
    page, asked = people_page, []
    arena.api("POST", "/users", {"name": "Tardón", "group": "Late"})
    arena.api("PATCH", "/config", {"closes_at": "2020-01-01 18:00"})
    arena.api("POST", "/extensions", {"group": "Late", "until": "2099-06-01 18:00"})
    wanted = {"name": "Term", "gauntlet": ["greedy"], "at": "closing", "games": 2}
    final = arena.api("POST", "/tournaments", wanted)["id"]
    page.reload()
    photograph(page, "people")
    expect(page.get_by_label("Late, until")).to_have_value("2099-06-01T18:00")
    press(page, "Set the extension")
    page.get_by_label("Late, until").fill("")
    press(page, "Set the extension")
    expect(page.locator("#why-refused")).to_contain_text("Choose the day")
    assert enrolled(arena)["Tardón"]["deadline"].startswith("2099")
    assert arena.api("GET", f"/tournaments/{final}")["starts_at"].startswith("2099")

    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    press(page, "Remove it")
    assert f"Tournament {final}, Term, was waiting for it, and so starts at once" in asked[0]
    assert enrolled(arena)["Tardón"]["deadline"].startswith("2020")
    arena.ended(final)
    arena.api("PATCH", "/config", {"closes_at": None})


def test_code_is_saved_by_id_and_an_erased_persons_titles_can_be_renamed(
    arena, people_page, tmp_path
):
    page = people_page
    token = arena.api("POST", "/users", {"name": "Abril", "id": "A/7"})["token"]
    arena.add_bots({"sota": FIRST_MOVE}, token=token)
    final = arena.ended(arena.start(name="Copa de abril", gauntlet=["greedy"], games=2))["id"]
    (saved,) = arena.json("download", "--tournament", final, tmp_path)
    assert (saved["id"], saved["path"]) == ("A/7", str(tmp_path / "A%2F7_sota@1"))

    page.goto(f"{arena.url}/organiser/people/Abril")
    photograph(page, "person")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Erase")
    photograph(page, "erased")
    field = page.get_by_label(f"Tournament {final}")
    expect(field).to_have_value("Copa de abril")
    field.fill("..")
    press(page, "Rename")
    expect(page.locator("#why-refused")).to_contain_text("only dots")
    field.fill("Copa")
    press(page, "Rename")
    assert arena.api("GET", f"/tournaments/{final}")["name"] == "Copa"
    assert arena.json("tournament", "rename", final, "Liga") == {"id": final, "name": "Liga"}


def test_the_command_asks_in_a_terminal_and_else_names_the_way_out(arena, tmp_path):
    arena.api("POST", "/users", {"name": "Ada Paz", "id": "1"})
    (file := tmp_path / "class.csv").write_text("Wer,id\nUnai Sol,1\nVera Luz,2")
    command = "user", "import", file, "--column", "name=Wer"
    dry = arena.json(*command, "--dry-run")
    assert [row["outcome"] for row in dry["rows"]] == ["asked", "added"]
    refused = arena.run(*command, "--json", check=False, stdin=subprocess.DEVNULL)
    assert refused.returncode and "--new 2" in refused.stderr and "Vera Luz" not in enrolled(arena)

    ours, theirs = pty.openpty()
    os.write(ours, b"new\ny\n")
    options = {"stdin": theirs, "stdout": theirs, "env": arena.environment(), "timeout": 60}
    subprocess.run([*ARENA, *map(str, command)], check=True, **options)
    os.close(ours), os.close(theirs)
    assert [enrolled(arena)[name]["id"] for name in ("Ada Paz", "Unai Sol")] == ["1", None]
    again = arena.json(*command, "--new", "all")
    assert again["unchanged"] == 2 and "Ada Paz" in [each["name"] for each in again["missing"]]
