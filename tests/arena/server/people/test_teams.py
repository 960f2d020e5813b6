"""Teammates share bots, limits and deadlines, and no change of teams changes a mark."""

from datetime import UTC, datetime

import pytest

from arena.server.admin.erasure import erase_user
from arena.server.admin.queries import erasure
from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.bots.queries.bots import by_token
from arena.server.core.database import transaction
from arena.server.core.errors import ConflictError, ForbiddenError, NotFoundError, TooManyError
from arena.server.grading.extensions import extend
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import NewExtension
from arena.server.people import actions as people
from arena.server.people import teams
from arena.server.people.auth import read_by, token_hash
from arena.server.people.deadline import own_deadline
from arena.server.people.schemas import PersonChange
from arena.server.submissions import actions as submissions
from arena.server.submissions.naming import name_for
from arena.server.tournaments import actions as tournaments
from arena.server.watch.projector import scenes_of
from tests.stored import (
    ORGANISER,
    active_bot,
    caller,
    participant,
    play_out,
    start,
    take,
    team,
    upload,
)
from tests.uploads import FIRST_MOVE


@pytest.fixture(autouse=True)
def sotas(store):
    """Ana and Bo are a team with Ana's bot sota, and Cy is alone with rey."""
    active_bot("sota", participant("Ana")), participant("Bo"), active_bot("rey", participant("Cy"))
    team("Sotas", "Ana", "Bo")


def own(name):
    return [bot.name for bot in bots.own_bots(caller(name))]


def marks(tournament):
    with read_by(ORGANISER):
        return {mark.name: mark for mark in show_marks(ORGANISER, tournament).marks}


def graded(**options):
    with read_by(ORGANISER):
        play_out(number := start(gauntlet=["greedy"], same_deals=True, **options))
    return number


def test_a_teammates_upload_is_the_next_version_of_the_teams_bot(tmp_path):
    (file := tmp_path / "bot.py").write_text(FIRST_MOVE)
    sent = submissions.submit(caller("Bo"), datetime.now(UTC), file, "bot.py", None, True)
    assert (sent.bot, sent.version) == ("sota", 2)
    assert bots.show_bot("sota").authors == ["Ana", "Bo"]


def test_a_name_that_was_taken_leads_both_to_one_bot():
    active_bot("rey-Ana", caller("Ana"))
    with transaction() as connection:
        assert name_for(connection, caller("Bo"), "rey", False) == "rey-Ana"


def test_limits_are_the_teams():
    change_config(ORGANISER, {"bots_per_participant": 1, "uploads_per_hour": 1})
    with pytest.raises(ConflictError, match="you have sota"):
        bots.register_remote(caller("Bo"), "lejos")
    submissions.begin_upload(caller("Ana")), submissions.begin_upload(caller("Cy"))
    with pytest.raises(TooManyError):
        submissions.begin_upload(caller("Bo"))


def test_an_extension_of_one_or_of_their_group_covers_the_team():
    def years():
        return [own_deadline(caller(name)).year for name in ("Ana", "Bo", "Cy")]

    change_config(ORGANISER, {"closes_at": "2090-06-01 12:00 UTC"})
    people.change_user(ORGANISER, "Bo", PersonChange(group="B"))
    extend(ORGANISER, NewExtension(group="B", until="2091-06-01 12:00 UTC"))
    assert years() == [2091, 2091, 2090]
    done = extend(ORGANISER, NewExtension(name="Ana", until="2092-06-01 12:00 UTC"))
    assert (years(), done.teammates) == ([2092, 2092, 2090], ["Bo"])
    extend(ORGANISER, NewExtension(name="Bo", until=None))
    assert years() == [2091, 2091, 2090]


def test_each_member_gets_the_result_of_the_teams_last_bot():
    active_bot("caballo", caller("Bo"))
    shown = marks(graded())
    assert [shown[name].bot for name in ("Ana", "Bo", "Cy")] == ["caballo", "caballo", "rey"]
    assert shown["Ana"].score == shown["Bo"].score is not None
    assert (shown["Ana"].team, shown["Ana"].teammates) == ("Sotas", ["Bo"])


