"""An assistant reaches the people of their groups, and nobody else. See also the route table."""

import pytest

from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.core.errors import ConflictError, ForbiddenError
from arena.server.core.schemas import Window
from arena.server.grading.extensions import extend, list_groups
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import NewExtension
from arena.server.people import actions as people
from arena.server.people.auth import read_by
from arena.server.people.schemas import Member, PersonChange
from arena.server.tournaments import actions as tournaments
from tests.stored import ORGANISER, active_bot, caller, play_out, start, team


@pytest.fixture(autouse=True)
def two_groups(store):
    """Teo assists group A. Ana's and Bo's bots have the same files."""
    people.add_user(ORGANISER, Member(name="Teo", role="assistant", group="A"))
    for name, group, bot in [("Ana", "a", "sota"), ("Bo", "B", "rey")]:
        people.add_user(ORGANISER, Member(name=name, group=group))
        active_bot(bot, caller(name), files="same")


def listed(name):
    return [user.name for user in people.list_users(caller(name), Window()).items]


def test_they_list_their_people_and_groups_or_with_no_group_all():
    assert (listed("Teo"), [each.group for each in list_groups(caller("Teo"))]) == (["Ana"], ["A"])
    people.change_user(ORGANISER, "Teo", PersonChange(groups=[]))
    assert listed("Teo") == ["Ana", "Bo"]


def test_they_extend_only_their_own_groups():
    extend(caller("Teo"), NewExtension(group="a", until="2099-01-01 12:00 UTC"))
    with pytest.raises(ForbiddenError, match="B is not one of your groups"):
        extend(caller("Teo"), NewExtension(group="B", until="2099-01-01 12:00 UTC"))
    assert [bool(each.until) for each in list_groups(ORGANISER)] == [True, False]


def test_no_warning_of_an_extension_names_a_private_tournament():
    def warning(name, until):
        return extend(caller(name), NewExtension(name="Ana", until=until)).warning

    change_config(ORGANISER, {"closes_at": "2098-01-01 12:00 UTC"})
    with read_by(ORGANISER):
        for at in ("closing", "2098-06-01 12:00 UTC"):
            start(gauntlet=["greedy"], same_deals=True, at=at)
    assert warning("organiser", "2099-01-01T12:00Z").code == "extension_outlasts_tournament"
    assert "extension_starts_sooner" in repr(warning("organiser", None))
    assert warning("Teo", "2099-01-01T12:00Z").code == "extension_misses_private"
    assert warning("Teo", None) is None


def test_of_a_grading_they_get_their_peoples_part_and_no_mark_of_their_own():
    with read_by(ORGANISER):
        play_out(number := start(gauntlet=["greedy"], same_deals=True))
        whole = show_marks(ORGANISER, number).marks
    assert [(mark.name, mark.same_files) for mark in whole] == [("Ana", ["rey"]), ("Bo", ["sota"])]
    with read_by(teo := caller("Teo")):
        shown = (
            show_marks(teo, number).model_dump_json() + tournaments.show(number).model_dump_json()
        )
    assert "sota" in shown and "rey@" not in shown and '"rey"' not in shown and "Bo" not in shown


def test_they_read_the_bot_that_their_person_shares_but_do_not_act_for_the_teammate():
    team("Mixto", "Ana", "Bo")
    assert bots.read_logs(caller("Teo"), "rey").bot == "rey"
    assert listed("Teo") == ["Ana"]
    with pytest.raises(ForbiddenError, match="Bo is in none of your groups"):
        people.represented(caller("Teo"), "Bo")


def test_they_are_in_no_team():
    with pytest.raises(ConflictError, match="is an assistant"):
        team("Mixto", "Ana", "Teo")
    with pytest.raises(ConflictError, match="cannot be in a team"):
        people.change_user(ORGANISER, "Teo", PersonChange(team="Mixto"))


def test_a_change_of_role_gives_or_ends_their_reach():
    people.change_user(ORGANISER, "Teo", PersonChange(role="participant"))
    with pytest.raises(ForbiddenError):
        bots.read_logs(caller("Teo"), "sota")
    people.change_user(ORGANISER, "Ana", PersonChange(role="assistant"))
    assert listed("Ana") == ["Teo"]
