"""What both environments accept and declare."""

from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from arena.learn.choice import ACTIONS, observation_size
from referee.rules import Rules

Reward = Literal["wins", "points"]


def check_options(reward: str, render_mode: str | None) -> None:
    """Refuse what no environment offers."""
    if reward not in ("wins", "points"):
        raise ValueError(f'reward is "wins" or "points", not {reward!r}.')
    if render_mode not in (None, "ansi"):
        raise ValueError(f'render_mode is None or "ansi", not {render_mode!r}.')


def observation_space(rules: Rules) -> spaces.Space[Any]:
    """The space of an `Observation`."""
    numbers = spaces.Box(0, 1, (observation_size(rules),), np.float32)
    return spaces.Dict(
        {"observation": numbers, "action_mask": spaces.Box(0, 1, (ACTIONS,), np.int8)}
    )
