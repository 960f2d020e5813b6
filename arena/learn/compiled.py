"""The environments' hot modules."""

from pathlib import Path

from referee.compiled import Library

LEARN = Library(
    "arena.learn",
    str(Path(__file__).parent),
    modules=("choice", "episode"),
    imported=tuple(f"../../referee/rules/{name}" for name in ("cards", "game", "moves", "turn")),
)
