import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from referee.launch.process import wait_for_end
from tests.harness import wait_until
from tests.uploads import FIRST_MOVE, folder_of


def test_a_seed_gives_the_same_records_on_any_number_of_cores_and_they_verify(cli):
    shown = [
        cli.json(
            "match", "greedy", "random", "--games", 96, "--seed", 1, "--jobs", n, "--records", n
        )
        for n in (1, 2)
    ]
    assert Path("1").read_text() == Path("2").read_text()
    best = shown[0]["rankings"][0]
    assert (shown[0]["games"], best["bot"], best["rank"], best["version"]) == (
        96,
        "greedy",
        1,
        None,
    )
    assert "No commitment was checked" in cli.run("verify", "1").stdout
    assert cli.json("verify", "1", "--commitment", shown[0]["commitment"])["commitment_checked"]

    games = [json.loads(line) for line in Path("1").read_text().splitlines()]
    games[4]["rounds"][1]["moves"][3] = "1o:2o"
    Path("forged").write_text("".join(json.dumps(game) + "\n" for game in games))
    refused = cli.run("verify", "forged", check=False)
    assert refused.returncode == 1 and f"Game {games[4]['id']}, round 1, move 3" in refused.stderr


def test_a_seed_gives_the_games_that_it_gave_in_release_1(cli):
    cli.run("match", "heuristic", "random", "--games", 2, "--seed", "golden", "--records", "now")
    golden = Path(__file__).parents[2] / "released/records-1.jsonl"
    now = re.sub(r',"planned":{.*?}', "", Path("now").read_text())  # a later key
    assert now.splitlines() == golden.read_text().splitlines()[:2]


def test_a_local_bots_name_output_and_traceback_are_shown_as_text(cli):
    code = "from arena.sdk import run\nprint('\\x1b[2Jhi')\n"
    code += "run(lambda turn: 1 / turn.seat and turn.legal_moves[0])"
    folder_of(Path("bots"), {"bot.py": code, "a.toml": 'name = "[red]x"'})
    done = cli.run("match", "bots/a.toml", "bots/a.toml", "bots", "--games", 1, "--target", 1)
    assert all(name in done.stdout for name in ("[red]x ", "[red]x#2", "bots"))
    assert "[[red]x] \\x1b[2Jhi" in done.stderr and "\x1b" not in done.stderr + done.stdout
    assert "ZeroDivisionError" in done.stderr and "(error), first in game" in done.stderr


def test_compare_tells_a_better_bot_and_stops_on_an_identical_one(cli):
    better = cli.json("compare", "heuristic", "random", "--seed", 1)
    assert better["verdict"] == "better" and better["llr"] > 2.94
    assert better["by"] == "wins" and "points" not in better
    points = cli.run("compare", "heuristic", "random", "--seed", 1, "--by", "points").stdout
    assert "heuristic scores more points than random." in points and "is better" not in points
    assert better["games"] == 2 * sum(better["pairs"].values())
    same = cli.run("compare", "random", "random", "--target", 1).stdout
    assert "random is not better than random#2" in same and "0 won" in same
    assert cli.json("compare", "greedy", "random", "--max-games", 2)["verdict"] == "undecided"


def test_a_bot_that_the_user_starts_has_no_clock_gets_fresh_deals_and_may_restart(cli):
    arguments = "match", "@wait", "greedy", "--games", 4, "--move-time", 0.02, "--bank", 0.2
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with cli.spawn(*arguments, "--records", "games", "--json", **pipes) as match:
        try:
            line = next(line for line in match.stderr if "REFEREE_ADDRESS" in line)
            variables = {**os.environ, **dict(re.findall(r"(REFEREE_\w+)=(\S+)", line))}
            dies = "import os, time, arena.sdk as s; s.run(lambda t: os._exit(time.sleep(1) or 0))"
            for code in (dies, FIRST_MOVE):
                subprocess.run([sys.executable, "-c", code], env=variables, check=True, timeout=60)
            shown = json.loads(match.communicate(timeout=60)[0])
        finally:
            match.kill()
    assert [line["faults"] for line in shown["rankings"]] == [0, 0]
    games = [json.loads(line) for line in Path("games").read_text().splitlines()]
    assert len({tuple(game["rounds"][0]["deck"]) for game in games}) == 4
    assert [game["seats"][0] for game in games] == ["@wait", "greedy"] * 2
    assert cli.json("verify", "games")["decks_derived"] == 4


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_match_leaves_no_process(cli, number):
    def plays(job):
        with suppress(psutil.NoSuchProcess):
            return "multiprocessing" in str(job.cmdline()) and bool(job.children())
        return False

    arguments = "match", "greedy", "random", "--games", 100_000, "--jobs", 2
    with cli.spawn(*arguments, stderr=subprocess.PIPE, start_new_session=True) as match:
        try:
            jobs = psutil.Process(match.pid).children
            wait_until(lambda: sum(map(plays, jobs())) == 2)
            family = psutil.Process(match.pid).children(recursive=True)
            (os.killpg if number == signal.SIGINT else os.kill)(match.pid, number)
            assert "Traceback" not in match.communicate(timeout=30)[1]
        finally:
            match.kill()
    assert wait_for_end(family, 10)


def test_a_new_python_bot_passes_its_own_test_and_plays(cli):
    cli.run("new", "mi bot")
    subprocess.run([sys.executable, "test_bot.py"], cwd="mi bot", check=True)
    shown = cli.json("match", "mi bot", "random", "--games", 2)
    assert {line["bot"]: line["faults"] for line in shown["rankings"]} == {"mi bot": 0, "random": 0}
    again = cli.run("new", "mi bot", check=False)
    assert again.returncode == 1 and "already exists" in again.stderr


@pytest.mark.needs("node")
def test_a_new_node_bot_plays_in_teams(cli):
    cli.run("new", "nodo", "--language", "node")
    shown = cli.json("match", "nodo", "random", "--games", 2, "--teams", "--sevens", "setenta")
    assert {line["bot"]: line["faults"] for line in shown["rankings"]} == {"nodo": 0, "random": 0}


def test_a_person_plays_a_whole_game_and_never_sees_the_bots_hand(cli):
    said = cli.run("play", "greedy", "--target", 5, "--seed", 1, input="x\n" + "1\n" * 200).stdout
    assert "Type a number" in said and "Your hand:" in said and "wins. Final score" in said
    assert "hand of" not in said
    assert cli.run("play", "greedy", "--players", 3, input="q\n").returncode == 0
    assert "input ended" in cli.run("play", "greedy", input="", check=False).stderr
