"""A Swiss is paired outside any transaction."""

import threading
from concurrent.futures import ThreadPoolExecutor

import networkx
import pytest

from arena.i18n import word
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, play_out, save, start, take, upload


@pytest.fixture
def swiss(store):
    """Its first stage has been played."""
    for name in "abcd":
        active_bot(name)
    number = start(*"abcd", format="swiss")
    for lease in [take(number), take(number)]:
        save(lease)
    return number


def test_a_slow_pairing_holds_up_no_trial_and_no_cancelling(store, swiss, monkeypatch):
    begun, may_end, search = threading.Event(), threading.Event(), networkx.min_weight_matching

    def slowly(graph):
        begun.set()
        may_end.wait()
        return search(graph)

    monkeypatch.setattr(networkx, "min_weight_matching", slowly)
    with ThreadPoolExecutor(1) as worker:
        pairing = worker.submit(upkeep.keep_up)
        try:
            assert begun.wait(60)
            in_transaction = """SELECT query FROM pg_stat_activity
                                WHERE datname = current_database() AND state LIKE 'idle in%'"""
            assert sql(store, in_transaction) == []
            play_out(trial := upload("new").trial)
            assert tournaments.show(trial).state == "finished"
            tournaments.cancel(ORGANISER, swiss)
        finally:
            may_end.set()
    pairing.result()
    assert tournaments.show(swiss).state == "cancelled" and take(swiss) is None


def test_a_pairing_that_fails_is_shown_stops_nothing_else_and_can_be_retried(swiss, monkeypatch):
    def out_of_memory(graph):
        raise MemoryError("No room for the graph")

    with monkeypatch.context() as patch:
        patch.setattr(networkx, "min_weight_matching", out_of_memory)
        play_out(trial := upload("new").trial)
        assert tournaments.show(trial).state == "finished"
        failed = tournaments.show(swiss)
        assert failed.state == "failed" and "No room for the graph" in word(failed.failure)
    tournaments.retry(ORGANISER, swiss)
    play_out(swiss)
    assert (tournaments.show(swiss).state, tournaments.show(swiss).games) == ("finished", 8)
