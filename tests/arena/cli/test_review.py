import json
import re
import shlex

import pytest

from arena.cli.review_output import findings, report
from arena.coach.summary import Losses, Mistake, Summary
from arena.coach.survey import Entrant
from arena.i18n import word
from arena.sdk import Move, Rules
from arena.words.cards import move_named
from tests.arena.cli.test_frame import GOLDEN
from tests.arena.coach.played import random_game

TALKER = """
from arena.sdk import run
def choose(turn):
    turn.note(f"porque sí: r{turn.round}m{len(turn.history)}.\\ny más".ljust(400, "."))
    return turn.legal_moves[0]
run(choose)"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "Ana's games.jsonl"
    path.write_text("".join(json.dumps(random_game(Rules(), seed)) + "\n" for seed in range(3)))
    return path


def test_each_costly_move_comes_with_a_command_that_shows_it(cli, file):
    (bot,) = cli.json("review", file, "--bot", "BOT1")["bots"]
    assert bot["bot"] == "bot1" and bot["lost_low"] < bot["lost_per_round"] < bot["lost_high"]
    worst = bot["worst"][0]
    assert worst["show"] in (of_both := cli.run("review", file).stdout)
    assert (
        "shows all" in of_both
        and "in that order" in cli.run("review", file, "--bot", "bot1").stdout
    )
    shown = cli.json(*shlex.split(worst["show"])[1:])
    assert {key: shown[key] for key in worst if key != "show"} | {"show": worst["show"]} == worst
    told = cli.run(*shlex.split(worst["show"])[1:], env={"ARENA_LANGUAGE": "es"}).stdout
    assert (
        f"{word(move_named(Move.parse(worst['played'])), 'es')} (jugada)" in told
        and "bot1 tiene" in told
    )
    assert ("son exactos" in told) == (shown["method"] == "exact")
    assert not re.search(r"\b\d+[oceb]\b", told) and worst["why"] in cli.run("review", file).stdout


def test_the_theme_to_start_with_comes_first_though_other_moves_cost_more():
    move = {"game": "g", "round": 0, "move": 0, "seat": 0, "played": "1o", "best": "2o", "why": ""}
    last = Mistake(**move, lost=5, chance_lost=0.5, theme="last_hand")
    oros = Mistake(**move, lost=1, chance_lost=0.1, theme="oros")
    losses = Losses(count=9, by_theme={"oros": 8000, "last_hand": 5000})
    summary = Summary(chances=losses, points=losses, worst={"oros": oros, "last_hand": last})
    found = findings({Entrant("a", 1): summary}, lambda move: f"see-{move.theme}", lambda game: [])
    assert re.findall(r"see-(\w+)", word(report(found, deep=False))) == ["oros", "last_hand"]


def test_a_local_matchs_notes_are_in_its_review_and_its_page_but_not_in_its_records(cli, tmp_path):
    records, notes = tmp_path / "games.jsonl", tmp_path / "games.jsonl.notes"
    (tmp_path / "talker.py").write_text(TALKER, encoding="utf-8")
    options = "--games", 10, "--seed", 1, "--jobs", 1, "--records", records
    cli.run("match", "talker.py", "greedy", *options)
    assert "porque" not in records.read_text()
    worst = {bot["bot"]: bot["worst"] for bot in cli.json("review", records)["bots"]}
    assert {move["note"] for move in worst["greedy"]} == {None} and worst["talker"]
    assert all(
        m["note"].startswith(f"porque sí: r{m['round']}m{m['move']}.") for m in worst["talker"]
    )
    assert "\n           y más" in cli.run(*shlex.split(worst["talker"][0]["show"])[1:]).stdout
    for asked in ([], ["--notes"]):
        cli.run("replay", records, "--html", "game.html", *asked)
        assert ("porque" in (tmp_path / "game.html").read_text("utf-8")) == bool(asked)

    notes.write_bytes(notes.read_bytes()[:-9])
    assert f"{notes.name} cannot be read" in cli.run("review", records, check=False).stderr
    cli.run("match", "greedy", "random", *options)
    assert not notes.exists()


def test_a_review_of_released_records_says_how_it_judged(cli):
    quick, deep = (cli.json("review", GOLDEN, "--game", 1, *flag) for flag in ([], ["--deep"]))
    assert (quick["method"], deep["method"]) == ("network", "search")
    assert set(quick["bots"][0]["methods"]) <= {"network", "exact"}
    assert {"search", "network"} <= set(deep["bots"][0]["methods"])


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--bot", "bott1"], 2, "Did you mean bot1? Those that did: bot0, bot1."),
        (["--tournament", "3"], 2, "only one of them"),
        (["--at", "r40m0"], 2, "has no move r40m0"),
        (["--game", "9"], 1, "has no game 9"),
    ],
)
def test_a_mistake_gets_its_cause(cli, file, arguments, status, said):
    done = cli.run("review", file, *arguments, check=False)
    assert (done.returncode, done.stdout) == (status, "") and said in done.stderr


def test_a_game_that_breaks_the_rules_is_named(cli, file):
    game = random_game(Rules(), 7)
    game["rounds"][1]["moves"].reverse()
    file.write_text(file.read_text() * 70 + json.dumps(game))
    done = cli.run("review", file, "--jobs", 2, check=False)
    assert done.returncode == 1 and "Game local-0-7, round 1, move 0" in done.stderr


def test_the_coachs_samples_play_hosted_and_their_games_are_reviewed(arena):
    arena.run("config", "placement_games", 0)
    assert arena.json("submit", "learned")["state"] == "active"
    played = arena.json("tournament", "run", "--gauntlet", "champion", "--games", 2, "--target", 1)
    assert [line["faults"] for line in played["rankings"]] == [0, 0]
    learned, champion = arena.json("review", "--tournament", played["id"])["bots"]
    assert (learned["bot"], learned["version"], learned["games"]) == ("learned", 1, 2)
    assert learned["chance_lost_per_game"] < 0.0003 and champion["decisions"] > 0
    game = f"{played['id']}-0-0"
    (deep,) = arena.json("review", game, "--bot", "learned@1", "--deep")["bots"]
    assert deep["games"] == 1
    assert all(move["show"].startswith(f"{arena.url}/games/{game}#r") for move in deep["worst"])
