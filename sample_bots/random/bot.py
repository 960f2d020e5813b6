"""Plays any legal move."""

from arena.sdk import Move, Turn, run


def choose(turn: Turn) -> Move:
    return turn.rng.choice(turn.legal_moves)


if __name__ == "__main__":
    run(choose)