def test_new_teams_change_no_mark_and_open_no_earlier_graded_game():
    number = graded()
    teams.remove_team(ORGANISER, "sotas"), team("Reyes", "Bo", "Cy")
    assert (own("Ana"), own("Bo")) == (["sota"], ["rey"])
    assert {name: mark.bot for name, mark in marks(number).items()} == {
        "Ana": "sota",
        "Bo": "sota",
        "Cy": "rey",
    }
    with read_by(caller("Bo")):
        assert [line.bot for line in tournaments.show(number).rankings] == ["sota"]
    with pytest.raises(ForbiddenError):
        bots.read_code(caller("Bo"), "sota", 1)


def test_a_teams_bot_plays_for_any_members_group_and_while_any_is_not_revoked():
    people.change_user(ORGANISER, "Bo", PersonChange(group="B"))
    people.revoke_user(ORGANISER, "Ana")
    assert marks(graded(group="B"))["Bo"].bot == "sota"
    people.revoke_user(ORGANISER, "Bo")
    assert bots.show_bot("sota").owner_revoked


@pytest.mark.parametrize(
    ("name", "members", "error", "cause"),
    [
        ("SOTAS", ["Cy"], ConflictError, "Sotas is the team of Ana"),
        ("Reyes", ["Cy", "Bo"], ConflictError, "Bo is in the team Sotas"),
        ("Reyes", ["Cy", "Zoe"], NotFoundError, "Zoe"),
        ("Reyes", ["Cy", "organiser"], ConflictError, "is the organiser"),
    ],
)
def test_a_team_that_is_refused_changes_nothing(name, members, error, cause):
    with pytest.raises(error, match=cause):
        team(name, *members)
    assert [(t.name, t.members) for t in teams.list_teams(ORGANISER)] == [("Sotas", ["Ana", "Bo"])]


def test_a_team_grows_when_all_are_named_and_is_told_which_bot_counts():
    assert teams.list_teams(caller("Cy")) == []
    grown = team("sotas", "Ana", "Bo", "Cy")
    assert (grown.name, grown.bots) == ("Sotas", {"sota": "Ana", "rey": "Cy"})
    assert [bots.show_bot(name).counts for name in ("sota", "rey")] == [False, True]


def test_a_second_trial_of_a_team_is_not_urgent():
    for name, owner in [("sota", "Ana"), ("caballo", "Bo"), ("rey", "Cy")]:
        upload(name, caller(owner), files=name + "2")
    assert [bool(take(lane="trial")) for _ in range(3)] == [True, True, False]


@pytest.mark.parametrize(
    ("change", "works"),
    [
        (lambda: people.change_user(ORGANISER, "Bo", PersonChange(group="A")), True),
        (lambda: people.change_user(ORGANISER, "Cy", PersonChange(team="Sotas")), True),
        (lambda: people.change_user(ORGANISER, "Bo", PersonChange(team="")), False),
        (lambda: teams.remove_team(ORGANISER, "Sotas"), False),
        (lambda: erase_user(ORGANISER, "Ana"), False),
    ],
)
def test_a_remote_bots_token_ends_when_anyone_leaves_its_team(monkeypatch, change, works):
    monkeypatch.setattr(erasure, "rewrite", lambda _: True)  # slow, and after the transaction
    token = bots.register_remote(caller("Ana"), "lejos").token
    change()
    with transaction() as connection:
        assert bool(by_token(connection, token_hash(token))) == works


def test_rankings_name_the_team_that_played():
    number = graded()
    play_out(final := start("sota", "rey"))
    teams.remove_team(ORGANISER, "Sotas")
    with read_by(ORGANISER):
        assert tournaments.show(number).authors == {"sota": ["Ana", "Bo"]}
        assert {line.owner for line in scenes_of(final)[-1].lines} == {"Ana · Bo", "Cy"}
    with read_by(caller("Cy")):
        assert tournaments.show(number).authors == {}
