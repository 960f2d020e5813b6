"""Matches between real bot processes, straight on the referee."""

import sys
from pathlib import Path

from arena.bots.runtimes import python_paths
from arena.i18n import word
from referee.launch import Launcher, Program
from referee.links.hosted import Hosted
from referee.links.pool import Pool
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.match import play_match
from referee.results import log_of
from referee.rules import Rules

BOTS = Path(__file__).with_name("bots")
RIVALS = Pool()


def bot(script, *arguments, folder=BOTS, launcher=None, **options):
    command = [sys.executable, script, *map(str, arguments)]
    program = Program(script, folder, command, read_only=python_paths())
    return Hosted(program, launcher or Launcher(), **options)


def written(folder, code, **options):
    (folder / "bot.py").write_text(code)
    folder.chmod(0o755)
    return bot("bot.py", folder=folder, **options)


def honest(**options):
    """It always plays its first legal move. With no options, its process serves test after test."""
    return bot("faulty.py", "error", "never", **(options or {"pool": RIVALS, "forgets": True}))


def spec(games=2, clock=(), secret=b"s" * 32, attempt=None, **rules):
    return MatchSpec(1, 0, games, Rules(**rules), TimeControl(*clock), secret, attempt)


def play(*table, restarts=6, **terms):
    return play_match(spec(**terms), table, restarts=restarts)


def faults(result, bot=0):
    """A bot's faults, by the number of their game."""
    return {
        game.number: fault
        for game in result.games
        for fault in game.faults
        if game.seating[fault.seat % len(game.seating)] == bot
    }


def told(result, game=0):
    """What the first bot's owner is told of its fault in a game."""
    return word(faults(result)[game].detail, "en")


def log(result, bot=0):
    kept = log_of([result.tallies[bot]], 1 << 20)
    return word(kept, "en") if kept else ""


def kinds(result, bot=0):
    return {number: fault.kind for number, fault in faults(result, bot).items()}
