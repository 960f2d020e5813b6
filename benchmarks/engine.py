"""The rules, a bot's start, and the search bot."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from random import Random
from statistics import median

from arena.sdk import Game
from benchmarks.scratch import command, sandboxed_trivial_bot


def playouts() -> Iterator[str]:
    import pyspiel  # type: ignore[import-not-found, unused-ignore]

    rng, turn, euchre = Random(1), Game(seed=1).turn(), pyspiel.load_game("euchre")
    starts = [turn.sample() for _ in range(100)]

    def ours() -> int:
        for round in starts:
            round.copy().playout(rng)
        return 36 * len(starts)

    def theirs() -> int:
        state, actions = euchre.new_initial_state(), 0
        while not state.is_terminal():
            actions += not state.is_chance_node()
            state.apply_action(rng.choice(state.legal_actions()))
        return actions

    rates = [(_rate(ours), _rate(theirs)) for _ in range(5)]
    plays, actions = (median(column) for column in zip(*rates, strict=True))
    yield f"{plays / actions:.1f}x ({plays:,.0f} plays a second; OpenSpiel's euchre {actions:,.0f})"


def _rate(step: Callable[[], int]) -> float:
    started, steps = time.perf_counter(), 0
    while time.perf_counter() - started < 0.5:
        steps += step()
    return steps / (time.perf_counter() - started)


def start() -> Iterator[str]:
    bot = sandboxed_trivial_bot()

    def until_joined() -> float:
        link, joined, started = bot.link(), threading.Event(), time.perf_counter()
        link.start(lambda *_: joined.set())
        if not joined.wait(30):
            sys.exit(f"The bot did not start: {link.stop()}")
        seconds = time.perf_counter() - started
        link.stop()
        return seconds

    def until_imported() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import grpc, os; os._exit(0)"], check=True)
        return time.perf_counter() - started

    times = [(until_joined(), until_imported()) for _ in range(21)]
    ready, bare = (1000 * median(column) for column in zip(*times, strict=True))
    yield f"{ready / bare:.2f}x (a bot joins in {ready:.0f} ms; import grpc {bare:.0f} ms)"


def search() -> Iterator[str]:
    for rival in ("greedy", "heuristic"):
        shown = command("match", "search", rival, "--games", 1000, "--seed", "benchmark")
        line = next(each for each in shown["rankings"] if each["bot"] == "search")
        (against,) = line["against"]
        yield (
            f"against {rival}: {line['score']:.1%} ({against['score_low']:.1%} to "
            f"{against['score_high']:.1%}), at {1000 * line['seconds_per_move']:.1f} ms a decision"
        )
