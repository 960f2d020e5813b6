"""The Gymnasium environment, beside another checkout's and beside Gymnasium's own CartPole."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

_STEPS = 10_000
_TURNS = 7


def environment() -> Iterator[str]:
    peer = os.environ.get("BENCHMARK_PEER")
    runs = {"ours": (Path(__file__).parents[1], "escoba")}
    runs |= {"the peer": (Path(peer), "escoba")} if peer else {"CartPole": (Path(), "cartpole")}
    rates = [[_in_checkout(*run) for run in runs.values()] for _ in range(_TURNS)]
    ours, theirs = (median(column) for column in zip(*rates, strict=True))
    yield f"{ours / theirs:.1f}x ({ours:,.0f} steps a CPU second; {[*runs][1]} {theirs:,.0f})"


def _in_checkout(folder: Path, name: str) -> float:
    variables = {**os.environ, "PYTHONPATH": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-P", __file__, name], env=variables))


def _rate(made: Any, policy: Callable[[Any], Any]) -> float:
    seen, _ = made.reset(seed=1)
    started = time.process_time()
    for _ in range(_STEPS):
        seen, _, over, cut, _ = made.step(policy(seen))
        if over or cut:
            seen, _ = made.reset()
    return _STEPS / (time.process_time() - started)


if __name__ == "__main__":
    import gymnasium

    from arena.learn import gym_env

    if sys.argv[1] == "escoba":
        print(_rate(gym_env("greedy"), lambda seen: seen["action_mask"].argmax()))
    else:
        print(_rate(gymnasium.make("CartPole-v1").unwrapped, lambda seen: int(seen[2] > 0)))
