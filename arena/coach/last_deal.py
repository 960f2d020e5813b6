"""Perfect play of every way in which two players' last six cards can be dealt. It is compiled.

A search needs thousands of these for one move. So, unlike `endgame`, this makes no objects, and
knows only the games of two players that have no setenta.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from arena.coach.position import HAND_SIZE, NOBODY, PLAYS, Position, count
from referee.rules import masks

if TYPE_CHECKING:
    from mypy_extensions import i64

DEALS: Final = 20  # three cards of six
# An ending is its merit, above each side's points: its escobas, and then a bit for each prize.
ESCOBA_BITS: Final = 5
SIDE_BITS: Final = ESCOBA_BITS + 4
_GAME: Final = 64  # more than any lead
_NONE: Final = -(1 << 40)
_MOST_ON_TABLE: Final = 8  # beyond it, the captures can be too many to try


def is_solvable(position: Position) -> bool:
    """Whether the last hand is about to be dealt, in a game that `endings` knows."""
    variant, table = position.variant, position.table
    if variant.players != 2 or variant.setenta or position.played != PLAYS - 2 * HAND_SIZE:
        return False
    # A position that was written by hand may leave cards out.
    is_whole = count(position.unseen(0)) == 2 * HAND_SIZE and position.last_capturer != NOBODY
    return is_whole and count(table) <= _MOST_ON_TABLE


def endings(positions: list[Position], scores: list[int]) -> list[int]:
    """`DEALS` endings for each position. Here and in `scores`, the seat to play comes first."""
    found: list[int] = []
    for position in positions:
        solver, seat = _Solver(position, scores), position.to_play
        deck, pile = position.unseen(seat), position.piles[seat]
        escobas = position.escobas[seat] | position.escobas[1 - seat] << SIDE_BITS
        last = 1 if position.last_capturer == seat else 0
        for hand in _hands(deck, HAND_SIZE):
            other = deck ^ hand
            found.append(
                solver.best(hand, other, position.table, pile, escobas, last, _NONE, -_NONE)
            )
    return found


class _Solver:
    """Negamax with alpha-beta pruning. As in `endgame`, the game comes first and then the lead."""

    def __init__(self, position: Position, scores: list[int]) -> None:
        self._any_card: Final[bool] = position.variant.any_card
        self._sevens_needed: Final[i64] = 3 if position.variant.majority else 2
        self._target: Final[i64] = position.variant.rules.target
        self._own_score: Final[i64] = scores[0]
        self._other_score: Final[i64] = scores[1]

    def best(
        self,
        hand: i64,
        other: i64,
        table: i64,
        pile: i64,
        escobas: i64,
        last: i64,
        low: i64,
        high: i64,
    ) -> i64:
        """`pile` and the low bits of `escobas` are the mover's; `last` is 1 if it captured last."""
        if not hand:
            return self._ending(pile | table if last else pile, escobas)
        best: i64 = _NONE
        rest = hand
        discards: i64 = 0
        while rest and best < high:
            card = rest & -rest
            rest ^= card
            missing, floor = masks.CAPTURE_WORTH - _value(card), max(low, best)
            found = self._capture(
                hand ^ card, other, table, table, missing, pile | card, escobas, floor, high
            )
            if found == _NONE:
                discards |= card
            best = max(best, found)
        if best != _NONE and not self._any_card:
            return best
        others = masks.ALL ^ (hand | other | table | pile)
        while discards and best < high:
            card = discards & -discards
            discards ^= card
            floor = max(low, best)
            found = -self.best(
                other, hand ^ card, table | card, others, _swapped(escobas), 1 - last, -high, -floor
            )
            best = max(best, found)
        return best

    def _capture(
        self,
        hand: i64,
        other: i64,
        table: i64,
        rest: i64,
        missing: i64,
        pile: i64,
        escobas: i64,
        low: i64,
        high: i64,
    ) -> i64:
        """The best way to complete a capture with cards of `rest`, or `_NONE` if there is none."""
        best: i64 = _NONE
        while rest and best < high:
            card = rest & -rest
            rest ^= card
            left, floor = missing - _value(card), max(low, best)
            if left < 0:
                break
            if left:
                found = self._capture(
                    hand, other, table ^ card, rest, left, pile | card, escobas, floor, high
                )
            else:
                others = masks.ALL ^ (hand | other | table | pile)
                swept = _swapped(escobas + 1 if table == card else escobas)
                found = -self.best(other, hand, table ^ card, others, swept, 0, -high, -floor)
            best = max(best, found)
        return best

    def _ending(self, pile: i64, escobas: i64) -> i64:
        own, other = self._prizes(pile), self._prizes(masks.ALL ^ pile)
        lead = count(own) + (escobas & 31) - count(other) - (escobas >> SIDE_BITS)
        total = self._own_score + count(own) + (escobas & 31)
        margin = self._own_score - self._other_score + lead
        if margin and max(total, total - margin) >= self._target:
            lead += _GAME if margin > 0 else -_GAME
        return lead * (1 << 2 * SIDE_BITS) + (escobas | (own | other << SIDE_BITS) << ESCOBA_BITS)

    def _prizes(self, pile: i64) -> i64:
        prizes: i64 = 1 if pile & masks.SIETE_DE_OROS else 0
        if count(pile & masks.SEVENS) >= self._sevens_needed:
            prizes |= 2
        if count(pile & masks.OROS) > 5:
            prizes |= 4
        return prizes | 8 if count(pile) > 20 else prizes


def _hands(cards: i64, size: i64) -> list[int]:
    if not size:
        return [0]
    hands: list[int] = []
    while cards:
        card = cards & -cards
        cards ^= card
        for rest in _hands(cards, size - 1):
            hands.append(card | rest)
    return hands


def _swapped(escobas: i64) -> i64:
    return escobas >> SIDE_BITS | (escobas & 31) << SIDE_BITS


def _value(card: i64) -> i64:
    """Of a set of one card: how many oros sort no later than it."""
    return ((2 * card - 1) & masks.OROS) % 15
