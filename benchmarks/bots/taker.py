from arena.sdk import run

run(lambda turn: max(turn.legal_moves, key=lambda move: len(move.takes)))
