"""The coach: judges moves, and says where a bot loses games. docs/coach.md is the guide.

`judge` or `evaluate` is all that a bot needs. `review` judges a recorded game, and `summary` many.
"""

from arena.coach.compiled import COACH
from referee.compiled import in_use, install

install(COACH)

from arena.coach.evaluation import evaluate, judge  # noqa: E402 (its imports must find the build)

__all__ = ["evaluate", "is_compiled", "judge"]


def is_compiled() -> bool:
    """Whether the coach runs compiled, which makes a search some twenty times as fast."""
    return in_use(COACH)
