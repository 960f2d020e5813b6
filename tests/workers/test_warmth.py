from types import SimpleNamespace

import pytest

from arena.server.admin.settings import change_config
from arena.server.core.database import transaction
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.server.tournaments.queries import workers
from tests.harness import sql
from tests.stored import ORGANISER, active_bot, participant, save, start, upload
from tests.uploads import FIRST_MOVE
from tests.workers.test_playing import hand_in, host, play  # noqa: F401 (`host` is a fixture)
from workers import warmth
from workers.slots import Slots
from workers.warmth import WorkerBudget


@pytest.fixture
def become(monkeypatch):
    """Go on as one of a worker's processes."""
    process = SimpleNamespace(index=0)
    monkeypatch.setattr(warmth, "current_process", lambda: process)
    return lambda number: setattr(process, "index", number)


def test_a_workers_processes_together_hold_no_more_than_its_slots_shares(become):
    budget = WorkerBudget(slots=2, processes=4)
    budget.megabytes = 100

    def granted(process, megabytes):
        become(process)
        return budget.grant(megabytes << 20) >> 20

    assert [granted(0, 150), granted(1, 70), granted(2, 70), granted(3, 70)] == [100, 70, 30, 0]
    assert [granted(0, 0), granted(3, 70)] == [0, 70]


def test_a_slot_stays_with_the_process_that_has_its_bots_warm(host, become):  # noqa: F811
    slots = Slots(host)

    def lease(process):
        upkeep.keep_up()
        become(process)
        return slots.lease_next()

    active_bot("a"), active_bot("b")
    final = start("a", "b", games=200)
    first = lease(0)
    assert lease(1) is None
    trial = upload("hers", participant("Ana")).trial
    tried = lease(1)
    assert tried.tournament_id == trial

    save(first)
    assert lease(0).tournament_id == final
    save(tried)
    assert lease(1) is None
    become(0), slots.leave()
    assert lease(1).tournament_id == final


@pytest.mark.parametrize(("size", "at_once"), [(1, 1), (2, 1), (3, 2), (8, 4)])
def test_one_owners_trials_take_half_of_a_workers_slots(host, become, size, at_once):  # noqa: F811
    host.slots = size
    slots, ana = Slots(host), participant("Ana")
    change_config(ORGANISER, {"bots_per_participant": 5})
    hers = [upload(f"hers{number}", ana).trial for number in range(5)]
    upkeep.keep_up()
    leased = [become(process) or slots.lease_next() for process in range(at_once + 1)]
    assert [lease and lease.tournament_id for lease in leased] == [*hers[:at_once], None]

    with transaction() as connection:
        workers.report(connection, host.name, "worker", size, None, {})
    assert tournaments.show(hers[at_once]).waiting_for.code == "wait_for_owners_trials"
    his = upload("his", participant("Bo")).trial
    upkeep.keep_up()
    assert slots.lease_next().tournament_id == his


def test_a_worker_keeps_bots_warm_but_not_from_a_private_tournament(store, host, tmp_path):  # noqa: F811
    def loads_bots(private):
        tournament = start("sota", "caballo")
        sql(store, "UPDATE tournaments SET private = %s WHERE id = %s", [private, tournament])
        play(host)
        query = """SELECT output FROM matches LEFT JOIN logs ON id = match_id
                   WHERE tournament_id = %s AND state = 'finished'"""
        [(output,), *_] = sql(store, query, [tournament])
        return "loaded" in str(output)

    with host.pool:
        for name in ("sota", "caballo"):
            hand_in(tmp_path, {"bot.py": f"print('loaded')\n{FIRST_MOVE}"}, name)
            play(host)
        assert not host.warm_versions()  # a trial sees a bot's whole life
        assert [loads_bots(private) for private in (False, True, False)] == [True, False, True]
        assert sorted(host.warm_versions()) == [1, 2]
