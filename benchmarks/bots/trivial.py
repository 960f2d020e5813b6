from arena.sdk import run

run(lambda turn: turn.legal_moves[0])
