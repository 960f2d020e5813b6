import re

import pytest

from arena.i18n import word
from arena.server.tournaments.kinds.trial import Trial
from referee.launch.stack import stack_in
from referee.launch.tree import Usage
from referee.plan.matches import TimeControl
from referee.play.clock import Clock
from tests.matches import bot, faults, honest, log, play, told, written
from tests.referee.launch.test_sandbox import sandboxed
from tests.uploads import folder_of

CHOOSING = "from arena.sdk import run\ndef choose(turn):\n    {}\nrun(choose)"


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("open('log.txt', 'w')", "Write files in /tmp"),
        ("open('model.onnx')", "only what was handed in"),
        ("import sys\nfor line in sys.stdin: pass", 'protocol = "lines"'),
        (CHOOSING.format("import helper"), "submit the whole folder"),
        (CHOOSING.format("breakpoint(); return 1"), '"@wait"'),
        (CHOOSING.format("return 'the seven'"), "Move.parse"),
        (CHOOSING.format("return choose(turn)"), "Its stack overflowed"),
        (CHOOSING.format("return 0"), "Return one of turn.legal_moves"),
        (CHOOSING.format("turn.legal_moves[0]"), "None, which is not a legal move. Is a return"),
    ],
)
def test_a_common_mistake_is_told_with_its_way_out(tmp_path, code, advice):
    bot = written(tmp_path, code, launcher=sandboxed())
    assert advice in told(play(bot, honest(), target=1, restarts=0))


def test_a_moves_text_is_taken_for_the_move_and_libraries_find_their_user(tmp_path):
    asks = "import getpass, os, pwd\nassert getpass.getuser() == pwd.getpwuid(os.getuid())[0]\n"
    asks += "open('/sys/devices/system/cpu/possible').read()\n"
    code = asks + CHOOSING.format("return str(turn.legal_moves[0])")
    result = play(written(tmp_path, code, launcher=sandboxed()), honest(), target=1)
    assert not faults(result) and not log(result)


def test_a_timeout_shows_where_the_bot_was_and_on_a_first_move_what_to_do(tmp_path):
    bot = written(tmp_path, CHOOSING.format("while True: pass"), launcher=sandboxed())
    words = told(play(bot, honest(), target=1, clock=(0.1, 0.2), restarts=0))
    assert words.endswith('bot.py", line 3, in choose') and "arena/sdk" not in words
    assert "loaded before run()" in words and "flush" not in words
    assert 0.3 <= float(re.search(r"0.1 s a move, .* spent ([\d.]+) s on this move", words)[1]) < 2


@pytest.mark.parametrize(
    ("innermost_first", "shown"),
    [
        (
            "/lib/python3.11/grpc/_channel.py /x/arena/sdk/stream.py",
            "",
        ),
        ("/x/referee/wire/answers.py /x/arena/sdk/bot.py", ""),
        ("/lib/python3.11/selectors.py /x/arena/bots/lines/bridge.py", ""),
        ("/lib/python3.11/random.py /bot/ai.py /x/arena/sdk/bot.py", "bot ai random"),
        ("/x/arena/sdk/self_play.py /bot/ai.py /x/arena/sdk/bot.py", "bot ai"),
    ],
)
def test_a_stack_is_shown_only_if_the_authors_code_was_running(innermost_first, shown):
    files = innermost_first.split()
    frames = [f'  File "{file}", line 1 in f' for file in [*files, "/bot/bot.py"]]
    stack = stack_in("\n".join(["Stack (most recent call first):", *frames]))
    assert re.findall(r"(\w+)\.py", stack) == shown.split()


def test_a_clock_tells_what_each_move_took_since_it_was_last_full():
    clock, now = Clock(TimeControl(0.1, 0.25), Usage, 0), 0.0
    clock.start(now)
    for seconds in (0.15, 0.01, 0.01, 0.2, 0.2):
        clock.charge(now := now + seconds)
        clock.credit(1)
    clock.charge(now + 0.19)
    assert clock.expired and clock.pace == pytest.approx((0.19, 2, 0.2))


def test_a_slow_bot_is_told_its_time_a_move_and_its_line(tmp_path):
    # It ends by stalling, or its clock might run out just as it answers, outside its own code.
    sleep = "time.sleep(0.1 if len(turn.history) < 10 else 600)"
    slow = CHOOSING.format(f"import time; {sleep}; return turn.legal_moves[0]")
    result = play(written(tmp_path, slow), honest(), target=1, clock=(0.02, 0.8), restarts=1)
    words = told(result, min(faults(result)))
    assert re.search(r"0.02 s a move, .* It took 0.\d+ s a move over", words)
    assert "line 3, in choose" in words and "flush" not in words


@pytest.mark.parametrize(
    ("files", "first_line"),
    [
        ({"bot.py": "x = 1\ndef f(:"}, "bot.py, line 2: SyntaxError: invalid syntax"),
        ({"bot.py": "import aid", "aid.py": "\n\n  x"}, "aid.py, line 3: IndentationError: unex"),
        ({"bot.py": "import json\njson.loads('')"}, "bot.py, line 2: json.decoder.JSONDecodeError"),
        ({"bot.py": CHOOSING.format("1 / 0")}, "bot.py, line 3: ZeroDivisionError: division by"),
        ({"bot.py": "raise SystemExit(3)"}, "It forfeited a trial game (crash)."),
    ],
)
def test_a_verdict_opens_with_the_file_the_line_and_the_error(tmp_path, files, first_line):
    failing = bot("bot.py", folder=folder_of(tmp_path, files))
    verdict = Trial().objection(play(failing, honest(), target=1, restarts=1))
    assert word(verdict, "en").startswith(first_line)
