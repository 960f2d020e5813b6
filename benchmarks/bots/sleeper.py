import time

from arena.sdk import Move, Turn, run


def choose(turn: Turn) -> Move:
    """It takes 10 ms and no core, so a few cores can stand in for many."""
    time.sleep(0.01)
    return turn.legal_moves[0]


run(choose)
