"""An entry's grading, and its mark up to the release."""

from datetime import UTC, datetime

import pytest

from arena.server.assignments import allowances, entering
from arena.server.assignments.schemas import NewOverride
from arena.server.core.database import transaction
from arena.server.people.auth import read_by
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments.queries import leases, uploads
from tests.assignments import (
    assign,
    change,
    extend,
    grade,
    hand_in,
    hours,
    marks,
    open_gradings,
    place,
    refusal,
    release,
    settle,
)
from tests.harness import sql
from tests.stored import ORGANISER, fail, participant, take


def test_gradings_leave_the_spare_lane_free(ana):
    assign(), hand_in(ana, "sota"), change(closes="now"), settle()
    grading = open_gradings()["sota@1"]
    assert take(grading, lane="urgent") is None and take(grading)


def test_a_later_team_does_not_join_a_graded_one_that_had_its_name(ana, bo):
    place("Ana", team="1"), place("Bo", team="2")
    assign(), extend(hours(2), name="Bo")
    hand_in(ana, "sota"), change(closes="now"), grade()
    place("Ana", team="2"), place("Bo", team="1")
    hand_in(bo, "rey")
    assert (marks()["Ana"].bot, marks()["Ana"].mark) == ("sota", 10)
    extend("now", name="Bo")
    assert grade(losers=["rey@1"]) == ["rey@1"]
    assert [(each.bot, each.mark) for each in marks().values()] == [("sota", 10), ("rey", 0)]


def test_new_teams_for_the_next_assignment_change_no_mark(ana, bo):
    participant("Cy")
    place("Ana", team="Oros"), place("Bo", team="Oros")
    assign(), hand_in(ana, "sota"), change(closes="now"), grade()
    place("Bo", team=""), place("Cy", team="Oros")
    settle()
    assert [m.mark for m in marks().values()] == [10, 10, 0]
    release(), participant("Next year's")
    assert list(marks()) == ["Ana", "Bo", "Cy"]


def test_a_release_waits_for_an_upload_that_a_web_server_still_holds(ana):
    assign(closes=hours(-1))
    with transaction() as connection:
        arrived = datetime.fromisoformat(hours(-1.01))
        uploads.report_arrivals(connection, "web", datetime.now(UTC), [arrived])
    assert refusal(release) == "release_must_wait"


def test_after_the_release_nothing_more_is_played_on_its_deals(ana):
    assign(), hand_in(ana, "sota"), change(closes="now"), grade(), release()
    assert {
        refusal(hand_in, ana, "sota", caller=ORGANISER),
        refusal(entering.activate, ana, "sota@1", "P1"),
        refusal(extend, hours(1), name="Ana"),
        refusal(change, closes=hours(1)),
        refusal(change, games=8),
    } == {"assignment_released"}
    change(scale="100=100")
    assert marks(caller=ana)["Ana"].mark == 100


@pytest.mark.parametrize("setback", ["failed", "cancelled"])
def test_a_grading_that_does_not_finish_costs_no_entry(store, ana, setback):
    assign(), hand_in(ana, "sota"), change(closes="now"), settle()
    [grading] = open_gradings().values()
    with read_by(ORGANISER):
        fail(grading) if setback == "failed" else tournaments.cancel(ORGANISER, grading)
    settle()
    assert marks()["Ana"].mark is None and refusal(release) == "release_must_wait"
    sql(store, "UPDATE tournaments SET retry_at = now() WHERE retry_at IS NOT NULL")
    take(0), grade()
    assert marks()["Ana"].mark == 10


def test_more_games_have_everyone_graded_again_and_narrow_a_doubtful_mark(ana, bo):
    assign(games=2), hand_in(ana, "sota"), hand_in(bo, "rey"), change(closes="now")
    grade(losers=["rey@1"])
    assert [(m.mark, m.spans_pass_mark) for m in marks().values()] == [(10, True), (0, True)]
    change(games=40)
    assert [m.mark for m in marks().values()] == [None, None]
    assert grade() == ["sota@1", "rey@1"]
    assert [(m.games, m.spans_pass_mark) for m in marks().values()] == [(40, False)] * 2


def test_an_override_is_one_persons_needs_a_reason_and_can_be_removed(ana, bo):
    def override(mark, why="Oral exam"):
        allowances.override(ORGANISER, "P1", NewOverride(name="bo", mark=mark, why=why))

    place("Ana", team="Oros"), place("Bo", team="Oros")
    assign(), hand_in(ana, "sota"), change(closes="now"), grade(), override("7,5")
    assert [(m.mark, m.override, m.why) for m in marks().values()] == [
        (10, None, None),
        (7.5, 7.5, "Oral exam"),
    ]
    assert refusal(override, 5, " ") == "override_needs_why"
    assert refusal(override, 75) == "mark_above_scale"
    override(None)
    assert marks()["Bo"].mark == 10


def test_entries_take_turns_at_a_slice_on_one_machine_and_a_teams_on_any(ana, bo):
    cy = participant("Cy")
    assign(), assign("P2")
    for person, bot in ((ana, "sota"), (bo, "rey"), (cy, "as")):
        hand_in(person, bot)
    hand_in(cy, "dos", "P2"), change(closes="now"), change("P2", closes="now")
    settle()
    with transaction() as connection:
        pair = [ana.id, bo.id]
        connection.execute(
            "UPDATE entrants SET authors = %s WHERE authors[1] = ANY(%s)", [pair, pair]
        )
    held = {name: take(id) for name, id in open_gradings().items()}

    def slice_of(name, machine):
        with transaction() as connection:
            return leases.next_slice(connection, held[name], machine, [0, 1])

    assert slice_of("sota@1", "north") == 0
    assert [slice_of("as@1", machine) for machine in ("north", "south")] == [1, 0]
    assert slice_of("rey@1", "west") == 1
    assert slice_of("dos@1", "north") == 0  # other deals


def test_a_gain_in_second_legs_is_judged_against_the_whole_class(store, ana):
    assign(), hand_in(ana, "sota"), change(closes="now"), grade()
    gain = "UPDATE gradings SET result = jsonb_set(result, '{second_legs}', '[100, 14, 25]')"
    sql(store, gain)  # 2.8 standard errors
    assert marks()["Ana"].second_leg_stands_out
    for number in range(5):
        hand_in(participant(f"P{number}"), f"bot{number}", caller=ORGANISER)
    grade(), release()
    for own in (marks()["Ana"], marks(caller=ana)["Ana"]):
        assert (own.second_leg_gain, own.second_leg_stands_out) == (0.14, False)


def test_only_staff_are_told_whose_files_are_the_same(ana, bo):
    assign(), hand_in(ana, "sota", files="same"), hand_in(bo, "rey", files="same")
    change(closes="now"), grade(), release()
    assert (marks()["Ana"].same_files, marks()["Ana"].owners) == (["rey"], {"rey": "Bo"})
    assert [m.same_as for m in marks(caller=ana).values()] == [[]]
