"""Which upload is an entry, and to which assignment."""

from datetime import UTC, datetime

import pytest

from arena.server.admin.settings import change_config
from arena.server.assignments import actions, entering
from arena.server.bots import actions as bots
from arena.server.submissions import actions as submissions
from tests.assignments import (
    assign,
    change,
    grade,
    hand_in,
    hours,
    marks,
    open_gradings,
    place,
    refusal,
    settle,
)
from tests.harness import sql
from tests.stored import ORGANISER, play_out, upload
from tests.uploads import FIRST_MOVE


def test_the_last_upload_that_passes_counts_and_is_graded_only_after_the_deadline(ana, bo):
    assign()
    hand_in(ana, "sota", files="1"), hand_in(ana, "sota", files="2")
    hand_in(ana, "sota", files="3", passes=False), hand_in(bo, "rey", passes=False)
    assert grade() == [] and marks()["Ana"].mark is None
    change(closes="now")
    assert grade() == ["sota@2"]
    assert {name: (m.state, m.mark) for name, m in marks().items()} == {
        "Ana": ("graded", 10),
        "Bo": ("rejected", 0),
    }


def test_an_earlier_version_can_be_chosen_and_the_other_assignment_keeps_its_own(ana):
    assign("P1"), assign("P2")
    hand_in(ana, "sota", files="1"), hand_in(ana, "sota", files="2")
    hand_in(ana, "sota", "P2", files="3")
    assert entering.activate(ana, "sota@1").assignment == "P1"
    assert [marks(each)["Ana"].version for each in ("P1", "P2")] == [1, 3]
    assert entering.activate(ana, "sota@2", "P2").assignment == "P2"
    assert refusal(entering.activate, ana, "sota@2") == "which_assignment"
    assign("P3", players=3)
    assert refusal(entering.activate, ana, "sota@1", "P3") == "not_tried_for_assignment"


def test_an_upload_goes_to_the_only_open_assignment_and_several_are_asked_about(ana, bo):
    def target(to=None, person=ana):
        found = entering.target_of(person, person, to, datetime.now(UTC))
        return found and found.name

    place("Ana", group="A")
    assign("Over", closes=hours(-1)), assign("Next", opens=hours(0.5))
    assert target() is None
    assign("Lab", group="a")
    assert (target(), target(person=bo), target(person=ORGANISER)) == ("Lab", None, None)
    assign("P1")
    assert (target("p1"), target("none")) == ("P1", None)
    assert [refusal(target, to) for to in (None, "Over", "Next", "P9")] == [
        *("which_assignment", "assignment_closed", "assignment_not_open", "no_such_assignment")
    ]
    assert refusal(target, "Lab", bo) == "assignment_not_for_them"
    assert refusal(actions.show, bo, "Lab") == "no_such_assignment"


def test_a_trial_has_the_assignments_rules_but_not_its_deals_or_the_arenas_deadline(
    store, ana, tmp_path
):
    change_config(ORGANISER, {"closes_at": hours(-1)})
    assign(target=7, move_time=0.5, allow_coach=True)
    (file := tmp_path / "bot.py").write_text(FIRST_MOVE)
    target = submissions.begin_upload(ana).target
    done = submissions.submit(ana, datetime.now(UTC), file, "bot.py", "sota", True, target)
    query = """SELECT t.rules->'target', move_time, t.coach_in_bots, t.secret = a.secret
               FROM tournaments t, assignments a"""
    assert (done.assignment, sql(store, query)) == ("P1", [(7, 0.5, True, False)])
    play_out(done.trial)
    change(closes="now"), settle()
    assert sql(store, f"{query} WHERE kind = 'grading'") == [(7, 0.5, True, True)]


def test_a_later_upload_does_not_cost_an_entry_its_trial(ana):
    assign("P1"), assign("P2")
    first = hand_in(ana, "sota", files="1", passes=None)
    hand_in(ana, "sota", "P2", files="2")
    play_out(first.trial)
    assert marks()["Ana"].version == 1


def test_an_entry_after_the_arenas_closing_leaves_the_active_version_as_it_is(ana):
    assign(closes=hours(5)), change_config(ORGANISER, {"closes_at": hours(2)})
    hand_in(ana, "sota", files="1")
    in_time = upload("sota", ana, "2")
    assert bots.show_bot("sota").version == 1
    late = hand_in(ana, "sota", files="3", at=3, passes=None)
    play_out(late.trial)
    assert (bots.show_bot("sota").version, marks()["Ana"].version) == (1, 3)
    play_out(in_time.trial)
    assert bots.show_bot("sota").version == 2


def test_retiring_a_bot_does_not_withdraw_an_entry_that_is_on_trial(ana):
    assign()
    entry = hand_in(ana, "sota", passes=None)
    bots.retire(ana, "sota"), play_out(entry.trial)
    assert (marks()["Ana"].state, bots.show_bot("sota").state) == ("entered", "retired")


@pytest.mark.parametrize(
    ("wanted", "code"),
    [
        ({"scale": "50=5,40=6"}, "scale_falls"),
        ({"closes": "next Friday"}, "not_a_time"),
        ({"closes": "03/04/2090 10:00 UTC"}, "date_ambiguous"),
        ({"opens": "2099-01-01 10:00 UTC"}, "opens_after_closing"),
        ({"late_until": "2001-01-01 10:00 UTC"}, "late_before_closing"),
        ({"penalty": 1}, "penalty_without_late"),
        ({"pass_mark": 50}, "mark_above_scale"),
        ({"against": ["gredy"]}, "no_such_bot"),
        ({"group": "Z"}, "no_such_group"),
        ({"teams": True, "players": 3}, "rules_teams_need_four"),
    ],
)
def test_what_cannot_be_understood_is_refused_and_changes_nothing(store, wanted, code):
    before = assign()
    assert refusal(change, games=100, **wanted) == refusal(assign, "P2", **wanted) == code
    assert actions.list_assignments(ORGANISER) == [before]


def test_entries_are_not_put_under_harder_terms_or_removed_unawares(ana):
    assign(allow_coach=True), change(target=11), hand_in(ana, "sota")
    for harder in ({"target": 21}, {"move_time": 0.01}, {"allow_coach": False}):
        assert refusal(change, **harder) == "assignment_has_entries"
    assert change(move_time=1).rules.target == 11
    change(closes="now"), settle()
    assert refusal(actions.remove, ORGANISER, "P1") == "removal_loses_entries"
    actions.remove(ORGANISER, "P1", with_entries=True)
    assert (open_gradings(), actions.list_assignments(ORGANISER)) == ({}, [])
