"""Every pair of writers races, a write at a time, over one person, her bots and their games."""

import logging
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import combinations_with_replacement
from pathlib import Path

import psycopg
import pytest
from werkzeug.security import generate_password_hash

import arena
from arena.server.admin import erasure as erasure_actions
from arena.server.admin.actions import prune
from arena.server.admin.erasure import erase_user
from arena.server.admin.queries import erasure
from arena.server.admin.schemas import Erasing, Pruning
from arena.server.admin.settings import change_config
from arena.server.assignments import actions as assignment_actions
from arena.server.assignments import entering, grader
from arena.server.assignments.allowances import override
from arena.server.assignments.schemas import NewOverride
from arena.server.bots import actions as bots
from arena.server.class_lists.actions import import_class
from arena.server.class_lists.schemas import ImportChoices
from arena.server.core import locks
from arena.server.core.database import UnavailableError, transaction
from arena.server.core.locks import Lock
from arena.server.grading.extensions import extend
from arena.server.grading.schemas import NewExtension
from arena.server.languages import actions as languages
from arena.server.people import actions as people
from arena.server.people import sign_in
from arena.server.people.auth import reader
from arena.server.people.schemas import PersonChange
from arena.server.people.teams import remove_team
from arena.server.play import challenges, friendlies
from arena.server.play.queries import Visitor
from arena.server.play.schemas import NewChallenge, NewFriendly
from arena.server.submissions import actions as submissions
from arena.server.submissions import drafts
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import attempts, upkeep
from arena.words.errors import ArenaError
from referee.messages import verbatim
from referee.results import Fault
from tests import assignments
from tests.harness import sql
from tests.sessions import PASSWORD
from tests.stored import (
    ORGANISER,
    active_bot,
    participant,
    play_out,
    save,
    start,
    take,
    team,
    upload,
)
from tests.uploads import FIRST_MOVE

WRITES = re.compile(r"\b(INSERT|UPDATE|DELETE|LOCK)\b|advisory")
CLASS_LIST = b"Name,Group\nAna,Lab 1\nBo,Lab 2\nCy,Lab 2\n"


