"""Extensions, names, the config's file, quotas, pruning and erasure, on the store alone."""

import os
from datetime import UTC, datetime

import pytest

from arena.i18n import word, written_time
from arena.server.admin.actions import prune
from arena.server.admin.erasure import erase_user
from arena.server.admin.schemas import Pruning
from arena.server.admin.settings import change_config, export_config, import_config, read_config
from arena.server.bots import actions as bots
from arena.server.core.errors import ConflictError, ForbiddenError, NotFoundError, TooLargeError
from arena.server.core.migrate import table_names
from arena.server.core.schemas import Window
from arena.server.grading.extensions import extend
from arena.server.grading.marks import show_marks
from arena.server.grading.schemas import NewExtension
from arena.server.people import actions as people
from arena.server.people.deadline import own_deadline
from arena.server.people.schemas import PersonChange
from arena.server.submissions import actions as submissions
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import games, rankings, upkeep
from referee.messages import verbatim
from referee.results import Fault
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, play_out, save, start, take, upload
from tests.uploads import FIRST_MOVE
from workers.copies import IDLE_SECONDS, Copies

CRASH = (Fault(0, "crash", 0, 0, verbatim("Zuleika's traceback")),)


def member(name, **details):
    user = participant(name)
    people.change_user(ORGANISER, name, PersonChange(**details))
    return user


def test_an_extension_that_comes_too_late_says_so_and_so_do_the_marks(store):
    def warning(until="2099-01-01", **whom):
        said = extend(ORGANISER, NewExtension(until=until, **whom)).warning
        return said and word(said)

    ana, bo, _ = member("Ana", group="A"), member("Bo", group="A"), member("Cy", group="B")
    change_config(ORGANISER, {"timezone": "UTC", "closes_at": "2020-01-01"})
    active_bot("sota", ana)
    assert warning(name="Bo") is None and "has passed" in warning("2021-01-01", name="Bo")
    final = start(gauntlet=["greedy"], group="A")
    assert take(final)
    for whom in ({"name": "Bo"}, {"group": "a"}):
        assert f"Tournament {final} has already begun" in warning(**whom)
    assert warning(name="Cy") is None
    active_bot("rey", bo)
    reason = word(show_marks(ORGANISER, final).marks[1].reason)
    assert reason == "rey did not play. It was handed in after this tournament began."
    start(gauntlet=["greedy"], at="closing")
    assert warning(name="Bo") is None


def test_each_persons_deadline_is_the_latest_that_applies_to_them(store):
    ana, bo, cy = member("Ana", group="A"), member("Bo", group="a"), member("Cy", group="B")
    change_config(ORGANISER, {"timezone": "europe/madrid", "closes_at": "2020-01-01 18:00"})
    extend(ORGANISER, NewExtension(group="a", until="2020-06-01 18:00"))
    extend(ORGANISER, NewExtension(name="Ana", until="2099-01-01 18:00 UTC"))
    early = extend(ORGANISER, NewExtension(name="Cy", until="2019-01-01"))
    assert "changes nothing" in word(early.warning)
    assert [written_time(own_deadline(each)) for each in (ana, bo, cy)] == [
        "2099-01-01 19:00 CET",
        "2020-06-01 18:00 CEST",
        "2020-01-01 18:00 CET",
    ]
    assert submissions.begin_upload(ana) and submissions.begin_upload(ORGANISER)
    extend(ORGANISER, NewExtension(name="Ana", until="none"))
    with pytest.raises(ConflictError, match="closed at 2020-06-01 18:00 CEST"):
        submissions.begin_upload(ana)


def test_exported_settings_bring_another_arena_to_the_same(store):
    untouched, before = export_config(), read_config()
    change_config(ORGANISER, {"teams": True, "timezone": "Asia/Tokyo", "closes_at": "2030-06-01"})
    changed, after = export_config(), read_config()
    assert import_config(ORGANISER, untouched.encode()) == before
    assert import_config(ORGANISER, changed.encode("utf-16")) == after != before


def test_settings_are_read_as_any_editor_saved_them(store):
    shown = import_config(ORGANISER, "# Ajustes\rtarget\xa0= 15\rbank = 3\r\x1a".encode())
    assert (shown.target, shown.bank) == (15, 3)


def test_an_exported_closing_time_keeps_its_hour_even_if_its_date_is_edited(store):
    for typed, kept in [
        ("2030-06-01 18:00", "2031-01-20 18:00 CET"),
        ("2030-10-27 02:30+01:00", "2030-10-27 02:30 CET"),  # which comes twice
    ]:
        change_config(ORGANISER, {"timezone": "Europe/Madrid", "closes_at": typed})
        edited = export_config().replace("2030-06-01", "2031-01-20")
        shown = import_config(ORGANISER, edited.encode())
        assert written_time(shown.in_zone(shown.closes_at)) == kept


def test_a_bot_cannot_take_the_name_of_a_baseline_and_with_it_its_mark(store):
    active_bot("sota", ana := participant("Ana"))
    start(gauntlet=["greedy"])
    with pytest.raises(ConflictError, match="Another bot is named Greedy"):
        bots.rename(ana, "sota", "Greedy")


def test_no_mark_goes_to_a_baselines_owner_or_to_a_namesake_of_the_erased(store):
    active_bot("sota", participant("Ana")), active_bot("rey", participant("Bo"))
    play_out(final := start(gauntlet=["rey"]))
    participant(placeholder := erase_user(ORGANISER, "Ana").placeholder)
    assert {m.name: (m.bot, word(m.reason)) for m in show_marks(ORGANISER, final).marks} == {
        "Bo": (None, "Played only as a baseline, which gets no mark: rey."),
        placeholder: (None, "Handed in no bot."),
    }


