"""What erasing a person leaves in tournaments' names and in PostgreSQL's files."""

import psycopg
import pytest

from arena.server.admin import erasure
from arena.server.admin.erasure import erase_user
from arena.server.core.errors import ConflictError, UnauthenticatedError
from arena.server.people import actions as people
from arena.server.people.schemas import PersonChange
from arena.server.submissions import drafts
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, play_out, start, upload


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
