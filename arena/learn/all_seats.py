"""Escoba for PettingZoo: an agent in every seat."""

from random import Random
from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from arena.learn.actions import Observation, observation
from arena.learn.choice import ACTIONS
from arena.learn.episode import Episode
from arena.learn.spaces import Reward, check_options, observation_space
from referee.rules import Game, Rules


class AllSeats(AECEnv):  # type: ignore[misc]
    """Agents are `player_0` and so on. Forced moves are played for them, so one may act twice."""

    metadata = {"name": "escoba_v0", "render_modes": ["ansi"], "is_parallelizable": False}

    def __init__(self, rules: Rules, reward: Reward, render_mode: str | None) -> None:
        super().__init__()
        check_options(reward, render_mode)
        self.rules, self.reward, self.render_mode = rules, reward, render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.observation_spaces = {each: observation_space(rules) for each in self.possible_agents}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            each: spaces.Discrete(ACTIONS) for each in self.possible_agents
        }
        self._rng = Random()

    @property
    def game(self) -> Game:
        """The game in play, for its `turn()` or its `record()`."""
        return self._episode.game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self._episode = Episode(Game(self.rules, self._rng.getrandbits(64)), self.reward, {})
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self.game.to_play]

    def observe(self, agent: str) -> Observation:
        return observation(*self._episode.observe(self.possible_agents.index(agent)))

    def step(self, action: Any) -> None:
        if self._episode.over:
            self._was_dead_step(action)
            return
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = dict(zip(self.agents, self._episode.step(int(action)), strict=True))
        self._accumulate_rewards()
        self.terminations = dict.fromkeys(self.agents, self._episode.over)
        self.agent_selection = self.agents[self.game.to_play]

    def render(self) -> str | None:
        return self._episode.describe() if self.render_mode else None

    def close(self) -> None:
        """It holds nothing to release."""
