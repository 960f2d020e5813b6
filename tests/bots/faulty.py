"""A bot that misbehaves in the way that its first argument names.

It does so in the games whose numbers follow, or with none, in every game.
"""

import os
import subprocess
import sys
import time

from arena.sdk import Move, run


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def illegal(turn):
    return Move(next(iter(turn.unseen)))


def error(turn):
    raise KeyError("no luck")


def hang(turn):
    print("hanging at", time.time())
    time.sleep(600)


def crash(turn):
    print("last words")
    os._exit(3)


def babble(turn):
    while True:
        print("x" * 10_000)


def chat(turn):
    print("\x1b[31m\0thinking")


def think(turn):
    spin(turn.budget / 0.8 / 2)


def hoard(turn):
    held = [b"x" * (10 << 20) for _ in range(30)]
    time.sleep(600)
    return held


def breed(turn):
    for _ in range(200):
        subprocess.Popen(["sleep", sys.argv[-1]], start_new_session=True)


def choose(turn):
    if not games or turn.game_id.rpartition("-")[2] in games:
        return globals()[mode](turn) or turn.legal_moves[0]
    return turn.legal_moves[0]


mode, *games = sys.argv[1:]
if mode == "breed":
    games.clear()
if mode == "silent":
    time.sleep(600)
if mode != "quit":
    run(choose)
