"""Moves, and which of them are legal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final, NamedTuple

from referee.rules import masks
from referee.rules.cards import CARDS, Card, Cards, NotationError
from referee.rules.options import Rules


class IllegalMoveError(ValueError):
    """A move that the position does not allow."""


class Move:
    """A card played, and the table cards that it takes: none for a discard."""

    def __init__(self, card: Card, takes: Iterable[Card] = ()) -> None:
        taken = Cards(takes)
        self.card: Final = card
        self.takes: Final = taken
        self.code: Final = masks.code_of(card.index, taken.mask)

    @staticmethod
    def parse(text: str) -> Move:
        card, colon, takes = text.partition(":")
        move = Move(Card.parse(card), Cards.parse(takes))
        if (colon and not move.takes) or move.card in move.takes:
            raise NotationError(f"{text!r} is not a move. Write 5o:3e+7c, or 3c for a discard.")
        return move

    def __str__(self) -> str:
        takes = "+".join([str(card) for card in self.takes])
        return f"{self.card}:{takes}" if takes else str(self.card)

    def __repr__(self) -> str:
        return f"Move.parse('{self}')"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Move) and self.code == other.code

    def __lt__(self, other: Move) -> bool:
        return [self.card, *self.takes] < [other.card, *other.takes]

    def __hash__(self) -> int:
        return self.code

    def __reduce__(self) -> tuple[Any, ...]:
        return Move, (self.card, self.takes)


class Play(NamedTuple):
    """A move that was made, and by whom."""

    seat: int
    move: Move


_MOVES: Final[dict[int, Move]] = {}


def move_of(code: int) -> Move:
    """The shared object for a legal move's code. There are few enough to keep them all."""
    key: int = masks.key_of(code)
    move = _MOVES.get(key)
    if move is None:
        move = _MOVES[key] = Move(CARDS[masks.card_of(code)], Cards(masks.takes_of(code)))
    return move


def legal_moves(hand: Cards, table: Cards, rules: Rules) -> list[Move]:
    """By the card played, then by the cards taken."""
    codes = masks.legal_codes(hand.mask, table.mask, rules.capture == "card")
    return [move_of(code) for code in codes]
