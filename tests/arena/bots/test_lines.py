import ast
import subprocess
import sys

import pytest

from arena.bots.allowance import Allowance
from arena.bots.contents import SizeLimits
from arena.bots.program import program_of
from arena.bots.source import open_source
from referee.links.hosted import Hosted
from referee.links.lobby import Guest, Lobby, Remote
from referee.links.server import make_server
from tests.matches import faults, honest, kinds, log, play, told, written
from tests.referee.launch.test_sandbox import sandboxed
from tests.uploads import folder_of

GAMES = 12
MANIFEST = 'protocol = "lines"\ncommand = ["python", "-S", "bot.py"]'
LOOP = """
import json, os, sys, time
for line in sys.stdin:
    turn = dict(word.split("=") for word in line.split())
    move = turn["legal"].split(",")[0]
    if turn["game"] == "1-0-5":
        {}
    print(move, flush=True)
"""


def by_lines(folder, code):
    launcher = sandboxed()
    folder_of(folder, {"bot.toml": MANIFEST, "bot.py": code}).chmod(0o755)
    with open_source(folder, SizeLimits()) as source:
        return Hosted(program_of(source, "lines", print, Allowance(launcher.sandbox)), launcher)


@pytest.fixture(scope="module")
def clean():
    return play(honest(), honest(), games=GAMES, target=5).games


def others(games):
    return [game for game in games if game.number != 5]


MISDEEDS = {
    "crash": ("os.abort()", "crash", "SIGABRT"),
    "exit": ("sys.exit(3)", "crash", "status 3"),
    "hang": ("time.sleep(600)", "timeout", "clock ran out"),
    "nonsense": ("move = 'banana'", "illegal", "It chose 'banana', which"),
    "illegal": ("move = '1o:1c'", "illegal", "It chose 1o:1c,"),
    "debugging before": ("print('thinking')", "illegal", "debugging to stderr"),
    "debugging after": ("move += '\\nthought'", "illegal", "debugging to stderr"),
    "two moves": ("move += '\\n' + turn['legal'].split(',')[1]", "illegal", "Each line on"),
    "flood": ("while True: print('x')", "illegal", "Each line on"),
    "flood of its move": ("while True: print(move)", "illegal", "not a legal move"),
    "endless line": ("while True: print('x' * 999, end='')", "illegal", "Each line on"),
}


@pytest.mark.parametrize("name", MISDEEDS)
def test_a_misdeed_loses_its_game_and_no_other(tmp_path, clean, name):
    code, kind, words = MISDEEDS[name]
    bot = by_lines(tmp_path, LOOP.format(code))
    result = play(bot, honest(), games=GAMES, target=5, clock=(0.1, 0.5 if name == "hang" else 5))
    assert kinds(result) == {5: kind} and words in told(result, 5)
    assert others(result.games) == others(clean)


def test_a_move_may_be_written_loosely_and_have_a_note(tmp_path, clean):
    loose = "move = ' ' + move.upper() + ' # my reason\\r'"
    result = play(by_lines(tmp_path, LOOP.format(loose)), honest(), games=GAMES, target=5)
    assert not faults(result) and result.games[5].places == clean[5].places
    assert {note.text for note in result.games[5].notes} == {"my reason"}


def test_loading_is_off_the_clock(tmp_path):
    slow = by_lines(tmp_path, "import time; time.sleep(1)" + LOOP.format("pass"))
    result = play(slow, honest(), target=1, clock=(0.1, 0.5))
    assert not faults(result) and "clock" not in log(result)


def test_an_author_who_forgets_to_flush_is_told(tmp_path):
    buffered = LOOP.format("pass").replace("print(move, flush=True)", "print(move, file=out)")
    bot = by_lines(tmp_path, "out = open(1, 'w')" + buffered)
    result = play(bot, honest(), target=1, clock=(0.1, 0.6), restarts=0)
    assert "flush stdout" in told(result)


@pytest.mark.parametrize("code", ["while True: pass", "time.sleep(600)"])
def test_an_author_whose_bot_is_busy_is_not_told_to_flush(tmp_path, code):
    bot = by_lines(tmp_path, LOOP.replace('== "1-0-5"', "").format(code))
    words = told(play(bot, honest(), target=1, clock=(0.1, 0.4), restarts=0))
    assert "s on this move" in words and "flush" not in words


@pytest.mark.parametrize("then", ["pass", "sys.stdout.flush(); time.sleep(1)"])
def test_a_byte_order_mark_is_no_part_of_a_move_and_starts_no_clock(tmp_path, then):
    mark = f"import sys, time; sys.stdout = open(1, 'w'); print(end='\\ufeff'); {then}"
    bot = by_lines(tmp_path, mark + LOOP.format("pass"))
    result = play(bot, honest(), target=1, clock=(0.1, 0.5))
    assert not faults(result) and not log(result)


def test_a_line_holds_all_that_the_sdks_turn_does(tmp_path):
    sdk = """
from arena.sdk import run
def choose(t):
    def text(values, glue=","): return glue.join(map(str, values))
    print(repr(dict(
        game=t.game_id, seat=t.seat, hand=text(t.hand), table=text(t.table),
        legal=text(t.legal_moves), side=t.side, round=t.round, leader=t.leader,
        deck_size=t.deck_size, last_capturer="" if t.last_capturer is None else t.last_capturer,
        scores=text(t.scores), escobas=text(t.escobas), unseen=text(t.unseen), seed=t.seed,
        captured=text(text(pile, "+") for pile in t.captured),
        history=text(play.move for play in t.history), players=3, teams=0, target=5,
        capture="card", sevens="most", opening_escoba=0, budget="0.0800")))
    return t.legal_moves[0]
run(choose)"""
    telling = LOOP.replace('== "1-0-5"', "").format("print(json.dumps(turn), file=sys.stderr)")
    seen = []
    for bot in (written(tmp_path, sdk), by_lines(tmp_path / "lines", telling)):
        result = play(bot, honest(), honest(), games=3, target=5, players=3, capture="card")
        turns = [ast.literal_eval(line) for line in log(result).splitlines()]
        assert all(0 < float(turn.pop("time_left", 1)) <= 2.1 for turn in turns)
        seen.append({frozenset((key, str(value)) for key, value in t.items()) for t in turns})
    assert len(seen[0]) > 20 and seen[0] == seen[1]


@pytest.mark.parametrize(("name", "kind"), [("crash", "error"), ("hang", "timeout")])
def test_a_remote_program_is_restarted_by_its_bridge(tmp_path, clean, name, kind):
    folder_of(tmp_path, {"bot.toml": MANIFEST, "bot.py": LOOP.format(MISDEEDS[name][0])})
    lobby = Lobby({"secret": Guest(0, "lines")}.get, grace=30, invites_back=False)
    server = make_server(lobby.admit, streams=4)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    command = [sys.executable, "-m", "arena", "connect", tmp_path]
    with subprocess.Popen([*command, "--address", address, "--token", "secret"]) as process:
        try:
            result = play(Remote(lobby, 0), honest(), games=GAMES, target=5, clock=(0.1, 1))
            lobby.dismiss()
            assert process.wait(60) == 0
        finally:
            process.terminate()
            server.stop(0)
    assert kinds(result) == {5: kind} and others(result.games) == others(clean)
