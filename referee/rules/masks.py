"""Card sets and moves as integers: all of the engine's bit tricks.

A card is its index, 4 * (value - 1) + suit, so that indexes sort as cards do. A set of cards is a
mask with the bit of each index. A move is a code: the mask that it takes, above the card it plays.

`i64` is `int` to Python, and a machine word to mypyc.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from mypy_extensions import i64

ALL: Final = 0xFF_FFFF_FFFF
OROS: Final = 0x11_1111_1111
SEVENS: Final = 0xF << 24
SIETE_DE_OROS: Final = 1 << 24
CAPTURE_WORTH: Final = 15
# The powers of two all differ modulo 67.
_INDEX_OF_BIT: Final = bytes([{2**i % 67: i for i in range(40)}.get(r, 0) for r in range(67)])


def value(index: i64) -> i64:
    return (index >> 2) + 1


def lowest(mask: i64) -> i64:
    """The index of the lowest card in a set that is not empty."""
    return _INDEX_OF_BIT[(mask & -mask) % 67]


def count(mask: i64) -> i64:
    mask -= (mask >> 1) & 0x55_5555_5555
    mask = (mask & 0x33_3333_3333) + ((mask >> 2) & 0x33_3333_3333)
    mask = (mask + (mask >> 4)) & 0x0F_0F0F_0F0F
    return (mask + (mask >> 8) + (mask >> 16) + (mask >> 24) + (mask >> 32)) & 0xFF


def indexes(mask: i64) -> list[int]:
    found: list[int] = []
    while mask:
        found.append(lowest(mask))
        mask &= mask - 1
    return found


def worth(mask: i64) -> i64:
    total: i64 = 0
    while mask:
        total += value(lowest(mask))
        mask &= mask - 1
    return total


def code_of(card: i64, takes: i64) -> i64:
    return takes << 6 | card


def card_of(code: i64) -> i64:
    return code & 63


def takes_of(code: i64) -> i64:
    return code >> 6


def key_of(code: i64) -> i64:
    """As distinct as the code, but a dict finds it at once: codes mostly share their low bits."""
    return code ^ code >> 16 ^ code >> 32


def capturers(table: i64) -> i64:
    """Every card of the deck that would capture if it were played on this table."""
    sums = _sums(table)
    cards: i64 = 0
    for each in range(1, 11):
        if sums >> (CAPTURE_WORTH - each) & 1:
            cards |= 0xF << 4 * (each - 1)
    return cards


def legal_codes(hand: i64, table: i64, any_card: bool) -> list[int]:
    """The legal moves, in order. With `any_card`, one card's capture does not bind the others."""
    sums = _sums(table)
    codes: list[int] = []
    rest, captures = hand, False
    while rest:
        card = lowest(rest)
        rest &= rest - 1
        missing = CAPTURE_WORTH - value(card)
        if sums >> missing & 1:
            _add_captures(codes, card, table, missing)
            captures = True
        elif any_card:
            codes.append(card)
    while hand and not (any_card or captures):
        codes.append(lowest(hand))
        hand &= hand - 1
    return codes


def _sums(table: i64) -> i64:
    """Bit n is set if some of these cards are worth n together, for n up to 15."""
    sums: i64 = 1
    while table:
        sums = (sums | sums << value(lowest(table))) & 0xFFFF
        table &= table - 1
    return sums


def _add_captures(codes: list[int], code: i64, table: i64, missing: i64) -> None:
    while table:
        card = lowest(table)
        table &= table - 1
        left = missing - value(card)
        if left < 0:
            return
        if left == 0:
            codes.append(code | 64 << card)
        elif left >= value(card):
            _add_captures(codes, code | 64 << card, table, left)
