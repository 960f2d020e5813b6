import platform
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from arena.stack.programs import bubblewrap
from referee.launch import Launcher, Limits
from referee.launch.process import wait_for_end
from referee.launch.sandbox import Sandbox
from referee.links.budget import Budget
from referee.links.pool import Pool
from referee.play.match import play_match
from referee.records.packing import unpack
from tests.harness import wait_until
from tests.matches import bot, honest, log, spec


@pytest.fixture
def pool():
    with Pool(idle_seconds=600) as pool:
        yield pool


def match(number, games=2, **terms):
    return replace(spec(games, target=1, **terms), number=number)


def witness(pool, mode="play", **options):
    return bot("witness.py", mode, pool=pool, **options)


def said(result, verb):
    """Who said it, of which game and seat."""
    lines = [line.split() for tally in result.tallies for line in tally.output.splitlines()]
    return [tuple(line[1:]) for line in lines if line[0] == verb]


def processes(script="witness.py", parent=None):
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if child.status() != psutil.STATUS_ZOMBIE and child.cmdline()[1:2] == [script]:
                found.append(child)
    return found


def sandboxed(**limits):
    return Launcher(Limits(**limits), Sandbox(bubblewrap(print)))


@pytest.mark.parametrize("table", [{}, {"players": 4, "teams": True}], ids=["two", "teams"])
def test_no_process_sees_a_deal_twice_in_rotations_retries_or_same_deals(pool, table):
    first, second, third = (match(number, **table) for number in range(3))
    specs = [first, second, second, replace(third, deals_of=0), match(3, **table)]
    decks, newcomers = defaultdict(list), []
    for each in specs:
        result = play_match(each, [witness(pool), honest(pool=pool)])
        known = len(decks)
        for process, game_id, _ in said(result, "saw"):
            game = result.games[int(game_id.rpartition("-")[2])]
            decks[process].append(unpack(game.rounds, 2)[0].deck)
        newcomers.append((len(decks) - known) // each.rules.players)
    assert all(len(seen) == len(set(seen)) for seen in decks.values())
    assert newcomers == [1, 0, 1, 1, 0]  # on the same deals every process is fresh


def test_a_process_that_has_played_in_a_private_tournament_plays_in_no_other(pool):
    used = []
    for number, private_to in enumerate([None, 7, 7, None, 8]):
        table = [witness(pool, private_to=private_to), honest(pool=pool)]
        used.append({process for process, *_ in said(play_match(match(number), table), "saw")})
    assert used[0] == used[1] == used[2] and used[3] == used[4]
    assert used[2].isdisjoint(used[3])


def test_warm_bots_play_the_games_that_fresh_ones_do_and_each_log_is_its_own_matchs(pool):
    table = [witness(pool, "dawdle"), bot("plain.py", 8, "play", pool=pool)]
    for number in range(3):
        for idle in processes():  # as if a thread of its own had printed while it was being frozen
            Path(f"/proc/{idle.pid}/fd/1").write_text("late 1-9-9\n")
        result = play_match(match(number, games=4), table)
        ids = {f"1-{number}-{game}" for game in range(4)}
        for tally in result.tallies:
            lines = [line.split() for line in tally.output.splitlines()]
            assert {word for line in lines for word in line if word.startswith("1-")} == ids
            assert sum(line[0] == "ended" for line in lines) == 4
    assert len(processes()) == len(processes("plain.py")) == 2
    assert result.games == play_match(match(2, games=4), [honest(), honest()]).games


@pytest.mark.parametrize("mode", ["crash", "raise", "hang"])
def test_a_failure_of_a_reused_process_forfeits_nothing_and_spends_no_restart(pool, mode):
    table = [witness(pool, mode), honest(pool=pool)]
    for number in range(2):
        result = play_match(match(number, clock=(0.1, 0.3)), table, restarts=0)
        assert not any(game.faults for game in result.games)
    assert "a fresh one takes its turns" in log(result)


def test_a_bot_that_leaks_memory_across_matches_forfeits_nothing(pool):
    table = [witness(pool, "leak", launcher=sandboxed(memory_mb=128)), honest(pool=pool)]
    results = [play_match(match(number), table, restarts=0) for number in range(5)]
    assert not any(game.faults for result in results for game in result.games)
    assert 2 < len({process for result in results for process, *_ in said(result, "saw")}) < 10
    assert not any("[referee]" in log(result) for result in results)  # replaced between games


def test_an_idle_bot_gets_no_cpu_and_one_that_dies_while_idle_forfeits_nothing(pool):
    table = [witness(pool, "ponder", launcher=sandboxed()), honest(pool=pool)]
    play_match(match(0), table)
    idle = processes()
    assert len(idle) == 2 and wait_until(lambda: all(p.status() == "stopped" for p in idle))
    before = [each.cpu_times() for each in idle]
    play_match(match(1), [honest(pool=pool)] * 2)
    assert [each.cpu_times() for each in idle] == before
    for each in idle:
        each.kill()
    assert not any(game.faults for game in play_match(match(2), table, restarts=0).games)

    thawed, frozen = processes()
    thawed.resume()  # as its own timer could
    wait_until(lambda: processes() == [frozen])


def test_the_pool_keeps_within_its_budget_and_empties_when_idle():
    with Pool(Budget(megabytes=100), idle_seconds=600) as pool:
        play_match(match(0), [witness(pool, "leak")] * 2)
        assert 0 < pool.memory <= 100 << 20 and 0 < len(processes()) < 4
    with Pool(idle_seconds=0.1) as pool:
        play_match(match(0), [witness(pool), honest(pool=pool)])
        assert wait_until(lambda: not processes() and not pool.memory)


def test_idle_bots_make_way_when_the_machine_runs_short_of_memory(pool, monkeypatch):
    play_match(match(0), [witness(pool), honest(pool=pool)])
    assert pool.memory
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100 << 20))
    wait_until(lambda: not pool.memory and not processes())


def test_no_sandbox_is_kept_where_it_would_use_up_the_processes_of_others(pool, monkeypatch):
    monkeypatch.setattr(platform, "release", lambda: "5.4.0-216-generic")
    play_match(match(0), [witness(pool, launcher=sandboxed()), honest(pool=pool)])
    assert {program.name for program in pool.programs()} == {"faulty.py"}


def test_the_users_own_bot_returns_from_run_when_the_pool_closes():
    lines = []
    launcher = Launcher(echo=lambda _, line: lines.append(line.split()[0]))
    with Pool(idle_seconds=600) as pool:
        play_match(match(0), [witness(pool, launcher=launcher), honest(pool=pool)])
        assert "left" not in lines
    assert lines.count("left") == 2


def test_frozen_bots_die_with_a_killed_referee_in_a_sandbox_or_not():
    script = """
from tests.referee.links.test_pool import *
pool = Pool(idle_seconds=600)
play_match(match(0), [witness(pool), witness(pool, launcher=sandboxed())])
print(flush=True)
input()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    root = Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", script], cwd=root, **pipes) as referee:
        referee.stdout.readline()
        idle = processes(parent=referee.pid)
        referee.kill()
    assert len(idle) == 4
    assert wait_for_end(idle, 60)
