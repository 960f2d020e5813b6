"""A class list's Team column makes teams, unless strangers might come to share their code."""

import pytest

from arena.server.class_lists.actions import import_class
from arena.server.class_lists.schemas import ImportChoices
from arena.server.core.errors import InvalidError
from arena.server.people import actions as people
from arena.server.people.schemas import Member
from arena.server.people.teams import list_teams
from tests.harness import sql
from tests.stored import ORGANISER


def load(rows, **choices):
    text = "Nombre;Grupo;Pareja\n" + rows.replace(" / ", "\n")
    return import_class(ORGANISER, text.encode(), ImportChoices(**choices))


def teams():
    return {team.name: " ".join(team.members) for team in list_teams(ORGANISER)}


@pytest.mark.parametrize(
    ("rows", "made"),
    [
        ("Ana;A;Sotas / Bo;A;SOTAS / Cy;A;", {"Sotas": "Ana Bo"}),
        ("Ana;A;1 / Bo;B;1", {"1": "Ana Bo"}),
        ("Ana;A;Ana / Bo;A;Ana", {"Ana": "Ana Bo"}),
        *((f"Ana;A;{none} / Bo;A;{none}", {}) for none in ("-", "?", "N/A", "Sin pareja", "sola")),
    ],
)
def test_the_column_makes_teams(store, rows, made):
    load(rows)
    assert teams() == made


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Ana;A;1 / Bo;A;1 / Cy;B;1 / Di;B;1", "The team 1 is in several groups"),
        ("Ana;A;Bo / Bo;A;Ana", "The team Bo is a partner's name"),
        ("Ana;A;Oros / Bo;A;Oros", "Oros is already the team of Eva"),
    ],
)
def test_a_doubtful_team_is_refused_and_nothing_is_stored(store, rows, cause):
    load("Eva;C;Oros")
    with pytest.raises(InvalidError, match=cause):
        load(rows)
    assert sql(store, "SELECT name FROM users WHERE id > 1") == [("Eva",)]


def test_a_later_list_adds_a_member_or_pairs_everyone_anew(store):
    load("Ana;A;1 / Bo;A;1 / Cy;A;2")
    load("Di;A;2")
    assert teams() == {"1": "Ana Bo", "2": "Cy Di"}
    load("Ana;A;2 / Bo;A;1 / Cy;A;1 / Di;A;2")
    assert teams() == {"1": "Bo Cy", "2": "Ana Di"}


def test_a_team_across_groups_comes_in_as_the_refusal_says(store):
    rows = "Ana;A;1 / Bo;A;1 / Cy;B;1"
    load(rows, column=["team="]), load(rows, column=["group="])
    assert teams() == {"1": "Ana Bo Cy"}


def test_an_assistant_is_never_missing_and_no_list_changes_their_groups(store):
    people.add_user(ORGANISER, Member(name="Teo", role="assistant", group="A"))
    assert load("Ana;A;").missing == []
    assert load("Ana;A; / Teo;B;1", same=["all"]).left_out == ["Teo"]
    assert people.show_user(ORGANISER, "Teo").groups == ["A"]
