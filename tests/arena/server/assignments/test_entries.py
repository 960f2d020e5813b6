"""Which entry counts, when it is graded, and what becomes of its mark."""

from datetime import UTC, datetime

import pytest

from arena.server.admin.actions import prune
from arena.server.admin.erasure import erase_user
from arena.server.admin.queries import erasure
from arena.server.admin.schemas import Pruning
from arena.server.admin.settings import change_config
from arena.server.assignments import actions, allowances, entering
from arena.server.assignments.schemas import NewOverride
from arena.server.bots import actions as bots
from arena.server.core.database import transaction
from arena.server.gradebooks.actions import fill_gradebook
from arena.server.people import actions as people
from arena.server.people.auth import read_by
from arena.server.people.schemas import PersonChange
from arena.server.submissions import actions as submissions
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments.queries import leases, uploads
from arena.words.errors import ArenaError
from tests.assignments import (
    assign,
    change,
    extend,
    grade,
    hand_in,
    hours,
    marks,
    open_gradings,
    settle,
)
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, fail, participant, play_out, take, upload
from tests.uploads import FIRST_MOVE


@pytest.fixture
def ana(store, monkeypatch):
    monkeypatch.setattr(erasure, "rewrite", lambda _: True)  # slow, and after the transaction
    return participant("Ana")


@pytest.fixture
def bo(ana):
    return participant("Bo")


def refusal(work, *args, **options):
    with pytest.raises(ArenaError) as raised:
        work(*args, **options)
    return raised.value.message.code


def place(name, **fields):
    people.change_user(ORGANISER, name, PersonChange(**fields))


def release(name="P1"):
    return actions.release(ORGANISER, name)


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


def test_pruning_keeps_the_games_of_marks_and_frees_those_that_were_graded_again(store, ana):
    assign(), hand_in(ana, "sota"), change(closes="now"), grade(), change(games=6), grade()
    prune(ORGANISER, Pruning(older_than=0))
    assert sql(store, "SELECT count(*) FROM games") == [(6,)]


def test_erasure_takes_all_of_a_person_and_leaves_their_teammate_the_mark(store, ana, bo):
    cy = participant("Cy")
    place("Ana", team="Oros"), place("Bo", team="Oros")
    assign(), hand_in(bo, "rey", files="1"), hand_in(ana, "rey", files="2"), hand_in(cy, "as")
    for name in ("Ana", "Cy"):
        extend(hours(-1), name=name)
        allowances.override(ORGANISER, "P1", NewOverride(name=name, mark=1, why="Was ill"))
    change(closes="now"), grade()
    erase_user(ORGANISER, "Ana"), erase_user(ORGANISER, "Cy"), settle()
    assert [(m.name, m.version, m.mark) for m in marks().values()] == [("Bo", 2, 10)]
    people_in = ("entries", "assignment_authors", "assignment_extensions", "overrides")
    left = sql(store, " UNION ".join(f"SELECT user_id FROM {each}" for each in people_in))
    assert left == [(bo.id,)]
    assert sql(store, "SELECT FROM tournaments WHERE name LIKE 'as@%%'") == []


def test_erasing_a_former_teammate_costs_no_entry_that_is_still_to_be_graded(ana, bo):
    place("Ana", team="Oros"), place("Bo", team="Oros")
    assign(closes=hours(-1), late_until=hours(1)), settle()
    place("Bo", team=""), hand_in(ana, "sota"), erase_user(ORGANISER, "Ana")
    assert len(grade()) == 1 and [(m.name, m.mark) for m in marks().values()] == [("Bo", 10)]


def test_a_baselines_owner_is_not_erased_while_entries_may_need_it(ana):
    active_bot("sota", ana), assign(against=["sota"])
    assert refusal(erase_user, ORGANISER, "Ana") == "erasure_of_a_baseline"