@pytest.fixture
def writers(store, tmp_path, monkeypatch):
    """Each can succeed, by itself, on the arena as this leaves it."""
    monkeypatch.setattr(erasure, "rewrite", lambda _: True)  # slow, and after the transaction
    monkeypatch.setattr(
        sign_in, "_hashed", lambda text: generate_password_hash(text, "pbkdf2:sha1:1")
    )
    ana, bo, file = participant("Ana"), participant("Bo"), tmp_path / "bot.py"
    file.write_text(FIRST_MOVE)
    people.change_user(ORGANISER, "Ana", PersonChange(group="Lab 2"))
    participant("Al"), team("Sotas", "Ana", "Al")
    mate = people.represented(ORGANISER, "Al")  # as he is now that he has a team
    play_out(upload("sota", ana, files="first").trial)
    crash = Fault(0, "crash", 0, 0, verbatim("It crashed."))
    save(take(upload("sota", ana, files="rejected").trial), faults=(crash,))
    active_bot("rey", bo), active_bot("as")
    assignments.assign("Closed", closes=assignments.hours(-1))
    assignments.assign(closes=assignments.hours(-1), late_until=assignments.hours(1))
    assignments.hand_in(ana, "sota", files="first"), assignments.settle()
    grading = take(assignments.open_gradings()["sota@1"])
    assignments.hand_in(ana, "sota", files="late")  # which replaces the one that is being graded
    trial, match = take(upload("sota", ana).trial), take(final := start("rey", "as"))
    sign_in.with_link(sign_in.own_link(bo).link, PASSWORD, "his browser")
    link, visitor = sign_in.own_link(ana).link, Visitor(ana.id)
    game = friendlies.start(visitor, NewFriendly(bot="sota"))
    change_config(ORGANISER, {"placement_games": 2})

    def hand_in(who, name, to="none"):
        target = submissions.begin_upload(who, to=to).target
        submissions.submit(who, datetime.now(UTC), file, "bot.py", name, True, target)

    return {
        "upload": lambda: hand_in(ana, "sota"),
        "upload a new bot": lambda: hand_in(bo, None),
        "enter": lambda: hand_in(ana, "sota", "P1"),
        "choose": lambda: entering.activate(ana, "sota@1", "P1"),
        "grade": grader.keep_up,
        "graded": lambda: save(grading),
        "assign": lambda: assignments.assign("P2", against=["heuristic"]),
        "more games": lambda: assignments.change(games=8),
        "more time": lambda: assignments.extend(assignments.hours(2), name="Ana"),
        "override": lambda: override(ORGANISER, "P1", NewOverride(name="Ana", mark=5, why="Ill")),
        "release": lambda: assignment_actions.release(ORGANISER, "Closed"),
        "unassign": lambda: assignment_actions.remove(ORGANISER, "P1", with_entries=True),
        "draft": lambda: drafts.save(ana, None, FIRST_MOVE),
        "verdict": lambda: save(trial),
        "result": lambda: save(match),
        "failure": lambda: attempts.put_back(trial, attempts.MOST_FAILURES),
        "upkeep": upkeep.keep_up,
        "start": lambda: start("rey", gauntlet=["random", "greedy"]),
        "cancel": lambda: [tournaments.cancel(ORGANISER, n) for n in (final, trial.tournament_id)],
        "challenge": lambda: challenges.challenge(ana, NewChallenge(mine="sota", rival="greedy")),
        "deal": lambda: friendlies.start(visitor, NewFriendly(bot="greedy")),
        "give up": lambda: friendlies.give_up(game),
        "activate": lambda: bots.activate(ana, "sota@1"),
        "retire": lambda: bots.retire(ana, "sota"),
        "rename": lambda: bots.rename(ana, "sota", "caballo"),
        "remote": lambda: bots.register_remote(ana, "lejos"),
        "sign in": lambda: sign_in.with_link(link, "quince de oros", "her browser"),
        "password": lambda: sign_in.with_password("Bo", PASSWORD, "his browser", "::1", "otra más"),
        "own token": lambda: people.reset_own_token(ana),
        "title": lambda: erasure_actions.rename_tournament(ORGANISER, final, "Final"),
        "language": lambda: languages.add_language(ORGANISER, "go"),
        "new links": lambda: sign_in.renew_unused_links(ORGANISER),
        "reset": lambda: people.reset_user(ORGANISER, "Ana"),
        "revoke": lambda: people.revoke_user(ORGANISER, "Ana"),
        "join": lambda: people.join(people.set_invitation(ORGANISER, True).token, "Di"),
        "change": lambda: people.change_user(ORGANISER, "Ana", PersonChange(name="Anna")),
        "import": lambda: import_class(ORGANISER, CLASS_LIST, ImportChoices(same=["all"])),
        "extend": lambda: extend(ORGANISER, NewExtension(group="Lab 2", until="2099-01-01T10:00Z")),
        "config": lambda: change_config(ORGANISER, {"target": 11}),
        "prune": lambda: prune(ORGANISER, Pruning(older_than=0)),
        "teammate's upload": lambda: hand_in(mate, "sota"),
        "extend a team": lambda: extend(
            ORGANISER, NewExtension(name="Al", until="2099-01-01T10:00Z")
        ),
        "new team": lambda: (remove_team(ORGANISER, "Sotas"), team("Reyes", "Bo")),
        "erase a group": lambda: erasure_actions.erase_many(ORGANISER, Erasing(group="Lab 2")),
        "erase": lambda: erase_user(ORGANISER, "Ana"),
    }


