"""A quick judgement of moves, for playouts that resemble real play."""

from __future__ import annotations

from typing import TYPE_CHECKING

from referee.rules import masks

if TYPE_CHECKING:
    from mypy_extensions import i64


def greedy_code(codes: list[int], table: i64) -> i64:
    """The move that takes the most, and least risks leaving an escoba."""
    best: i64 = 0
    best_gain: i64 = -1000
    for code in codes:
        takes, card = masks.takes_of(code), 1 << masks.card_of(code)
        if takes:
            left = table ^ takes
            gain = _prize(takes | card) + (0 if left else 100)
        else:
            left = table | card
            gain = -(_prize(card) >> 1)
        if 5 <= masks.worth(left) < masks.CAPTURE_WORTH:
            gain -= 25
        if gain > best_gain:
            best, best_gain = code, gain
    return best


def _prize(cards: i64) -> i64:
    """Roughly what cards are worth in a pile, in hundredths of a point."""
    prize = 7 * masks.count(cards) + 16 * masks.count(cards & masks.OROS)
    if cards & masks.SEVENS:
        prize += 30 * masks.count(cards & masks.SEVENS)
        prize += 100 if cards & masks.SIETE_DE_OROS else 0
    return prize
