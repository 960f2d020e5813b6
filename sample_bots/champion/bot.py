"""Infers the other hands from their plays, and plays this hand out with the coach's network.

It plays for the game. With one rival it looks through every last deal, and with more it tries the
others' moves in the last hand.

python bot.py [EFFORT]     more is stronger and slower
"""

import sys

from arena.coach import evaluate, is_compiled
from arena.sdk import Game, Move, Turn, run

EFFORT = 8 if is_compiled() else 0.1
# At the first play of a hand, with one rival, on a slow machine.
SECONDS_PER_EFFORT = 0.05 if is_compiled() else 1.0
LEAST_EFFORT = 0.03  # fewer deals would tell nothing


def choose(turn: Turn, effort: float = EFFORT) -> Move:
    rivals = turn.rules.players - 1
    effort /= rivals  # each makes a hand longer to play out
    # The effort is fixed, so that a seed repeats a game. Only a clock that is running out cuts it.
    effort = min(effort, turn.time_left / 2 / (SECONDS_PER_EFFORT * rivals))
    values = evaluate(turn, effort if effort >= LEAST_EFFORT else 0)
    return max(values, key=values.__getitem__)


if __name__ == "__main__":
    effort = float(sys.argv[1]) if len(sys.argv) > 1 else EFFORT
    choose(Game().turn(), LEAST_EFFORT)  # loads the network before the clock runs
    run(lambda turn: choose(turn, effort))
