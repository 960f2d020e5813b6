"""`match` with more bots than seats, with a broken bot, and with Ctrl-C, as `compare` too."""

import json
import os
import signal
import subprocess
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from arena.local import waves
from tests.harness import wait_until
from tests.referee.play.test_advice import CHOOSING

MARKS_ITS_MATCHES = """
from functools import cache
from arena.sdk import run
mark = cache(lambda match: open({path!r} + match, "w").close())
run(lambda turn: mark(turn.game_id.split("-")[1]) or turn.legal_moves[0])
"""
STALLS_IN_ITS_THIRD_GAME = """
import time
from arena.sdk import run
games = set()
def start(turn):
    games.add(turn.game_id)
    if len(games) == 3:
        open({path!r} + "0", "w").close()
        time.sleep(600)
run(lambda turn: turn.legal_moves[0], on_game_start=start)
"""
CATCHES_AN_ERROR = """
import traceback
try:
    try:
        1 / 0
    except ZeroDivisionError:
        raise ValueError("second")
except ValueError:
    traceback.print_exc()
print("loaded")
"""


def test_more_bots_than_seats_play_every_pairing_and_a_fault_is_its_own_bots(cli):
    Path("broken.py").write_text("from arena.sdk import run\nrun(lambda turn: 1 / 0)")
    bots = "greedy", "random", "broken.py"
    options = "--players", 2, "--games", 2, "--target", 1, "--records", "games"
    done = cli.run("match", *bots, *options)
    assert "Score against each rival" in done.stdout and "one table" not in done.stderr
    assert done.stderr.count("forfeited") == 1 and "broken forfeited 4 games" in done.stderr
    games = [json.loads(line) for line in Path("games").read_text().splitlines()]
    pairings = combinations(["broken", "greedy", "random"], 2)
    assert Counter(tuple(sorted(game["seats"])) for game in games) == dict.fromkeys(pairings, 2)
    assert all(g["seats"][f["seat"]] == "broken" for g in games for f in g["faults"])
    assert cli.json("verify", "games")["games"] == 6


def test_bots_that_share_a_table_unasked_are_told_how_to_play_a_league(cli):
    command = "match", "greedy", "random", "random", "--games", 1, "--target", 1, "--jobs", 1
    assert "The 3 bots share one table" in cli.run(*command).stderr


def interrupted(cli, *arguments, in_match, bot=MARKS_ITS_MATCHES):
    """The command's JSON, after a Ctrl-C while the match of this number is in play."""
    Path("marks.py").write_text(bot.format(path=str(Path("match-").resolve())))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with cli.spawn(
        *arguments, "--no-sandbox", "--json", start_new_session=True, **pipes
    ) as command:
        try:
            wait_until(Path(f"match-{in_match}").exists)
            os.killpg(command.pid, signal.SIGINT)
            out, err = command.communicate(timeout=60)
        finally:
            command.kill()
    assert command.returncode == 130 and "Stopped. These are" in err and "Traceback" not in err
    return json.loads(out)


@pytest.mark.parametrize(("jobs", "in_match"), [(1, 1), (2, 4)])
@pytest.mark.slow
def test_ctrl_c_shows_the_standings_of_exactly_the_games_in_the_records(cli, jobs, in_match):
    options = "--games", 1_000_000, "--target", 1, "--jobs", jobs, "--records", "games.gz"
    shown = interrupted(cli, "match", "marks.py", "random", *options, in_match=in_match)
    assert shown["interrupted"] and [line["faults"] for line in shown["rankings"]] == [0, 0]
    assert 0 < shown["games"] == cli.json("verify", "games.gz")["games"]


def test_ctrl_c_leaves_a_comparison_undecided_with_its_figures_so_far(cli):
    options = "--elo1", 0.01, "--target", 1, "--jobs", 1
    shown = interrupted(cli, "compare", "marks.py", "random", *options, in_match=1)
    paired = 2 * sum(shown["pairs"].values())
    assert shown["verdict"] == "undecided" and 48 <= paired <= shown["games"] <= paired + 24


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_in_a_slow_bots_first_match_keeps_the_games_that_had_ended(cli, jobs):
    options = "--games", 96, "--target", 1, "--jobs", jobs, "--records", "games"
    stalls = {"bot": STALLS_IN_ITS_THIRD_GAME, "in_match": 0}
    shown = interrupted(cli, "match", "marks.py", "random", *options, "--bank", 600, **stalls)
    assert [line["faults"] for line in shown["rankings"]] == [0, 0]
    assert shown["games"] == cli.json("verify", "games")["games"] in (2, 2 * jobs)


def test_a_wave_holds_a_few_seconds_of_the_slowest_bots_games(monkeypatch):
    now, pace = 0.0, waves.Pace()
    monkeypatch.setattr(waves, "monotonic", lambda: now)

    def sizes(table, seconds):
        nonlocal now
        for wave in pace.waves(table, [*range(30)]):
            now += seconds * len(wave)
            yield len(wave)

    assert [*sizes((0, 1), 0.01)] == [2, 28] and [*sizes((1, 0), 0.01)] == [30]
    assert [*sizes((0, 2), 0.25)] == [2, 12, 12, 4] and [*sizes((1, 2), 0.25)] == [12, 12, 6]
    assert [*sizes((0, 3), 60)] == [2, *[4] * 7]


@pytest.mark.parametrize(
    ("code", "once"),
    [
        ("def f(:", "def f(:"),
        (CHOOSING.format("return 1 / 0"), "return 1 / 0"),
        (CHOOSING.format("while True: pass"), "in choose"),
    ],
    ids=["a syntax error", "an exception", "a loop"],
)
def test_a_broken_bot_is_told_its_line_once_and_nothing_else(cli, code, once):
    Path("mine.py").write_text(code)
    options = "--games", 2, "--target", 1, "--move-time", 0.05, "--bank", 0.2
    done = cli.run("match", "mine.py", "random", *options)
    assert done.stderr.count(once) == 1 and "[mine]" not in done.stderr
    assert "sandbox" not in done.stderr and "arena/sdk" not in done.stderr
    assert done.stdout == "Every game was forfeited, so there are no standings.\n"


def test_a_traceback_that_forfeits_nothing_is_shown_once_after_what_else_it_prints(cli):
    Path("mine.py").write_text(CATCHES_AN_ERROR + CHOOSING.format("return turn.legal_moves[0]"))
    said = cli.run("match", "mine.py", "random", "--games", 2, "--target", 1).stderr.splitlines()
    assert said[:2] == ["[mine] loaded"] * 2 and said[-1] == "[mine] ValueError: second"
    assert said.count("[mine] ZeroDivisionError: division by zero") == 1
