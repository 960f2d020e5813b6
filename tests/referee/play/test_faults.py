import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest

from referee.launch import Launcher, Program
from referee.links import running
from referee.links.hosted import Hosted
from referee.links.link import POLL_SECONDS
from tests.matches import BOTS, bot, faults, honest, kinds, log, play, told, written

SHORT = (0.05, 0.25)


@pytest.mark.parametrize(
    ("mode", "kind", "cause"),
    [
        ("illegal", "illegal", "which is not a legal move"),
        ("error", "error", "KeyError: 'no luck'"),
        ("crash", "crash", "status 3. Its last output:\nlast words"),
        ("hang", "timeout", "Its clock ran out"),
        ("babble", "timeout", "Its clock ran out"),
    ],
)
def test_one_fault_in_200_games_costs_that_game_and_the_rival_nothing(mode, kind, cause):
    result = play(bot("faulty.py", mode, 77), honest(), games=200, clock=SHORT, target=5)
    assert kinds(result) == {77: kind} and not faults(result, bot=1)
    detail, game = told(result, 77), result.games[77]
    assert cause in detail and re.match(r"Hand: \d.*Table: .*Legal moves: \d", detail)
    assert game.places[game.seating.index(0)] == 2
    assert len(result.tallies[0].output) < 200_000


@pytest.mark.parametrize(("mode", "cause"), [("blank", "no move_index"), ("far", "the last is")])
def test_an_answer_that_names_no_move_is_illegal(mode, cause):
    result = play(bot("plain.py", 4, mode), honest())
    assert kinds(result) == {0: "illegal", 1: "illegal"} and cause in told(result)


def test_a_flood_of_messages_is_illegal():
    result = play(bot("plain.py", 1, "flood"), honest(), clock=(1, 30))
    assert kinds(result) == {0: "illegal", 1: "illegal"} and "flooded" in told(result)


def test_a_bot_that_always_hangs_is_given_up_after_six_restarts_and_not_waited_for_again():
    result = play(bot("faulty.py", "hang"), honest(), games=200, clock=SHORT)
    assert list(kinds(result).values()) == ["timeout"] * 200 and not faults(result, bot=1)
    assert result.tallies[0].output.count("hanging at") == 7


@pytest.mark.parametrize("batch", [1, 500])
def test_a_hang_is_caught_within_the_cap_and_two_polls_at_any_batch_size(batch):
    result = play(bot("plain.py", batch, "hang"), honest(), games=200, clock=(0.1, 0.5), restarts=0)
    assert set(kinds(result).values()) == {"timeout"} and "on its first move" in told(result)
    assert result.tallies[0].seconds <= 0.6 + 2 * POLL_SECONDS


@contextmanager
def one_crowded_core():
    """The referee and its bots share one core with three busy processes."""
    cores = os.sched_getaffinity(0)
    with ExitStack() as load:
        os.sched_setaffinity(0, [min(cores)])
        load.callback(os.sched_setaffinity, 0, cores)
        for _ in range(3):
            spin = [sys.executable, "-c", "while True: pass"]
            load.callback(load.enter_context(subprocess.Popen(spin, start_new_session=True)).kill)
        yield


@pytest.mark.slow
def test_on_a_loaded_machine_a_bot_is_neither_timed_out_nor_shown_as_slow():
    with one_crowded_core():
        result = play(bot("faulty.py", "think"), honest(pool=None), games=6, clock=(0.006, 0.2))
    thinker, quick = result.tallies
    assert thinker.decisions > 200 and not faults(result) and "[referee]" not in log(result)
    assert quick.seconds < thinker.seconds / 2 and thinker.seconds > 0.002 * thinker.decisions


def test_waiting_for_a_core_is_not_charged_at_start_up(monkeypatch, tmp_path):
    monkeypatch.setattr(running, "START_SECONDS", 1.5)
    code = "import time\nwhile time.process_time() < 0.5: pass\nfrom arena.sdk import run\nrun(id)"
    with one_crowded_core():
        result = play(written(tmp_path, code), honest(), games=1)
    assert kinds(result) == {0: "illegal"}  # it got as far as answering


def test_waiting_for_a_busy_referee_is_not_charged_at_start_up(monkeypatch):
    admit = running.RunningBot._admit

    def admit_late(self, *joined):
        until = time.thread_time() + 3 * (self.program.name == "late")
        while time.thread_time() < until:
            pass
        admit(self, *joined)

    monkeypatch.setattr(running, "START_SECONDS", 2)
    monkeypatch.setattr(running.RunningBot, "_admit", admit_late)
    late = honest(pool=None)
    late = replace(late, program=replace(late.program, name="late"))
    assert not faults(play(late, honest(), games=1))


def test_a_start_that_stalls_once_costs_no_game(monkeypatch, tmp_path):
    monkeypatch.setattr(running, "START_SECONDS", 2)
    code = f"""
import os, signal
if not os.path.exists({str(stalled := tmp_path / "stalled")!r}):
    os.mkdir({str(stalled)!r})
    signal.pause()
from arena.sdk import run
run(lambda turn: turn.legal_moves[0])"""
    assert not faults(play(written(tmp_path, code), honest(), games=2)) and stalled.exists()


def test_a_bot_that_never_connects_is_absent(monkeypatch):
    monkeypatch.setattr(running, "START_SECONDS", 1.5)
    result = play(bot("faulty.py", "silent"), honest(), games=4)
    assert list(kinds(result).values()) == ["absent"] * 4
    assert log(result).count("did not join") == 1


def test_a_bot_that_ends_without_joining_is_told_to_call_run():
    result = play(bot("faulty.py", "quit"), honest())
    assert kinds(result)[0] == "absent" and "run(choose)" in told(result)


def test_a_program_that_cannot_start_is_the_bots_crash():
    missing = Hosted(Program("x", BOTS, ["no-such-program"]), Launcher())
    result = play(missing, honest())
    assert kinds(result)[0] == "crash" and "Cannot run no-such-program" in told(result)


def test_with_three_sides_the_others_play_on_after_a_fault():
    result = play(bot("faulty.py", "error"), honest(), honest(), games=6, players=3)
    for game in result.games:
        assert len(game.faults) == 1 and game.places[game.seating.index(0)] == 3
        assert game.scores[game.places.index(1)] >= 21


def test_a_partners_fault_is_the_sides():
    result = play(bot("faulty.py", "error"), honest(), players=4, teams=True)
    assert [game.places[game.seating.index(0)] for game in result.games] == [2, 2]
