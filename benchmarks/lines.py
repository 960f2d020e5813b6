"""What the bridge costs: a trivial C++ bot by lines, against a trivial Python bot on the SDK."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import harmonic_mean

from arena.bots.contents import SizeLimits
from arena.bots.program import program_of
from arena.bots.source import open_source
from referee.launch import Launcher
from referee.links.hosted import Hosted
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.match import play_match
from referee.rules import Rules

_BOTS = Path(__file__).with_name("bots")
_GAMES = 1000
_REPEATS = 5


def _games_a_second(path: Path) -> float:
    with open_source(path, SizeLimits()) as source:
        bot = Hosted(program_of(source, source.name, lambda _: None), Launcher())
    spec = MatchSpec(None, 0, _GAMES, Rules(), TimeControl(), b"s" * 32)
    started = time.perf_counter()
    result = play_match(spec, [bot, bot])
    assert not any(game.faults for game in result.games)
    return _GAMES / (time.perf_counter() - started)


def lines() -> Iterator[str]:
    """Each plays itself in a local match, start-up included. They take turns, five times."""
    paths = _BOTS / "trivial.py", _BOTS / "trivial_cpp"
    runs = [[_games_a_second(path) for path in paths] for _ in range(_REPEATS)]
    sdk, by_lines = map(harmonic_mean, zip(*runs, strict=True))
    yield f"{by_lines / sdk:.2f}x the SDK's games a second ({by_lines:,.0f} against {sdk:,.0f})"
