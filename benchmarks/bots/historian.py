from arena.sdk import Move, Turn, run


def choose(turn: Turn) -> Move:
    taken = sum(len(play.move.takes) for play in turn.history)
    return turn.legal_moves[taken % len(turn.legal_moves)]


run(choose)
