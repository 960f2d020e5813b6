"""Earlier work and a gradebook are sent from a page, and nothing of them is stored."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.arena.server.classroom import PEOPLE
from tests.arena.server.similarity.copies import with_copies
from tests.arena.server.similarity.test_pairs import zipped

pytestmark = pytest.mark.slow


def sent(page, name, content, button):
    page.set_input_files("[name=file]", {"name": name, "mimeType": "text/plain", "buffer": content})
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def test_earlier_work_is_shown_beside_its_copies(classroom, open_page):
    page = open_page(classroom.url + with_copies("similar")(classroom), classroom.token)
    sent(page, "2029.zip", zipped("old/bot.py", "older/notes.txt"), "Compare with these too")
    page.get_by_role("link", name="old").first.click()
    marked = page.locator(":target").get_by_role("group", name="old").locator("mark")
    expect(marked.first).to_have_text("def risk(turn, move):")
    expect(page.locator(":target")).to_contain_text("# <b>&amp;")


def test_a_gradebook_comes_back_filled_or_is_refused_by_name(classroom, open_page):
    page = open_page(classroom.url + with_copies("gradebook")(classroom), classroom.token)
    classroom.api("PATCH", f"/users/{PEOPLE[13]}", {"id": "013"})
    given = "id;Nombre;P1\r\n013;Íñigo;\r\n9;Zoe;1,5\r\n".encode("cp1252")
    sent(page, "wrong.csv", given, "Fill it in")
    expect(page.get_by_role("alert")).to_contain_text("no column Copias")
    page.fill("[name=column]", "P1")
    sent(page, "notas.csv", given, "Fill it in")
    expect(page.locator("main")).to_contain_text("not among these marks: Zoe (9)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the filled gradebook").click()
    assert download.value.suggested_filename == "notas-filled.csv"
    assert download.value.path().read_bytes() == given.replace(b"o;\r", b"o;0,00\r")
