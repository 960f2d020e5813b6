"""Late entries and extensions."""

from arena.server.admin.settings import change_config
from arena.server.assignments import actions, entering
from arena.server.gradebooks.actions import fill_gradebook
from arena.server.people import actions as people
from tests.assignments import (
    assign,
    change,
    extend,
    grade,
    hand_in,
    hours,
    marks,
    place,
    refusal,
    release,
)
from tests.stored import ORGANISER, participant


def test_a_gradebook_gets_no_zero_for_somebody_who_still_has_time(ana, bo):
    place("Ana", id="1"), place("Bo", id="2")
    assign(closes="now"), extend(hours(1), name="Bo")
    done = fill_gradebook(ORGANISER, "P1", b"ID number,P1\n1,\n2,\n", "P1")
    assert (done.file, done.waiting) == (b"ID number,P1\n1,0.00\n2,\n", ["Bo"])


def test_whoever_leaves_a_group_keeps_its_extensions(ana, bo):
    place("Ana", group="A"), place("Bo", group="A")
    assign(), change_config(ORGANISER, {"closes_at": hours(1)})
    until = extend(hours(2), group="A").until
    extend(until.isoformat(), assignment=None, group="A")
    place("Ana", group="B")
    assert actions.show(ana, "P1").entries[0].deadline == until
    assert people.show_self(ana).deadline == until


def test_a_late_entry_pays_for_each_day_begun_and_nobody_else_is_graded_again(ana, bo):
    assign(closes=hours(-30), late_until=hours(1), penalty="1,5")
    hand_in(ana, "sota", at=-31)
    assert grade() == ["sota@1"]
    hand_in(bo, "rey")
    assert grade() == ["rey@1"]
    assert [(m.days_late, m.penalty, m.mark) for m in marks().values()] == [(0, 0, 10), (2, 3, 7)]
    assert refusal(hand_in, bo, "rey", at=2) == "assignment_closed"
    extend(hours(-2), name="Bo")
    assert (grade(), marks()["Bo"].mark) == ([], 8.5)


def test_going_back_to_what_was_in_time_is_free_and_any_other_late_choice_is_not(ana):
    assign(closes=hours(-30), late_until=hours(1), penalty=20)
    for files, at in (("1", -32), ("2", -31), ("3", -20), ("3", -1)):
        hand_in(ana, "sota", files=files, at=at)
    assert (grade(), marks()["Ana"].days_late, marks()["Ana"].mark) == (["sota@3"], 1, 0)
    for version, days in ((2, 0), (1, 2), (2, 0)):
        entering.activate(ana, f"sota@{version}")
        assert (marks()["Ana"].version, marks()["Ana"].days_late) == (version, days)


def test_what_staff_hand_in_is_never_late(ana):
    assign(closes=hours(-30))
    hand_in(ana, "sota", caller=ORGANISER)
    assert (grade(), marks()["Ana"].days_late, marks()["Ana"].mark) == (["sota@1"], 0, 10)


def test_an_extension_covers_the_team_delays_nobody_and_holds_back_the_release(ana, bo):
    cy = participant("Cy")
    place("Ana", team="Oros"), place("Bo", team="Oros")
    assign(), assign("P2")
    hand_in(ana, "sota"), hand_in(cy, "as")
    extend(hours(2), name="Bo"), change(closes="now")
    assert grade() == ["as@1"]
    assert [m.mark for m in marks().values()] == [None, None, 10]
    assert refusal(release) == "release_too_early"
    assert refusal(hand_in, ana, "sota", "P2", at=1.5) == "assignment_closed"
    hand_in(bo, "rey")
    extend(hours(0), name="Ana")
    assert refusal(release) == "release_must_wait"
    assert grade() == ["rey@1"] and release().state == "released"
    assert [(m.bot, m.team) for m in marks().values()][:2] == [("rey", "Oros")] * 2
