"""Makes the environments. Their libraries are an extra, so they are imported only here."""

from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from referee.rules import Rules

if TYPE_CHECKING:
    from arena.learn.all_seats import AllSeats
    from arena.learn.gym import OneSeat
    from arena.learn.spaces import Reward
    from arena.sdk.self_play import Chooser


def env(
    rules: Rules | None = None, *, reward: "Reward" = "wins", render_mode: str | None = None
) -> "AllSeats":
    """A PettingZoo AEC environment with action masks. docs/library.md describes it."""
    _require("pettingzoo")
    from pettingzoo.utils import OrderEnforcingWrapper

    from arena.learn.all_seats import AllSeats

    wrapped: AllSeats = OrderEnforcingWrapper(AllSeats(rules or Rules(), reward, render_mode))
    return wrapped


def gym_env(
    rival: "Chooser | str",
    rules: Rules | None = None,
    *,
    reward: "Reward" = "wins",
    render_mode: str | None = None,
) -> "OneSeat":
    """One seat of `env`, for Gymnasium. `rival` is a function like `choose`, or a sample's name."""
    _require("gymnasium")
    from gymnasium import spec

    from arena.learn.gym import ID, OneSeat

    made = OneSeat(rival, rules, reward, render_mode)  # `make` would copy the rival, and wrap it
    arguments = {"rival": rival, "rules": rules, "reward": reward, "render_mode": render_mode}
    made.spec = replace(spec(ID), kwargs=arguments)
    return made


def _require(library: str) -> None:
    if find_spec(library) is None:
        raise ModuleNotFoundError(
            f"This environment needs {library}, which is in the `learn` extra. In the project's "
            "folder, run: pip install '.[learn]'\n"
            "If you use ./run: .venv/bin/pip install gymnasium pettingzoo",
            name=library,
        )
