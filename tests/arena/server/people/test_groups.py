"""A person in several groups counts in each."""

import io

import pytest
from openpyxl import load_workbook

from arena.server.admin.settings import change_config
from arena.server.grading.extensions import extend
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import NewExtension
from arena.server.grading.spreadsheet import marks_xlsx
from arena.server.people import actions as people
from arena.server.people.schemas import Member, Person, PersonChange
from arena.server.tournaments import actions as tournaments
from arena.words.errors import UsageError
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, play_out, start

pytestmark = pytest.mark.usefixtures("store")


def change(name, **fields):
    return people.change_user(ORGANISER, name, PersonChange(**fields))


def test_a_person_has_the_latest_extension_of_any_of_their_groups():
    for name, groups in {"Ana": ["A", "Resit"], "Bo": ["a"], "Cy": ["B"]}.items():
        people.add_user(ORGANISER, Person(name=name, groups=groups))
    change_config(ORGANISER, {"timezone": "UTC", "closes_at": "2090-01-01"})
    extend(ORGANISER, NewExtension(group="A", until="2091-01-01"))
    extend(ORGANISER, NewExtension(group="resit", until="2092-01-01"))
    years = [people.show_user(ORGANISER, name).deadline.year for name in ("Ana", "Bo", "Cy")]
    assert years == [2092, 2091, 2090]


@pytest.mark.parametrize(("group", "names"), [("A", {"Ana", "Bo"}), ("Resit", {"Ana", "Cy"})])
def test_a_person_plays_and_is_marked_in_each_of_their_groups(group, names):
    for name, groups in {"Ana": ["A", "Resit"], "Bo": ["A"], "Cy": ["B", "Resit"]}.items():
        owner = participant(name)
        change(name, groups=groups)
        if name != "Cy":
            active_bot(f"bot-{name}", owner)
    play_out(final := start(gauntlet=["greedy"], group=group))
    assert {row.owner for row in tournaments.show(final).rankings} >= names - {"Cy"}
    marks = {mark.name: mark for mark in show_marks(ORGANISER, final).marks}
    assert set(marks) == names
    assert (marks["Ana"].group, marks["Ana"].groups) == ("A", ["A", "Resit"])


def test_a_change_touches_only_what_it_names():
    ana = Person(name="Ana", groups=["A", "B", "a"], email="ana@example.org", team="Oros")
    people.add_user(ORGANISER, ana), participant("Bo")
    assert change("Ana", id="7") == Member(**dict(ana.changed(id="7", groups=["A", "B"])))
    assert change("Bo", team="OROS").team == "Oros"
    assert change("Ana", group="C").groups == ["C"]
    assert change("Ana", group="", email="", team="") == Member(name="Ana", id="7")
    with pytest.raises(UsageError, match="not an e-mail address"):
        change("Ana", email="ana")


def test_a_stored_name_that_xml_cannot_hold_spoils_no_workbook(store):
    active_bot("sota", participant("Ana"))
    sql(store, "UPDATE users SET name = 'Ana\uffff', groups = '{A\ufffe\x01}' WHERE name = 'Ana'")
    play_out(final := start(gauntlet=["greedy"]))
    sheet = load_workbook(io.BytesIO(marks_xlsx(show_marks(ORGANISER, final), "en"))).active
    assert (sheet["A2"].value, sheet["C2"].value) == ("Ana\ufffd", "A\ufffd\ufffd")
