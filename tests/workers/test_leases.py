"""Exactly-once results, on the real store, with the steps of two workers interleaved by hand."""

import pytest

from arena.server.core.database import transaction
from arena.server.core.rows import one
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import attempts, upkeep
from arena.server.tournaments.queries import backlogs, leases
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, save, start, take


@pytest.fixture
def tournament(store):
    active_bot("a"), active_bot("b")
    return start()


def test_only_the_current_attempt_writes_and_only_once(tournament, store):
    stale = take(seconds=0)
    assert take() is None and not save(stale)
    attempts.put_back(stale, attempts.OUTAGE)
    current = take()
    attempts.put_back(stale)
    attempts.drop(stale)
    assert take() is None
    assert [save(stale), save(current), save(current)] == [False, True, False]
    assert sql(store, "SELECT count(*) FROM games") == [(2,)]
    assert tournaments.show(tournament).state == "finished"


def test_nothing_is_written_once_the_secret_is_out(tournament):
    lease = take()
    assert tournaments.cancel(ORGANISER, tournament).secret
    assert not save(lease) and tournaments.show(tournament).games == 0


def test_the_matches_whose_bots_are_warm_are_leased_first(store):
    versions = [active_bot(name) for name in "abcd"]
    start(*"abcd")
    assert take().entrants == [0, 1]

    def take_with(*warm):
        able = leases.Abilities(True, warm=[versions[each] for each in warm])
        with transaction() as connection:
            return leases.take(connection, "worker", 60, able).entrants

    assert [take_with(1, 3), take_with(3), take_with()] == [[1, 3], [2, 3], [1, 2]]


@pytest.mark.parametrize("analysed", [False, True])
def test_a_lease_reads_few_of_the_matches_that_wait_and_progress_reads_them_once(store, analysed):
    def rows_read(work):
        query = """SELECT seq_tup_read + idx_tup_fetch AS rows FROM pg_stat_xact_user_tables
                   WHERE relname = 'matches'"""
        with transaction() as connection:
            before = one(connection, query)["rows"]
            assert work(connection)
            return one(connection, query)["rows"] - before

    for number in range(120):
        active_bot(str(number))
    tournament = start()
    upkeep.keep_up()
    if analysed:
        sql(store, "ANALYZE")
    able = leases.Abilities(True)
    assert rows_read(lambda connection: leases.take(connection, "worker", 60, able)) < 1100
    assert (
        rows_read(lambda connection: backlogs.listed(connection, tournament)) < 120 * 119 / 2 + 50
    )
