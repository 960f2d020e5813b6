"""Every kind of tournament through every ending, and what each leaves behind."""

import pytest

from arena.i18n import word
from arena.server.admin.settings import change_config
from arena.server.bots import actions as bots
from arena.server.core.database import transaction
from arena.server.people.auth import reader
from arena.server.play import challenges
from arena.server.play.schemas import NewChallenge
from arena.server.submissions.actions import show_submission
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import progress, rankings, upkeep
from arena.server.tournaments.formats import one_stage
from arena.server.tournaments.formats.format import Stage
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, fail, play_out, save, start, take, upload


@pytest.fixture(autouse=True)
def _read_as_the_organiser():
    before = reader.set(ORGANISER)
    yield
    reader.reset(before)


def trial():
    return upload("subject").trial


def named():
    active_bot("subject")
    return start("subject", "rival")


def placement():
    active_bot("subject")
    change_config(ORGANISER, {"placement_games": 2})
    with transaction() as connection:
        upkeep._queue_placements(connection)
        query = "SELECT id FROM tournaments WHERE name = 'subject@1'"
        return connection.execute(query).fetchone()["id"]


def challenge():
    active_bot("subject")
    return challenges.challenge(ORGANISER, NewChallenge(mine="subject", rival="rival", games=2)).id


def finished(number, _):
    play_out(number)


def cancelled(number, _):
    in_play = take(number)
    tournaments.cancel(ORGANISER, number)
    assert not save(in_play)


def failed(number, _):
    fail(number)


def retried(number, _):
    fail(number)
    tournaments.retry(ORGANISER, number)
    play_out(number)


def not_plannable(number, monkeypatch):
    with monkeypatch.context() as patch:
        for format in (one_stage.RoundRobin, one_stage.AgainstItself, one_stage.AgainstEach):
            patch.setattr(format, "next_stage", lambda *_: 1 / 0)
        upkeep.keep_up()
    assert "ZeroDivisionError" in word(tournaments.show(number).failure)


def superseded(number, _):
    upkeep.keep_up()
    play_out(upload("subject", files="newer").trial)
    play_out(number)


def left_behind(number, database_url):
    shown = tournaments.show(number)
    assert (shown.secret is not None) == (shown.state in ("finished", "cancelled"))
    query = "SELECT count(*) FROM matches WHERE tournament_id = %s AND state <> 'finished'"
    ((unplayed,),) = sql(database_url, query, [number])
    queued = number in [each.id for each in progress.show_queue(ORGANISER).tournaments]
    outcome = [shown.state, f"{shown.games} games", f"{unplayed} matches left"]
    outcome += ["in the queue"] * queued + ["will be retried"] * bool(shown.retry_at)
    if shown.kind == "trial":
        verdict = show_submission(ORGANISER, 1)
        outcome.append(verdict.reason.code if verdict.reason else verdict.state)
    if shown.kind == "placement" and "subject" in rankings.show_rankings().placing:
        outcome.append("placing")
    return ", ".join([*outcome, f"version {bots.show_bot('subject').version}"])


