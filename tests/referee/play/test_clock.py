import pytest

from referee.launch.tree import OWN_THREADS, Usage
from referee.plan.matches import TimeControl
from referee.play.clock import Clock


def polls_until_timeout(cpu, wait, step=0.1, allowance=0.0, referee=0.0):
    """For a bot that never answers, and uses so much CPU and waits so long in each poll."""
    usage = [Usage()]
    clock = Clock(TimeControl(0.1, 1.95), lambda: usage[0], allowance)
    clock.start(0)
    for polls in range(1, 1000):
        usage[0] = Usage(cpu * polls, wait * polls, referee * polls)
        clock.charge(step * polls)
        if clock.expired:
            return polls
    return None


def test_a_bot_that_sleeps_or_computes_is_charged_alike():
    assert polls_until_timeout(cpu=0, wait=0) == polls_until_timeout(cpu=0.1, wait=0) == 21


def test_time_spent_waiting_for_a_core_is_free():
    assert polls_until_timeout(cpu=0.04, wait=0.06) == 52


def test_two_cores_cost_twice():
    assert polls_until_timeout(cpu=0.2, wait=0) == 11


def test_a_bot_with_a_fifteenth_of_a_core_can_spend_its_whole_balance():
    assert polls_until_timeout(cpu=0.1 / 15, wait=1.4 / 15) == 308


def test_five_times_the_cap_is_a_timeout_regardless_and_waiting_for_a_core_counts_a_fifth():
    assert polls_until_timeout(cpu=0, wait=0, referee=0.1) == 103
    assert polls_until_timeout(cpu=0, wait=0.1) == polls_until_timeout(cpu=0, wait=0.8) == 513


def test_a_stall_of_the_referee_is_not_charged():
    assert polls_until_timeout(cpu=0, wait=0, step=60) == 11


def test_time_in_which_the_referee_was_busy_is_free_but_the_bots_cpu_never_is():
    assert polls_until_timeout(cpu=0, wait=0, referee=0.06) == 52
    assert polls_until_timeout(cpu=0.1, wait=0, referee=0.1) == 21


@pytest.mark.parametrize(
    ("each_answer", "shown"),
    [(Usage(0.001, 0.006), 0.001), (Usage(0.015), 0.015), (Usage(0, 0, 0.001), 0.014)],
    ids=["waiting for a core", "computing", "sleeping"],
)
def test_the_time_shown_is_the_bots_own(each_answer, shown):
    usage = [Usage()]
    clock = Clock(TimeControl(), lambda: usage[0], 0)
    for answer in range(100):
        clock.start(answer * 0.02)
        usage[0] = Usage(*((answer + 1) * part for part in each_answer))
        clock.charge(answer * 0.02 + 0.015)
        clock.credit(1)
        clock.stop()
    assert clock.own_seconds() == pytest.approx(100 * shown)


def test_a_round_trips_allowance_is_free():
    assert polls_until_timeout(cpu=0, wait=0, allowance=0.5) == 26


def test_answers_add_time_up_to_the_cap_and_a_stopped_clock_stands_still():
    clock = Clock(TimeControl(0.1, 2), Usage, 0)
    clock.start(0)
    clock.charge(0.15)
    clock.credit(1)
    clock.stop()
    clock.charge(50)
    assert clock.balance == pytest.approx(2.05)
    clock.credit(30)
    assert clock.balance == 2.1


def test_all_the_referees_threads_are_read_once_the_balance_is_at_stake(monkeypatch):
    asked = []
    monkeypatch.setattr(OWN_THREADS, "read_all_next", lambda: asked.append(1))
    assert polls_until_timeout(cpu=0, wait=0) == 21 and len(asked) == 21 - 5
