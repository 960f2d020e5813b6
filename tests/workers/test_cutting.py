"""Matches are cut for idle slots, on the real store. test_recovery.py kills workers meanwhile."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.i18n import word
from arena.server.bots.queries import logs
from arena.server.core.database import transaction
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import attempts, cutting, upkeep
from arena.server.tournaments.progress import show_progress
from arena.server.tournaments.queries import leases, workers
from arena.server.tournaments.queries import tournaments as rows
from referee.messages import verbatim
from referee.results import Fault
from referee.rules import Rules
from tests.harness import sql, wait_until
from tests.stored import ORGANISER, active_bot, play_out, save, start, take, upload

WAITS = """SELECT 1 FROM pg_stat_activity
           WHERE datname = current_database() AND wait_event_type = 'Lock'"""


@pytest.fixture
def with_slots(store):
    """Two bots that think for 10 ms, and a worker. Returns their versions."""

    def ready(slots):
        versions = [active_bot("a"), active_bot("b")]
        sql(store, "UPDATE versions SET seconds_per_move = 0.01")
        with transaction() as connection:
            workers.report(connection, "worker", "worker", slots, None, {})
        sql(store, "UPDATE workers SET seen_at = now() + interval '1 day'")  # it reports only once
        return versions

    return ready


@pytest.mark.parametrize(
    ("games", "share", "seconds_per_move", "players", "kept"),
    [
        (50, 12.5, 0.01, 2, 14),
        (50, 40, 0.01, 2, 50),  # it ends about when the others do
        (50, 1, 0.02, 2, 2),
        (50, 1, 0.01, 2, 4),
        (50, 1, 0.002, 2, 14),  # shorter parts would mostly start bots
        (1000, 10, 0.00002, 2, 1000),
        (48, 1, 1, 3, 6),
        (24, 1, 1, 4, 24),
    ],
)
def test_a_part_is_about_a_slots_share(games, share, seconds_per_move, players, kept):
    assert cutting.games_to_keep(games, share, seconds_per_move, Rules(players=players)) == kept


@pytest.mark.parametrize(
    ("slots", "sizes"),
    [(1, [50]), (2, [50] * 2), (16, [14] * 4 + [12] * 12), (64, [4] * 48 + [2] * 4)],
)
def test_a_final_is_shared_out_and_ends_as_the_same_matches(store, with_slots, slots, sizes):
    with_slots(slots)
    final = start("a", "b", games=200)
    taken = [lease for _ in range(slots) if (lease := take())]
    assert [lease.games for lease in taken] == sizes
    assert all(map(save, reversed(taken)))
    play_out(final)
    query = """SELECT m.number, games, summary->'wins', array_agg(g.number ORDER BY g.number)
               FROM matches m LEFT JOIN games g ON g.match_id = m.id GROUP BY m.id ORDER BY 1"""
    assert sql(store, query) == [(number, 50, [50, 0], [*range(50)]) for number in range(4)]
    assert (tournaments.show(final).state, tournaments.show(final).games) == ("finished", 200)


def test_neither_a_trial_nor_a_match_on_the_same_deals_is_cut(store, with_slots):
    with_slots(64)
    waiting = [start("a", gauntlet=["b"], same_deals=True, games=48), upload("c").trial]
    sql(store, "UPDATE versions SET seconds_per_move = 1")
    assert [take(each).is_part for each in waiting] == [False, False]


def test_slots_that_play_for_others_are_not_idle(with_slots):
    with_slots(2)
    take(start("a", "b"))
    assert not take(start("a", "b", games=48)).is_part


def test_a_part_is_stored_once_and_shown_only_with_its_whole_match(store, with_slots):
    versions = with_slots(2)
    final = start("a", "b", games=8)
    first, stale = take(), take(seconds=0)
    crash = Fault(0, "crash", 0, 0, verbatim("It crashed."))
    assert save(first, faults=(crash,), printed="one\n") and not save(first)

    def shown():
        with transaction() as connection:
            outputs = logs.outputs(connection, versions[:1], 9, ORGANISER)
            faults = logs.faults(connection, versions, 9, ORGANISER)[1]
        return [word(each.text).split() for each in outputs], faults, tournaments.show(final).games

    assert shown() == ([], 0, 0) and show_progress(final).games_done == 4
    attempts.put_back(stale, attempts.OUTAGE)
    again = take()
    assert again.numbers == stale.numbers == range(4, 8)
    assert [save(stale), save(again, printed="two\n"), save(again)] == [False, True, False]
    assert shown() == ([["one", "two"]], 4, 8)


def test_cancelling_leaves_nothing_of_a_match_that_is_being_cut(store, with_slots):
    with_slots(3)
    final = start("a", "b", games=12)
    assert save(take(), printed="one\n")
    upkeep.keep_up()
    with ThreadPoolExecutor() as threads, transaction() as connection:
        lease = leases.take(connection, "worker", 60, leases.Abilities(True))
        assert cutting.share_out(connection, lease).games < lease.games
        threads.submit(tournaments.cancel, ORGANISER, final)
        wait_until(lambda: sql(store, WAITS))
    assert tournaments.show(final).state == "cancelled"
    assert [sql(store, f"TABLE {each}") for each in ("matches", "games", "logs")] == [[], [], []]


def test_games_are_written_before_the_tournament_is_locked(store, with_slots):
    with_slots(1)
    final, lease = start("a", "b"), take()
    with ThreadPoolExecutor() as threads, transaction() as connection:
        rows.get(connection, final, lock=True)
        saved = threads.submit(save, lease)
        wait_until(lambda: sql(store, WAITS))
        assert sql(store, "SELECT pg_relation_size('games') > 0") == [(True,)]
    assert saved.result()
