"""`match` with more bots than seats, and Ctrl-C in `match` and `compare`."""

import json
import os
import signal
import subprocess
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from tests.harness import wait_until

MARKS_ITS_MATCHES = """
from functools import cache
from arena.sdk import run
mark = cache(lambda match: open({path!r} + match, "w").close())
run(lambda turn: mark(turn.game_id.split("-")[1]) or turn.legal_moves[0])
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


def interrupted(cli, *arguments, in_match):
    """The command's JSON, after a Ctrl-C while the match of this number is in play."""
    Path("marks.py").write_text(MARKS_ITS_MATCHES.format(path=str(Path("match-").resolve())))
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
    assert shown["verdict"] == "undecided" and 0 < shown["games"] == 2 * sum(
        shown["pairs"].values()
    )
