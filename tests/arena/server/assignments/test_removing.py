"""What pruning and erasure take from an assignment, and what they leave."""

from arena.server.admin.actions import prune
from arena.server.admin.erasure import erase_user
from arena.server.admin.schemas import Pruning
from arena.server.assignments import allowances
from arena.server.assignments.schemas import NewOverride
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
    settle,
)
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant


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
