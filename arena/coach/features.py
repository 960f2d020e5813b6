"""What the network is told of a position: only what the seat that has just moved can see.

A row is `WIDTH` bytes, in which `ONE` stands for 1. Sides count from the mover's, in playing
order. It is compiled. Any change here needs the networks to be trained again.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from arena.coach.position import NOBODY, PLAYS, Position, by_value, count
from referee.rules import masks

if TYPE_CHECKING:
    from mypy_extensions import i64

ONE: Final = 240
MOST_SIDES: Final = 4

# Where each group of columns starts. These have one column for each value, from 1 to 10.
HAND: Final = 0  # then: further copies, and the oro
TABLE: Final = 30  # likewise
UNSEEN: Final = 60  # how many; then the oro
NEXT_HOLDS: Final = 80  # the chance that the next seat holds one
CAPTURES: Final = 90  # one would capture; then, and the next seat holds one; and the mover does
# The rest.
THREATS: Final = 120  # see `_threats`
TABLE_WORTH: Final = 132  # one of 0 to 31 or more
TABLE_SIZE: Final = 164  # one of 0 to 6 or more
PILES: Final = 171  # for each side: cards, oros, sevens, 7 de oros, last capture, setenta
RACES: Final = 195  # see `_races`
STAGE: Final = 232  # hands to come (6), cards in hand (3), place in the order (4), plays made
RULES: Final = 246  # three players, four, teams, capture by card, majority, setenta
ESCOBAS: Final = 252  # for each side, in twentieths
WIDTH: Final = 256

ESCOBA: Final = 12


def rows(positions: list[Position]) -> bytes:
    """One row for each position."""
    return b"".join([_row(position) for position in positions])


def _row(position: Position) -> bytearray:
    row, players = bytearray(WIDTH), position.variant.players
    mover = (position.to_play - 1) % players
    hand: i64 = position.hands[mover]
    _cards(row, HAND, hand)
    _cards(row, TABLE, position.table)
    _prospects(row, position, hand, position.unseen(mover))
    _piles(row, position, mover)
    _races(row, position, mover % position.variant.sides)
    _stage(row, position, hand)
    return row


def _cards(row: bytearray, start: i64, cards: i64) -> None:
    counts = by_value(cards)
    while cards:
        if cards & 15:
            _put(row, start, ONE)
            _put(row, start + 10, min((counts & 15) - 1, 2) * (ONE // 2))
            _put(row, start + 20, (cards & 1) * ONE)
        cards, counts, start = cards >> 4, counts >> 4, start + 1


def _prospects(row: bytearray, position: Position, hand: i64, unseen: i64) -> None:
    """What is still out, and what the next seat may do with it."""
    table, ruled_out = position.table, position.ruled_out[position.to_play]
    pool = unseen & ~ruled_out
    held = position.hand_size(position.to_play) if position.played < PLAYS else 0
    capturers, size = _capturers(table, masks.CAPTURE_WORTH), count(pool)
    out, possible = by_value(unseen), by_value(pool)
    at: i64 = 0
    while at < 10:
        chance = _chance(possible >> 4 * at & 15, size, held)
        _put(row, UNSEEN + at, (out >> 4 * at & 15) * (ONE // 4))
        _put(row, UNSEEN + 10 + at, (unseen >> 4 * at & 1) * ONE)
        _put(row, NEXT_HOLDS + at, chance)
        if capturers >> 4 * at & 1:
            _put(row, CAPTURES + at, ONE)
            _put(row, CAPTURES + 10 + at, chance)
            _put(row, CAPTURES + 20 + at, ONE if hand >> 4 * at & 15 else 0)
        at += 1
    _put(row, TABLE_WORTH + min(_worth(table), 31), ONE)
    _put(row, TABLE_SIZE + min(count(table), 6), ONE)
    _threats(row, table, hand, pool, held, capturers)


def _threats(row: bytearray, table: i64, hand: i64, pool: i64, held: i64, capturers: i64) -> None:
    """The next seat's chances of each kind of capture, and then the mover's own openings."""
    worth, size = _worth(table), count(pool)
    sweepers = _of_value(masks.CAPTURE_WORTH - worth)
    siete = _winners(table, capturers, masks.SIETE_DE_OROS)
    sevens, oros = _winners(table, capturers, masks.SEVENS), _winners(table, capturers, masks.OROS)
    # Replies after which a card in the mover's hand would sweep the table.
    by_capture: i64 = 0
    by_discard: i64 = 0
    value: i64 = 1
    while value <= 10:
        if hand & _of_value(value):
            by_capture |= _of_value(2 * masks.CAPTURE_WORTH - worth - value) & capturers
            by_discard |= _of_value(masks.CAPTURE_WORTH - worth - value)
        value += 1
    _put(row, THREATS, _chance(count(pool & capturers), size, held))
    _put(row, THREATS + 1, _chance(count(pool & sweepers), size, held))
    _put(row, THREATS + 2, _chance(count(pool & siete), size, held))
    _put(row, THREATS + 3, _chance(count(pool & sevens), size, held))
    _put(row, THREATS + 4, _chance(count(pool & oros), size, held))
    _put(row, THREATS + 5, _chance(count(pool & by_capture), size, held))
    _put(row, THREATS + 6, _chance(count(pool & by_discard), size, held))
    _put(row, THREATS + 7, ONE if hand & capturers else 0)
    _put(row, THREATS + 8, ONE if hand & sweepers else 0)
    _put(row, THREATS + 9, ONE if hand & siete else 0)
    _put(row, THREATS + 10, ONE if hand & sevens else 0)
    _put(row, THREATS + 11, ONE if hand & oros else 0)


def _piles(row: bytearray, position: Position, mover: i64) -> None:
    sides, capturer = position.variant.sides, position.last_capturer
    step: i64 = 0
    while step < sides:
        side, at = (mover + step) % sides, PILES + 6 * step
        pile: i64 = position.piles[side]
        _put(row, at, min(count(pile), 20) * (ONE // 20))
        _put(row, at + 1, min(count(pile & masks.OROS), 6) * (ONE // 6))
        _put(row, at + 2, min(count(pile & masks.SEVENS), 3) * (ONE // 3))
        _put(row, at + 3, ONE if pile & masks.SIETE_DE_OROS else 0)
        _put(row, at + 4, ONE if capturer != NOBODY and capturer % sides == side else 0)
        if position.variant.setenta:
            _put(row, at + 5, _setenta(pile))
        _put(row, ESCOBAS + step, ESCOBA * min(position.escobas[side], 20))
        step += 1


def _races(row: bytearray, position: Position, own: i64) -> None:
    """The mover's oros and sevens, the best rival's, and the margin in cards."""
    cards: i64 = 0
    oros: i64 = 0
    sevens: i64 = 0
    side: i64 = 0
    while side < position.variant.sides:
        pile: i64 = position.piles[side]
        if side != own:
            cards, oros = max(cards, count(pile)), max(oros, count(pile & masks.OROS))
            sevens = max(sevens, count(pile & masks.SEVENS))
        side += 1
    pile = position.piles[own]
    _put(row, RACES + min(count(pile & masks.OROS), 6), ONE)
    _put(row, RACES + 7 + min(oros, 6), ONE)
    _put(row, RACES + 14 + min(count(pile & masks.SEVENS), 3), ONE)
    _put(row, RACES + 18 + min(sevens, 3), ONE)
    margin = max(min(count(pile) - cards, 12), -12) + 12
    _put(row, RACES + 22 + (margin >> 1), ONE // 2 if margin & 1 else ONE)
    _put(row, RACES + 23 + (margin >> 1), ONE // 2 if margin & 1 else 0)
    _put(row, RACES + 35, ONE if count(pile) > 20 else 0)
    _put(row, RACES + 36, ONE if cards > 20 else 0)


def _stage(row: bytearray, position: Position, hand: i64) -> None:
    variant, played = position.variant, position.played
    _put(row, STAGE + (PLAYS - played) // (3 * variant.players), ONE)
    _put(row, STAGE + 6 + count(hand), ONE)
    _put(row, STAGE + 9 + (played - 1) % variant.players, ONE)
    _put(row, STAGE + 13, played * ONE // PLAYS)
    if variant.players > 2:
        _put(row, RULES + (variant.players - 3 if variant.sides > 2 else 2), ONE)
    _put(row, RULES + 3, ONE if variant.any_card else 0)
    _put(row, RULES + 4, ONE if variant.majority else 0)
    _put(row, RULES + 5, ONE if variant.setenta else 0)


def _put(row: bytearray, column: i64, value: i64) -> None:
    if value:  # a write costs far more than a test
        row[column] = value


def _chance(hits: i64, pool: i64, held: i64) -> i64:
    """That a hand drawn from a pool of cards holds at least one of the hits."""
    if not hits or not held:
        return 0
    if pool - hits < held:
        return ONE
    misses: i64 = 1
    hands: i64 = 1
    while held:
        held -= 1
        misses, hands = misses * (pool - hits - held), hands * (pool - held)
    return ONE - ONE * misses // hands


def _winners(table: i64, capturers: i64, prizes: i64) -> i64:
    """The cards whose capture could win one of these prizes, from the table or as itself."""
    winners, rest = capturers & prizes, table & prizes
    while rest:
        card = rest & -rest
        rest ^= card
        winners |= _capturers(table ^ card, masks.CAPTURE_WORTH - _worth(card))
    return winners


def _capturers(table: i64, total: i64) -> i64:
    """The cards that make this total, alone or with some of the table."""
    sums: i64 = 1
    counts = by_value(table)
    value: i64 = 1
    while counts:
        if counts & 15:
            sums, counts = (sums | sums << value) & 0xFFFF, counts - 1
        else:
            counts, value = counts >> 4, value + 1
    cards: i64 = 0
    value = min(total, 10)
    while value:
        cards = cards << 4 | 15 * (sums >> (total - value) & 1)
        value -= 1
    return cards


def _setenta(pile: i64) -> i64:
    """How good its best card of each suit is, by the steps between 7, 6, 1, 5 and the rest."""
    seven = pile >> 24 & 15
    six = seven | pile >> 20 & 15
    ace = six | pile & 15
    five = ace | pile >> 16 & 15
    return (3 * count(seven) + 2 * count(six) + count(ace) + 2 * count(five)) * ONE // 32


def _of_value(value: i64) -> i64:
    return 15 << 4 * (value - 1) if 1 <= value <= 10 else 0


# `masks` has this as well, but a call into another compiled library costs more than it does.
def _worth(cards: i64) -> i64:
    counts = by_value(cards)
    total: i64 = 0
    value: i64 = 1
    while counts:
        total, counts, value = total + value * (counts & 15), counts >> 4, value + 1
    return total
