"""Escoba for Gymnasium: one seat learns, and a rival plays the others.

Importing this registers it, as `gymnasium.make("arena.learn.gym:Escoba-v0")` does.
"""

from importlib import import_module
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.bots.samples import SAMPLE_FOLDER, SAMPLES
from arena.learn.actions import Observation, observation
from arena.learn.choice import ACTIONS
from arena.learn.episode import Episode
from arena.learn.spaces import Reward, check_options, observation_space
from arena.sdk.self_play import Chooser
from referee.rules import Game, Rules

ID = "Escoba-v0"


class OneSeat(gymnasium.Env[Observation, np.int64]):
    """Each game draws the learner's seat anew. In teams, `rival` plays its partner too."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(
        self,
        rival: Chooser | str = "greedy",
        rules: Rules | None = None,
        reward: Reward = "wins",
        render_mode: str | None = None,
    ) -> None:
        check_options(reward, render_mode)
        rules = rules or Rules()
        self.rules, self.reward, self.render_mode = rules, reward, render_mode
        self.observation_space = observation_space(rules)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.seat = 0
        self._rival = _sample_chooser(rival) if isinstance(rival, str) else rival

    @property
    def game(self) -> Game:
        """The game in play, for its `turn()` or its `record()`."""
        return self._episode.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.seat = int(self.np_random.integers(self.rules.players))
        rivals = {seat: self._rival for seat in range(self.rules.players) if seat != self.seat}
        while True:  # a short game can end without giving this seat a choice
            game = Game(self.rules, int(self.np_random.integers(2**63)))
            self._episode = Episode(game, self.reward, rivals)
            if not game.over:
                return observation(*self._episode.observe(self.seat)), {}

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode.over:
            raise gymnasium.error.ResetNeeded("The game is over. Call reset().")
        reward = episode.step(int(action))[self.seat]
        return observation(*episode.observe(self.seat)), reward, episode.over, False, {}

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's MaskablePPO calls."""
        return observation(*self._episode.observe(self.seat))["action_mask"].astype(bool)

    def render(self) -> Any:
        return self._episode.describe() if self.render_mode else None


def _sample_chooser(name: str) -> Chooser:
    in_python = [each for each in SAMPLES if (SAMPLE_FOLDER / each / "bot.py").exists()]
    if name not in in_python:
        raise ValueError(f"A rival is a function, or one of {', '.join(in_python)}; not {name!r}.")
    choose: Chooser = import_module(f"sample_bots.{name}.bot").choose
    return choose


gymnasium.register(ID, f"{__name__}:OneSeat")
