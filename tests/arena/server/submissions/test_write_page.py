"""What the page for writing a bot opens, asks for and promises."""

import re
from datetime import UTC, datetime, timedelta

from arena.server.bots import actions as bots
from arena.server.bots.queries import verdicts
from arena.server.core.database import transaction
from arena.server.people import actions as people
from arena.server.people.schemas import Member
from referee.messages import verbatim
from tests.arena.server.tournaments import test_results
from tests.arena.server.tournaments.test_results import send
from tests.stored import ORGANISER, caller

site = test_results.site


def as_ana(site):
    site.be(people.add_user(ORGANISER, Member(name="Ana")).token)
    return caller("Ana")


def hand_in(site, name, code):
    return send(site, "/submit?new=1", "/submit", name=name, source="editor", code=f"# {code}")


def test_only_a_first_bot_needs_no_name(site):
    def name_field():
        return re.search(r'<input[^>]* name="name".*?>', site.get("/submit?new=1").text)[0]

    ana = as_ana(site)
    assert "required" not in name_field()
    send(site, "/submit", "/submit", bot="", name="", source="editor", code="# mine")
    assert [bot.name for bot in bots.own_bots(ana)] == ["Ana"]
    assert "required" in name_field()


def test_it_opens_the_bot_that_was_last_handed_in(site):
    as_ana(site)
    for number, name in enumerate(["as", "rey", "as"]):
        hand_in(site, name, number)
        assert f"next version of {name}" in site.says("/submit")


def test_a_bot_that_never_passed_is_removed_until_it_is_handed_in_again(site):
    def rejected(code):
        hand_in(site, "d", code)
        with transaction() as connection:
            verdicts.reject_pending(connection, bots.find_bot(connection, "d").id, verbatim("No."))
        assert bots.show_bot("d").state == "rejected"

    as_ana(site)
    rejected("first")
    assert "Remove this bot" in site.says("/submit?bot=d")
    send(site, "/submit?bot=d", "/bots/d/retire")
    assert "/submit?bot=d" not in site.get("/submit").text
    rejected("second")


def test_after_closing_it_says_so_once_and_promises_no_version(site):
    as_ana(site)
    hand_in(site, "sota", "in time")
    assert "becomes the next version" in site.says("/submit")
    closed = {"closes_at": (datetime.now(UTC) - timedelta(days=1)).isoformat()}
    organiser = {"Authorization": "Bearer the organiser's token"}
    site.patch("/api/v1/config", json=closed, headers=organiser).raise_for_status()
    refused = send(site, "/submit", "/submit", bot="sota", source="editor", code="# late")
    for page in (site.get("/submit").text, refused.text):
        assert page.count("Submissions closed") == 1 and "next version of" not in page
