"""For bots that learn: turns as numbers, and environments. docs/learning.md is the guide.

`env` and `gym_env` need the `learn` extra. The rest needs only NumPy.
"""

from arena.coach.encoding import features
from arena.learn.compiled import LEARN
from referee.compiled import install

install(LEARN)

from arena.learn.actions import chooser  # noqa: E402 (its imports must find the build)
from arena.learn.environments import env, gym_env  # noqa: E402

__all__ = ["chooser", "env", "features", "gym_env"]
