"""The starters and the samples, which every author has. They are ours, so they may run here."""

import runpy
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from importlib.resources import files
from io import BytesIO
from pathlib import Path

from arena.bots.samples import SAMPLE_FOLDER
from arena.kit.new import PYTHON_STARTER
from arena.server.bots.samples import HOUSE_SAMPLES
from arena.server.similarity.code import WINDOW, Code, Files, read_code
from arena.server.similarity.positions import NO_ANSWER, positions
from referee.rules import Move, Rules, Turn

STARTER = "starter"
"""The Python bot that `arena new` and the editor give."""
_SEARCHING = ("search", "champion")  # each takes seconds over a hundred positions
_WITH_NETWORKS = "learned"
_FEWEST_ANSWERS = 40  # fewer could agree by chance
_MOST_SEARCHED = 200


@cache
def sample_code(sample: str, window: int = WINDOW) -> Code:
    paths = {"bot.py": SAMPLE_FOLDER / sample / "bot.py"}
    if sample == _WITH_NETWORKS:
        paths["arena/coach/weights.npz"] = Path(str(files("arena.coach") / "weights.npz"))
    return read_code(_files(paths), window)


@cache
def starters_prints() -> frozenset[int]:
    found = [*PYTHON_STARTER.parents[1].glob("*/*.in"), SAMPLE_FOLDER / "node" / "bot.js"]
    paths = {f"{path.parent.name}/{path.name.removesuffix('.in')}": path for path in found}
    return frozenset(read_code(_files(paths), window=1).prints)


@cache
def samples_prints() -> frozenset[int]:
    return frozenset(each for sample in HOUSE_SAMPLES for each in sample_code(sample, 1).prints)


def starters_answers(rules: Rules) -> list[bytes]:
    """The starters in other languages play as `greedy` does."""
    return [answers_of(STARTER, rules), answers_of("greedy", rules)]


def answers_of(sample: str, rules: Rules) -> bytes:
    """None, of a sample that searches."""
    count = 0 if sample in _SEARCHING else len(positions(rules))
    return bytes(_answer(sample, rules, at) for at in range(count))


def playing_like(answers: bytes, rules: Rules) -> Iterator[str]:
    """The samples, or the starter, that make all of these moves. Most part from them at once."""
    given = [(at, move) for at, move in enumerate(answers) if move != NO_ANSWER]
    for sample in (*HOUSE_SAMPLES, STARTER) if len(given) >= _FEWEST_ANSWERS else ():
        compared = given[:_MOST_SEARCHED] if sample in _SEARCHING else given
        if all(_answer(sample, rules, at) == move for at, move in compared):
            yield sample


@lru_cache(50_000)
def _answer(sample: str, rules: Rules, at: int) -> int:
    turn = positions(rules)[at].turn()
    return turn.legal_moves.index(_chooser(sample)(turn))


@cache
def _chooser(sample: str) -> Callable[[Turn], Move]:
    code = PYTHON_STARTER if sample == STARTER else SAMPLE_FOLDER / sample / "bot.py"
    choose: Callable[[Turn], Move] = runpy.run_path(str(code))["choose"]
    return choose


def _files(paths: dict[str, Path]) -> Files:
    contents = {name: path.read_bytes() for name, path in paths.items()}
    return {name: (len(each), partial(BytesIO, each)) for name, each in contents.items()}
