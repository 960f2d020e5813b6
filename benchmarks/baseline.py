"""The benchmarks' own baseline: runner.cpp, which trades one line a move with two C++ bots."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from arena.machine.cores import cores
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.live_game import LiveGame, MatchContext
from referee.rules import Rules
from referee.rules.turn import Timer
from referee.wire.line_reader import LineBatch
from referee.wire.turn_writer import turns_response

_HERE = Path(__file__).parent
_MOVES = 100_000


def runner_decisions_a_second() -> float:
    """With a runner for each core, as an arena has a slot for each. The median of three runs."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores()) as threads:
        runner, bot = f"{folder}/runner", f"{folder}/bot"
        for program, source in ((runner, "runner.cpp"), (bot, "bots/trivial_cpp/bot.cpp")):
            subprocess.run(["g++", "-O2", "-std=c++17", "-o", program, _HERE / source], check=True)
        commands = [[runner, bot, str(_MOVES), _line()]] * cores()
        return median(
            sum(map(float, threads.map(subprocess.check_output, commands))) for _ in range(3)
        )


def _line() -> str:
    """A turn from the middle of a round."""
    game = LiveGame(MatchContext(MatchSpec(1, 0, 2, Rules(), TimeControl(), b"")), 0, 0, (0, 1))
    for _ in range(10):
        game.choose(0)
    return LineBatch(turns_response([game.line()], 1, 1, 1), Timer()).lines[0].decode()
