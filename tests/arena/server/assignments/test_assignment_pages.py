"""An assignment on the site alone, from its form to a student's mark."""

import re

import pytest
from playwright.sync_api import expect

from tests.uploads import FIRST_MOVE, LAST_MOVE


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


@pytest.mark.slow
def test_an_assignment_is_set_entered_marked_and_released_on_the_site(arena, open_page):
    arena.api("PATCH", "/config", {"timezone": "Europe/Madrid", "target": 1})
    ana = arena.api("POST", "/users", {"name": "Ana", "group": "A"})["token"]
    arena.api("POST", "/users", {"name": "Bo"})
    teacher = open_page(f"{arena.url}/assignments", arena.token)
    teacher.on("dialog", lambda dialog: dialog.accept())
    for name, value in (("name", "Práctica #1"), ("closes", "2099-06-01T18:00"), ("games", "2")):
        teacher.fill(f"[name={name}]", value)
    teacher.fill("[name=scale]", "50=4,5,75=10")
    teacher.check("[name=against][value=greedy]")
    press(teacher, "Add the assignment")
    expect(teacher.get_by_role("alert")).to_contain_text("The scale cannot be read at '5'")
    teacher.fill("[name=scale]", "50=4,5; 75=10")
    press(teacher, "Add the assignment")
    expect(teacher.locator("h1")).to_have_text("Práctica #1")
    address = teacher.url
    arena.run("assignment", "add", "P2", "--closes", "2099-07-01", "--against", "random")

    student = open_page(arena.url, ana)
    card = student.locator(".card").first
    expect(card).to_contain_text("Nothing has been handed in that counts")
    for version, code in enumerate((FIRST_MOVE, LAST_MOVE), 1):
        card.get_by_role("link", name="Hand in").click()
        if version == 1:
            student.fill("[name=name]", "sota")
        student.fill("#code", code)
        press(student, "Hand in this code")
        expect(student.locator("#verdict")).to_contain_text(
            f"sota@{version} is your entry in Práctica #1", timeout=60_000
        )
        student.goto(arena.url)
    card.get_by_role("link", name="Práctica #1").click()
    student.select_option("[name=version]", "sota@1")
    press(student, "Make it count")
    expect(card).to_contain_text("What counts sota@1", use_inner_text=True)

    teacher.select_option("[name=whom]", "group:A")
    teacher.fill("[name=until]", "2099-06-03T18:00")
    press(teacher, "Set the extension")
    expect(teacher.locator("#entries")).to_contain_text("Extension until")
    teacher.select_option("[name=whom]", "group:A")
    press(teacher, "Remove it")
    teacher.get_by_role("link", name="Settings").click()
    teacher.fill("[name=closes]", "2020-06-01T18:00")
    press(teacher, "Save")
    arena.run("assignment", "show", "Práctica #1", "--wait")
    teacher.goto(address)
    press(teacher, "Grade everyone again with 8 games")
    arena.run("assignment", "show", "Práctica #1", "--wait")
    teacher.goto(address)
    teacher.select_option("[name=person]", "Ana")
    teacher.fill("[name=mark]", "7,25")
    teacher.fill("[name=why]", "<b>Oral</b> exam")
    press(teacher, "Set the mark")
    expect(teacher.get_by_role("status")).to_have_text("The mark of Ana is 7.25.")
    student.reload()
    assert "7.25" not in re.sub(r'datetime="[^"]*"', "", student.content())

    press(teacher, "Release the marks")
    expect(teacher.get_by_role("status")).to_contain_text("is released")
    student.goto(arena.url)
    card = student.locator(".card").last
    expect(card.locator(".mark")).to_contain_text("7.25")
    expect(card).to_contain_text("in 8 games")
    expect(card).to_contain_text("<b>Oral</b> exam")
    card.get_by_role("link", name="Your games").click()
    expect(student.locator("h1")).to_contain_text("Grading of sota@1")
