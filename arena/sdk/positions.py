"""Rebuilds a turn from a game's record, to test one decision or to reproduce a fault."""

import os
from collections.abc import Mapping
from typing import Any

from referee.rules import Turn


def turn_from_record(
    record: Mapping[str, Any] | str | os.PathLike[str],
    round: int,
    move: int,
    game: int | str | None = None,
) -> Turn:
    """The turn of whoever was to play at a round and move, both counted from 0 as in a fault.

    `record` is one parsed record, or a file of them. `game` picks from a file, by id or by number
    from 1. `Turn.rng` is as it was in the game, if the record holds its secret.
    """
    from pathlib import Path

    import arena.i18n  # noqa: F401 (so that an error in the record is in words)
    from referee.records.files import find_record
    from referee.records.format import parse_record
    from referee.records.replay import turn_at

    if isinstance(record, Mapping):
        return turn_at(parse_record(record), round, move)
    return turn_at(find_record(Path(record), game), round, move)
