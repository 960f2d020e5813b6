"""Which version of which bot plays."""

from datetime import UTC, datetime, timedelta

import pytest

from arena.i18n import word
from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.core.database import transaction
from arena.server.core.errors import ConflictError, UnauthenticatedError
from arena.server.people import actions as people
from arena.server.submissions import actions as submissions
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.server.tournaments.progress import obstacle
from arena.server.tournaments.queries import backlogs, workers
from referee.messages import verbatim
from referee.results import Fault
from tests.harness import sql
from tests.stored import (
    ORGANISER,
    active_bot,
    fail,
    participant,
    play_out,
    save,
    start,
    take,
    upload,
)
from tests.uploads import FIRST_MOVE, LAST_MOVE

CRASH = (Fault(0, "crash", 0, 0, verbatim("It crashed.")),)


def field(number):
    upkeep.keep_up()
    return sorted(f"{row.bot}@{row.version}" for row in tournaments.show(number).rankings)


def close():
    change_config(ORGANISER, {"closes_at": datetime.now(UTC)})


@pytest.fixture
def hand_in(tmp_path):
    def submit(caller, name, code=FIRST_MOVE, arrival=None):
        (tmp_path / "upload").write_text(code)
        arrival = arrival or datetime.now(UTC)
        return submissions.submit(caller, arrival, tmp_path / "upload", "bot.py", name, True)

    return submit


def test_the_field_waits_for_every_upload_that_has_arrived_and_for_no_later_one(store, hand_in):
    ana = participant("Ana")
    active_bot("old"), active_bot("hers", ana)
    in_trial, unpacking = upload("hers", ana), datetime.now(UTC)
    submissions.report_arrivals("web", unpacking, [unpacking])
    final = start()
    assert "the trials of 2 uploads" in word(tournaments.show(final).waiting_for)

    for name, owner in (("hers", ana), ("late", ORGANISER)):
        play_out(upload(name, owner, files="after the start").trial)
    play_out(in_trial.trial)
    assert (field(final), tournaments.show(final).state) == ([], "queued")
    play_out(hand_in(ana, "big", arrival=unpacking).trial)
    submissions.report_arrivals("web", datetime.now(UTC), [])
    assert field(final) == ["big@1", "hers@2", "old@1"]
    assert bots.show_bot("hers").version == 3


def test_whoever_does_not_play_is_listed_with_the_reason(store):
    for name in ("a", "b", "retired"):
        active_bot(name)
    active_bot("revoked", participant("Bo"))
    people.revoke_user(ORGANISER, "Bo")
    bots.retire(ORGANISER, "retired")
    bots.register_remote(ORGANISER, "remote")
    rejected = upload("rejected")
    final = start(teams=True)
    upload("late")
    save(take(rejected.trial), faults=CRASH)
    assert field(final) == ["a@1", "b@1"]
    assert {each.bot: each.reason.code for each in tournaments.show(final).left_out} == {
        name: f"left_out_{name}" for name in ("late", "rejected", "remote", "retired", "revoked")
    }


def test_a_field_that_turns_out_too_small_fails_and_is_gathered_anew_on_retry(store):
    active_bot("a")
    rejected = upload("b")
    final = start()
    save(take(rejected.trial), faults=CRASH)
    assert field(final) == [] and "at least 2 bots" in word(tournaments.show(final).failure)
    active_bot("c")
    tournaments.retry(ORGANISER, final)
    assert field(final) == ["a@1", "c@1"]


def test_a_field_that_a_failing_trial_keeps_open_names_it_and_the_way_out(store):
    active_bot("a"), active_bot("b")
    stuck = upload("stuck").trial
    upload("sound", files="sound")
    final = start()
    fail(stuck)
    with transaction() as connection:
        workers.report(connection, "worker", "worker", 1, None, {})
        said = word(obstacle(connection, backlogs.listed(connection, final)[0]))
    assert "that of stuck" in said and "The index is down." in said
    assert f"arena tournament cancel {stuck}`" in said
    tournaments.cancel(ORGANISER, stuck)
    play_out(stuck + 1)
    assert field(final) == ["a@1", "b@1", "sound@1"]


