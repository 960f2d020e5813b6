"""Random choices for search and self-play. A tournament's decks never come from here."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mypy_extensions import i64


def below(count: i64, random: Callable[[], float]) -> i64:
    """From `Random.random`, which is quick, and whose sequence Python promises to keep."""
    share: float = random()
    return int(share * float(count))


def shuffled(cards: list[int], random: Callable[[], float]) -> list[int]:
    for last in range(len(cards) - 1, 0, -1):
        other = below(last + 1, random)
        cards[last], cards[other] = cards[other], cards[last]
    return cards