def test_new_names_show_at_once_and_taken_ones_are_refused(store):
    change_config(ORGANISER, {"placement_games": 2})
    ana, bo = member("Ana", id="1"), participant("Bo")
    trial = upload("sota", ana).trial
    active_bot("rey", bo), play_out(None)
    assert rankings.show_rankings().games
    bots.rename(ana, "sota", "as"), people.change_user(ORGANISER, "ana", PersonChange(name="Eva"))
    assert {(r.bot, r.owner) for r in rankings.show_rankings().rankings} == {
        ("as", "Eva"),
        ("rey", "Bo"),
    }
    assert tournaments.show(trial).rankings[0].bot == "as"
    assert sql(store, "SELECT name FROM tournaments WHERE name LIKE 'sota@%%'") == []
    with pytest.raises(ConflictError, match="Another bot"):
        bots.rename(ana, "as", "REY")
    with pytest.raises(ForbiddenError):
        bots.rename(bo, "as", "mine")
    for taken in ({"name": "EVA"}, {"id": "1"}):
        with pytest.raises(ConflictError):
            people.change_user(ORGANISER, "Bo", PersonChange(**taken))


def test_the_quota_counts_rejected_versions_until_they_are_pruned(store, tmp_path):
    change_config(ORGANISER, {"storage_mb_per_participant": 1})
    ana, file = participant("Ana"), tmp_path / "bot.py"

    def hand_in():
        file.write_text(f"{FIRST_MOVE}# {os.urandom(350_000).hex()}")
        return submissions.submit(ana, datetime.now(UTC), file, "bot.py", "sota", True)

    play_out(hand_in().trial), save(take(hand_in().trial), faults=CRASH)
    with pytest.raises(TooLargeError, match="may store 1 MB"):
        hand_in()
    assert prune(ORGANISER, Pruning()).archives == 0
    foretold = prune(ORGANISER, Pruning(older_than=0, dry_run=True))
    assert (
        foretold.archives == 1
        and foretold.bytes > 350_000
        and b"".join(bots.read_code(ana, "sota", 2))
    )
    assert prune(ORGANISER, Pruning(older_than=0)).bytes == foretold.bytes
    with pytest.raises(NotFoundError, match="pruned"):
        bots.read_code(ana, "sota", 2)
    assert b"".join(bots.read_code(ana, "sota", 1)) and hand_in().version == 3


def test_pruning_leaves_ratings_and_named_tournaments_whole(store):
    change_config(ORGANISER, {"placement_games": 2})
    active_bot("a"), active_bot("b")
    final = start()
    play_out(None)
    kept = sql(store, "SELECT summary FROM matches ORDER BY id")
    assert prune(ORGANISER, Pruning(older_than=0)).games == 4
    assert sql(store, "SELECT summary FROM matches ORDER BY id") == kept
    (placement,) = sql(store, "SELECT min(id) FROM tournaments WHERE kind = 'placement'")[0]
    totals = [games.list_games(each, [], Window(9, 0)).total for each in (final, placement)]
    assert totals == [2, 0] and sql(store, "SELECT count(*) FROM games") == [(2,)]


def test_erasure_leaves_no_trace_in_any_table_and_stops_nobody_elses_games(store):
    change_config(ORGANISER, {"placement_games": 2})
    her = member("Zuleika", id="Z-4242", group="A")
    active_bot("zuleikabot", her, files="her code"), active_bot("other", participant("Bo"))
    save(take(upload("zuleikafails", her, files="her bad code").trial), faults=CRASH)
    final = start(name="Resit")
    with pytest.raises(ConflictError, match=f"Tournament {final} has yet to play"):
        erase_user(ORGANISER, "Zuleika")
    play_out(final)
    before = tournaments.show(final).rankings
    in_play = take(upload("zuleikabot", her, files="her next code").trial)

    erased = erase_user(ORGANISER, "zuleika")
    assert not save(in_play)
    upkeep.keep_up()
    for table in table_names():
        rows = str(sql(store, f"SELECT t::text FROM {table} t")).lower()
        assert not any(trace in rows for trace in ("zuleika", "z-4242", "her ", "her_")), table
    after = tournaments.show(final).rankings
    assert [(r.wins, r.elo) for r in after] == [(r.wins, r.elo) for r in before]
    assert {r.owner for r in after} == {"Bo", erased.placeholder}
    assert [bot.name for bot in bots.list_bots(Window(9, 0)).items] == ["other"]
    active_bot("zuleikabot", member("Zuleika", id="Z-4242"))


def test_a_worker_evicts_only_what_is_out_of_play_and_its_own(store, tmp_path):
    home, cache = tmp_path / "bots", tmp_path / "cache"
    copies = Copies(home, cache)
    active_bot("a", files="old"), active_bot("a", files="active")
    uses = {
        "active": ["packages/shared"],
        "old": ["packages/own"],
        "erased": ["packages/shared", "builds/its"],
    }
    (cache / "packages/of-another-arena").mkdir(parents=True)
    for digest, names in uses.items():
        for folder in (home / digest, *(cache / name for name in names)):
            folder.mkdir(parents=True, exist_ok=True)
        copies.note_use(digest, [cache / name for name in names])

    def left():
        return {each.name for each in (*home.iterdir(), *cache.glob("*/*")) if each.is_dir()}

    copies.evict(IDLE_SECONDS)
    assert left() == {"active", "shared", "old", "own", "of-another-arena"}
    copies.evict(0)
    assert left() == {"active", "shared", "of-another-arena"}
