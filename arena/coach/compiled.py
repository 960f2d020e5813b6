"""The coach's hot modules. They are a library apart, which the referee and the SDK never load."""

from pathlib import Path

from referee.compiled import Library

COACH = Library(
    "arena.coach",
    str(Path(__file__).parent),
    modules=("position", "features", "endgame", "last_deal"),
    imported=("../../referee/rules/masks",),
)