def test_a_named_bot_that_was_retired_before_a_timed_start_is_listed_as_that(store):
    for name in "abc":
        active_bot(name)
    final = start("a", "b", "c", at=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    bots.retire(ORGANISER, "c")
    sql(store, "UPDATE tournaments SET entries_until = now(), created_at = now()")
    assert field(final) == ["a@1", "b@1"]
    assert [each.reason.code for each in tournaments.show(final).left_out] == ["left_out_retired"]


def test_a_timed_start_waits_until_every_web_server_has_read_what_came_before_it(store):
    active_bot("a"), active_bot("b")
    final = start(at=(datetime.now(UTC) + timedelta(days=1)).isoformat())
    until = datetime.now(UTC)
    sql(store, "UPDATE tournaments SET entries_until = %s, created_at = '2020-01-01'", [until])
    submissions.report_arrivals("idle", until + timedelta(seconds=1), [])
    submissions.report_arrivals("swamped", until - timedelta(seconds=1), [])
    assert field(final) == []
    submissions.report_arrivals("swamped", until + timedelta(seconds=1), [])
    assert field(final) == ["a@1", "b@1"]


def test_an_arrival_whose_web_server_died_is_not_waited_for(store):
    active_bot("a"), active_bot("b")
    submissions.report_arrivals("web", datetime.now(UTC), [datetime.now(UTC)])
    final = start()
    assert field(final) == []
    sql(store, "UPDATE arrivals SET seen_at = now() - interval '1 minute'")
    assert field(final) == ["a@1", "b@1"]


def test_the_order_of_arrival_decides_whatever_the_order_of_the_verdicts(store):
    now = datetime.now(UTC)
    fix = upload("bot", files="small", arrived_at=now)
    in_trial = take(fix.trial)
    large = upload("bot", files="large", arrived_at=now - timedelta(seconds=1))
    sql(store, "UPDATE tournaments SET bot_id = NULL")  # as if two workers had them at once
    for lease in [in_trial, take(large.trial)]:
        save(lease)
    assert bots.show_bot("bot").version == fix.version


def test_an_earlier_version_can_be_made_active_until_the_deadline(store):
    ana = participant("Ana")
    for files in ("first", "second"):
        play_out(upload("sota", ana, files).trial)
    in_trial = take(upload("sota", ana, "third").trial)
    assert bots.activate(ana, "sota@1").version == 1
    save(in_trial)  # it arrived before that choice
    assert bots.show_bot("sota").version == 1
    close()
    with pytest.raises(ConflictError, match="Submissions closed"):
        bots.activate(ana, "sota@2")


def test_after_the_deadline_a_bot_comes_back_only_with_the_entry_that_it_had(store):
    ana = participant("Ana")
    active_bot("entered", ana), active_bot("withdrawn", ana)
    bots.register_remote(ana, "far")
    bots.retire(ana, "withdrawn")
    close()
    bots.retire(ana, "entered"), bots.retire(ana, "far")
    assert bots.activate(ana, "entered").version == 1
    assert bots.register_remote(ana, "far").token
    with pytest.raises(ConflictError, match="Submissions closed"):
        bots.activate(ana, "withdrawn")


@pytest.mark.parametrize("retires", [False, True])
def test_coming_back_after_the_deadline_loses_no_upload_and_no_place_in_the_final(store, retires):
    ana = participant("Ana")
    active_bot("rival"), active_bot("sota", ana)
    in_trial = upload("sota", ana)
    close()
    if retires:
        bots.retire(ana, "sota")
    final = start()
    assert bots.activate(ana, "sota").version == 1
    play_out(in_trial.trial)
    assert field(final) == ["rival@1", "sota@2"] and bots.show_bot("sota").version == 2


def test_after_the_deadline_an_owner_cannot_undo_the_organisers_retirement(store):
    ana = participant("Ana")
    active_bot("copied", ana)
    close()
    bots.retire(ORGANISER, "copied"), bots.retire(ana, "copied")
    with pytest.raises(ConflictError, match="Submissions closed"):
        bots.activate(ana, "copied")
    assert bots.activate(ORGANISER, "copied").version == 1


def test_the_organiser_cannot_replace_a_participants_entry_by_its_name(store, hand_in):
    active_bot("greedy", participant("Ana"))
    with pytest.raises(ConflictError, match=r"Ana's bot.*--name"):
        hand_in(ORGANISER, "greedy")
    with pytest.raises(ConflictError, match="Ana's bot"):
        bots.register_remote(ORGANISER, "greedy")
    assert bots.show_bot("greedy").versions == 1


def test_an_upload_on_its_way_does_not_land_once_its_owner_is_revoked(store, hand_in):
    ana = participant("Ana")
    arrival = datetime.now(UTC)
    people.revoke_user(ORGANISER, "Ana")
    with pytest.raises(UnauthenticatedError):
        hand_in(ana, "sota", arrival=arrival)
    assert sql(store, "SELECT count(*) FROM bots") == [(0,)]


def test_a_lowered_limit_warns_the_organiser_and_still_takes_updates(store, hand_in):
    ana = participant("Ana")
    active_bot("one", ana), active_bot("two", ana)
    (warning,) = change_config(ORGANISER, {"bots_per_participant": 1}).warnings
    assert "Ana" in word(warning)
    assert hand_in(ana, "two", LAST_MOVE).version == 2
    with pytest.raises(ConflictError, match="you have one, two"):
        hand_in(ana, "three")


def test_only_a_worker_with_a_bots_runtime_takes_its_match(store):
    sql(store, "UPDATE versions SET runtimes = '{node}' WHERE id = %s", [active_bot("js")])
    active_bot("py")
    start()
    assert take(runtimes=["python", "java"]) is None
    assert take(runtimes=["python", "node"])