@pytest.fixture
def race(store, monkeypatch):
    """Runs two at once. Neither gets a write ahead, unless the other has ended or must wait."""
    execute, turn, counts = psycopg.Cursor.execute, threading.Condition(), {}
    watcher = psycopg.connect(store, autocommit=True)
    blocked = """SELECT FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event_type = 'Lock'"""

    def in_step(cursor, query, *args, **options):
        me = threading.get_ident()
        if me in counts and WRITES.search(str(query)):
            with turn:
                counts[me] += 1
                turn.notify()
                while min(counts.values()) < counts[me] and not watcher.execute(blocked).rowcount:
                    turn.wait(0.002)
        return execute(cursor, query, *args, **options)

    def run(work, both_ready):
        counts[threading.get_ident()] = 0
        reader.set(ORGANISER)
        both_ready.wait()
        try:
            work()
        except ArenaError as refusal:  # such as of a bot that the other has just renamed
            return refusal
        finally:
            with turn:
                counts[threading.get_ident()] = float("inf")
                turn.notify()

    monkeypatch.setattr(psycopg.Cursor, "execute", in_step)
    with watcher, ThreadPoolExecutor(2) as threads:
        yield lambda *both: list(threads.map(run, both, [threading.Barrier(2)] * 2))


def snapshot(url):
    """SQL that puts every table back as it is now. A function keeps its statements' plans."""
    tables = [
        name for (name,) in sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    ]
    copies = [f"CREATE TABLE kept.{each} AS TABLE {each}" for each in tables]
    back = """IF ARRAY(SELECT t::text FROM {0} t) <> ARRAY(SELECT t::text FROM kept.{0} t) THEN
              DELETE FROM {0}; INSERT INTO {0} OVERRIDING SYSTEM VALUE TABLE kept.{0}; END IF;"""
    function = f"""CREATE FUNCTION kept.put_back() RETURNS void LANGUAGE plpgsql
                   AS $$ BEGIN {" ".join(map(back.format, tables))} END $$"""
    sql(url, ";".join(["CREATE SCHEMA kept", *copies, function]))
    return "SET LOCAL session_replication_role = replica; SELECT kept.put_back()"


@pytest.mark.slow
def test_no_two_writers_deadlock_or_take_locks_out_of_order(store, writers, race, caplog):
    put_back = snapshot(store)
    for pair in combinations_with_replacement(writers, 2):
        refusals = race(*map(writers.get, pair))
        assert None in refusals, pair
        assert not any(isinstance(each, UnavailableError) for each in refusals), pair
        assert pair != ("prune", "erase") or refusals == [None, None]
        said = [each for each in caplog.records if each.levelno >= logging.ERROR]
        assert [each.message for each in said if each.name != attempts.__name__] == [], pair
        with transaction() as connection:
            connection.execute(put_back)


def test_a_lock_out_of_order_is_logged_unless_it_is_held_or_the_taker_is_alone(store, caplog):
    with transaction() as connection:
        for lock in (Lock.SETTINGS, Lock.BOTS, Lock.SETTINGS):
            locks.take(connection, lock)
    with transaction() as connection:
        locks.alone(connection)
        locks.take(connection, Lock.BOTS), locks.take(connection, Lock.SETTINGS)
    assert caplog.messages == []
    with transaction() as connection:
        locks.take(connection, Lock.BOTS), locks.take(connection, Lock.SETTINGS)
    assert len(caplog.messages) == 1 and "SETTINGS" in caplog.text


def test_an_operation_that_a_deadlock_undid_is_done_again(store, race, caplog):
    @locks.retried
    def touch(*users):
        with transaction() as connection:
            for user in users:
                connection.execute("UPDATE users SET name = name || '!' WHERE id = %s", [user.id])

    ana, bo = participant("Ana"), participant("Bo")
    assert race(lambda: touch(ana, bo), lambda: touch(bo, ana)) == [None, None]
    assert "deadlock" in caplog.text
    assert sql(store, "SELECT name FROM users WHERE id > 1 ORDER BY id") == [("Ana!!",), ("Bo!!",)]


def test_only_one_module_waits_for_locks():
    waits = re.compile(
        r"pg_\w*advisory|LOCK TABLE|FOR (NO KEY |KEY )?(UPDATE|SHARE)(?!.*SKIP LOCK)"
    )
    files = Path(arena.__file__).parent.rglob("*.py")
    assert [file.name for file in files if waits.search(file.read_text("utf-8"))] == ["locks.py"]