AGAIN = "in the queue, will be retried"
ENDINGS = {
    (trial, finished): "finished, 4 games, 0 matches left, active, version 1",
    (trial, cancelled): "cancelled, 0 games, 0 matches left, trial_cancelled, version None",
    (trial, failed): f"failed, 0 games, 1 matches left, {AGAIN}, pending, version None",
    (trial, retried): "finished, 4 games, 0 matches left, active, version 1",
    (trial, not_plannable): f"failed, 0 games, 0 matches left, {AGAIN}, pending, version None",
    (trial, superseded): "cancelled, 0 games, 0 matches left, trial_superseded, version 2",
    (named, finished): "finished, 2 games, 0 matches left, version 1",
    (named, cancelled): "cancelled, 0 games, 0 matches left, version 1",
    (named, failed): "failed, 0 games, 1 matches left, in the queue, version 1",
    (named, retried): "finished, 2 games, 0 matches left, version 1",
    (named, not_plannable): "failed, 0 games, 0 matches left, in the queue, version 1",
    (named, superseded): "finished, 2 games, 0 matches left, version 2",
    (placement, finished): "finished, 2 games, 0 matches left, version 1",
    (placement, cancelled): f"cancelled, 0 games, 0 matches left, {AGAIN}, placing, version 1",
    (placement, failed): f"failed, 0 games, 1 matches left, {AGAIN}, placing, version 1",
    (placement, retried): "finished, 2 games, 0 matches left, version 1",
    (placement, not_plannable): f"failed, 0 games, 0 matches left, {AGAIN}, placing, version 1",
    (placement, superseded): "finished, 0 games, 0 matches left, placing, version 2",
    (challenge, finished): "finished, 2 games, 0 matches left, version 1",
    (challenge, cancelled): "cancelled, 0 games, 0 matches left, version 1",
    (challenge, failed): f"failed, 0 games, 1 matches left, {AGAIN}, version 1",
    (challenge, retried): "finished, 2 games, 0 matches left, version 1",
    (challenge, not_plannable): f"failed, 0 games, 0 matches left, {AGAIN}, version 1",
    (challenge, superseded): "finished, 2 games, 0 matches left, version 2",
}


@pytest.mark.parametrize(("kind", "ending"), ENDINGS)
def test_what_each_ending_leaves_behind(store, monkeypatch, kind, ending):
    active_bot("rival")
    number = kind()
    ending(number, monkeypatch)
    assert left_behind(number, store) == ENDINGS[kind, ending]

    if AGAIN in ENDINGS[kind, ending]:  # and when its time comes, with nobody asking, it recovers
        sql(store, "UPDATE tournaments SET retry_at = now() WHERE retry_at IS NOT NULL")
        upkeep.keep_up()
        play_out(None)
        assert progress.show_queue(ORGANISER).tournaments == []
        assert bots.show_bot("subject").version == 1
        assert rankings.show_rankings().placing == []
        query = "SELECT count(*) FROM tournaments WHERE name <> 'rival@1' AND games_played > 0"
        assert sql(store, query) == [(1,)]


def test_each_further_failure_doubles_the_wait(store):
    number, waits = trial(), []
    for _ in range(3):
        fail(number)
        query = "SELECT extract(epoch FROM retry_at - ended_at) FROM tournaments"
        waits.append(sql(store, query)[0][0])
        assert "The index is down." in word(show_submission(ORGANISER, 1).waiting_for)
        tournaments.retry(ORGANISER, number)
    assert waits == [2, 4, 8]


@pytest.mark.parametrize("damage", ["games_per_table = -2", """rules = '{"players": 9}'"""])
def test_a_tournament_that_cannot_be_planned_fails_alone(store, damage):
    active_bot("a"), active_bot("b")
    broken, sound = start(), start()
    sql(store, f"UPDATE tournaments SET {damage} WHERE id = %s", [broken])
    play_out(sound)
    assert [progress.show_progress(each).state for each in (broken, sound)] == [
        "failed",
        "finished",
    ]


def test_a_format_is_asked_for_each_next_stage_with_the_results(store, monkeypatch):
    def winner_stays_on(self, field, results):
        if len(results) == field.size - 1:
            return None
        table, summary = results[-1].matches[0] if results else ([0], {"wins": [1]})
        winner = table[summary["wins"].index(max(summary["wins"]))]
        return Stage([(winner, len(results) + 1)], field.games)

    monkeypatch.setattr(one_stage.RoundRobin, "next_stage", winner_stays_on)
    for name in "abcd":
        active_bot(name)
    number = start()
    for winner in (1, 0, 1):
        assert tournaments.show(number).secret is None
        save(take(), winner)
    played = sql(store, "SELECT number, stage, entrants FROM matches ORDER BY id")
    assert played == [(0, 0, [0, 1]), (1, 1, [1, 2]), (2, 2, [1, 3])]
    shown = tournaments.show(number)
    assert (shown.state, shown.games, shown.games_planned) == ("finished", 6, 6)
