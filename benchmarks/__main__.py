"""Runs the benchmarks that are named, or all of them, and prints a line for each figure."""

import platform
import signal
import sys

from arena.machine.cores import cores
from arena.sdk import is_compiled
from benchmarks import (
    adaptive,
    assignment,
    coach,
    comparing,
    engine,
    first_run,
    friendlies,
    learning,
    lines,
    pages,
    similar,
    spread,
    stored,
    tournaments,
    waiting,
    warm,
)

BENCHMARKS = {
    "playouts": engine.playouts,
    "start": engine.start,
    "first-run": first_run.first_run,
    "tournament": tournaments.tournament,
    "lines": lines.lines,
    "scale": tournaments.scale,
    "variants": tournaments.variants,
    "spectators": tournaments.spectators,
    "class": warm.class_of_12,
    "class-30": warm.class_of_30,
    "slow-start": warm.slow_starters,
    "grading": warm.grading,
    "four": warm.four_bots,
    "final": spread.final,
    "slots": spread.many_slots,
    "costs": stored.costs,
    "adaptive": adaptive.simulated,
    "adaptive-real": adaptive.real,
    "points": comparing.games_needed,
    "play": friendlies.play,
    "trials": waiting.trials,
    "ladder": waiting.ladder,
    "rankings": stored.rankings,
    "assignment": assignment.assignment,
    "copies": similar.copies,
    "similar": similar.class_of_300,
    "pages": pages.pages,
    "search": engine.search,
    "environment": learning.environment,
    "learned": coach.learned,
    "champion": coach.champion,
    "tables": coach.champion_at_larger_tables,
    "lost": coach.points_lost,
    "review": coach.review,
}

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its arena is taken down
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {unknown.pop()}. There are: {', '.join(BENCHMARKS)}.")
    build = "compiled" if is_compiled() else "interpreted"
    print(f"Python {platform.python_version()}, {cores()} cores, {build} rules")
    for name in sys.argv[1:] or BENCHMARKS:
        for line in BENCHMARKS[name]():
            print(f"{name:<11} {line}", flush=True)
