"""What erasing a person leaves in tournaments' names and in PostgreSQL's files."""

import psycopg
import pytest

from arena.server.admin import erasure
from arena.server.admin.erasure import erase_many, erase_user
from arena.server.admin.schemas import Erasing
from arena.server.bots import actions as bots
from arena.server.core.errors import ConflictError, InvalidError, UnauthenticatedError
from arena.server.grading.extensions import extend
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import NewExtension
from arena.server.people import actions as people
from arena.server.people.schemas import Member, PersonChange
from arena.server.people.teams import remove_team
from arena.server.submissions import drafts
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, caller, participant, play_out, start, team, upload


def named(store):
    return [
        n for (n,) in sql(store, "SELECT name FROM tournaments WHERE kind = 'named' ORDER BY id")
    ]


def files_with(store, text):
    """The tables and indexes whose files hold it."""
    with psycopg.connect(store, autocommit=True) as connection:
        connection.execute("CHECKPOINT")
        query = """SELECT relname FROM pg_class WHERE (oid > 16383 OR relname = 'pg_statistic')
                   AND position(%s IN pg_read_binary_file(pg_relation_filepath(oid))) > 0"""
        return {name for (name,) in connection.execute(query, [text.encode()])}


def test_titles_stay_and_those_that_may_name_the_erased_are_shown(store):
    active_bot("Final", participant("Abril Peña")), active_bot("rey"), active_bot("as")
    people.change_user(ORGANISER, "Abril Peña", PersonChange(id="2031"))
    given = ["Liga de abril", "Copa 2031", "Repesca: PENA", "Final", "Abrileño 20310"]
    for title in given:
        start(name=title)
    start("Final", "rey", name="rey v. final")
    play_out(None)
    shown = erase_user(ORGANISER, "Abril Peña").titles
    assert named(store) == [*given, "rey v. final"]
    assert [each.name for each in shown] == [*given[:3], "rey v. final"]
    erasure.rename_tournament(ORGANISER, shown[2].id, "Repesca")
    assert named(store)[2] == "Repesca" and not files_with(store, "PENA")
    with pytest.raises(ConflictError, match="named after its bots"):
        erasure.rename_tournament(ORGANISER, upload("otro").trial, "Mine")


def test_the_erased_are_in_no_live_file_of_the_database(store):
    active_bot("zuleikabot", participant("Zuleika")), active_bot("rey", participant("Bo"))
    people.change_user(ORGANISER, "Zuleika", PersonChange(email="zuleika@example.org"))
    sql(store, "ANALYZE")
    assert files_with(store, "uleika") >= {"users", "bots", "users_name_key_key", "pg_statistic"}
    assert erase_user(ORGANISER, "Zuleika").warning is None
    assert files_with(store, "uleika") == set()


def test_a_long_reader_stops_no_erasure_and_the_organiser_is_told(store, monkeypatch):
    monkeypatch.setattr("arena.server.admin.queries.erasure.PATIENCE_SECONDS", 0.1)
    participant("Zuleika")
    with psycopg.connect(store) as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        reader.execute("SELECT 1")
        assert erase_user(ORGANISER, "Zuleika").warning.code == "erasure_left_in_files"
    assert sql(store, "SELECT name FROM users WHERE erased") == [("erased#2",)]


def test_a_draft_that_was_on_its_way_is_not_kept_after_its_author_is_erased(store):
    ana = participant("Ana")
    drafts.save(ana, None, "# by Ana")
    erase_user(ORGANISER, "Ana")
    with pytest.raises(UnauthenticatedError):
        drafts.save(ana, None, "# by Ana Peña")
    assert sql(store, "SELECT code FROM editor_drafts") == []


def code(store):
    return {
        digest for (digest,) in sql(store, "SELECT digest FROM archives WHERE length(digest) < 64")
    }


def test_a_teammate_keeps_the_teams_bots_under_names_that_do_not_name_the_erased(store):
    zuleika, _ = participant("Zuleika"), participant("Bo")
    active_bot("hers alone", zuleika), bots.retire(zuleika, "hers alone")
    team("Sotas", "Zuleika", "Bo")
    active_bot("sota", zuleika), play_out(upload("mybot-Zuleika", zuleika, "shared").trial)
    done = erase_user(ORGANISER, "Zuleika")
    kept = [bot.name for bot in bots.own_bots(caller("Bo"))]
    assert (done.bots, done.passed_on) == (["hers alone"], dict.fromkeys(kept, "Bo"))
    assert code(store) == {"sota", "shared"} and files_with(store, "uleika") == set()


def test_what_a_former_teammate_was_marked_for_stays_until_they_go_too(store):
    ana, _ = participant("Ana"), participant("Bo")
    team("Sotas", "Ana", "Bo"), active_bot("sota", ana, "together")
    play_out(final := start(gauntlet=["greedy"]))
    (_, before) = show_marks(ORGANISER, final).marks
    remove_team(ORGANISER, "Sotas"), active_bot("sota", ana, "alone")
    erase_user(ORGANISER, "Ana")
    (after,) = show_marks(ORGANISER, final).marks
    assert (after.score, after.games, code(store)) == (before.score, before.games, {"together"})
    erase_user(ORGANISER, "Bo")
    assert code(store) == set()


def test_a_group_or_everyone_is_erased_whole_or_not_at_all(store):
    def left():
        return [
            name for (name,) in sql(store, "SELECT name FROM users WHERE NOT erased ORDER BY id")
        ]

    people.add_user(ORGANISER, Member(name="Teo", role="assistant", group="A"))
    for name, group in [("Ana", "A"), ("Bo", "A"), ("Cy", "B"), ("Di", "A")]:
        people.add_user(ORGANISER, Member(name=name, group=group))
        active_bot(f"bot {len(left())}", caller(name))
    team("1", "Ana", "Bo"), team("2", "Cy", "Di")
    extend(ORGANISER, NewExtension(group="A", until="2099-01-01T10:00Z"))
    everyone, final = left(), start("bot 4", "bot 5")
    with pytest.raises(ConflictError, match="has yet to play a bot of Bo's"):
        erase_many(ORGANISER, Erasing(group="a"))
    with pytest.raises(InvalidError, match="whom"):
        erase_many(ORGANISER, Erasing(group=""))
    assert left() == everyone
    play_out(final)
    done = erase_many(ORGANISER, Erasing(group="a"))
    assert (done.names, done.passed_on) == (["Ana", "Bo", "Di"], {"bot 6": "Cy"})
    assert (left(), code(store)) == (["organiser", "Teo", "Cy"], {"bot 5", "bot 6"})
    assert sql(store, "SELECT * FROM group_extensions") == []
    erase_many(ORGANISER, Erasing(all=True))
    assert (left(), code(store)) == (["organiser"], set())
