"""Observations as arrays, and a policy on them as a bot's function."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.learn.choice import Choice
from referee.rules import Move, Turn

Observation = dict[str, NDArray[Any]]
"""`observation`, of floats from 0 to 1, and `action_mask`, with a 1 for each legal action."""
_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)


def observation(numbers: bytes, mask: bytes) -> Observation:
    """The arrays are the caller's, to keep or to change."""
    return {
        "observation": np.frombuffer(bytearray(numbers), _FLOAT32),
        "action_mask": np.frombuffer(bytearray(mask), _INT8),
    }


def chooser(policy: Callable[[Observation], int]) -> Callable[[Turn], Move]:
    """A function for `run` or `play`, from one that picks an action as in the environments."""

    def choose(turn: Turn) -> Move:
        choice = Choice(turn)
        while (move := choice.move) is None:
            choice.act(int(policy(observation(choice.numbers(), choice.mask()))))
        return move

    return choose
