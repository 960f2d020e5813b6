"""The Spanish deck of 40."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Final

from referee.rules import masks

if TYPE_CHECKING:
    from mypy_extensions import i64

SUITS: Final = ("oros", "copas", "espadas", "bastos")


class NotationError(ValueError):
    """Text that is not a card or a move."""


class Card:
    """Cards sort by value, then oros, copas, espadas, bastos, and `index` counts them so."""

    def __init__(self, index: int) -> None:
        if not 0 <= index < 40:
            raise ValueError(f"A card's index is from 0 to 39, not {index}.")
        value = masks.value(index)
        self.index: Final = index
        self.value: Final = value
        self.number: Final = value if value <= 7 else value + 2
        self.suit: Final = SUITS[index % 4]

    @staticmethod
    def parse(text: str) -> Card:
        card = _BY_NAME.get(text.strip().lower())
        if card is None:
            raise NotationError(
                f"{text!r} is not a card. Write 1-7 or 10-12, then o, c, e or b, as in 7o."
            )
        return card

    def __str__(self) -> str:
        return f"{self.number}{self.suit[0]}"

    def __repr__(self) -> str:
        return f"Card.parse('{self}')"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Card) and self.index == other.index

    def __lt__(self, other: Card) -> bool:
        return self.index < other.index

    def __le__(self, other: Card) -> bool:
        return self.index <= other.index

    def __hash__(self) -> int:
        return self.index

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (self.index,)


CARDS: Final = [Card(index) for index in range(40)]
_BY_NAME: Final = {str(card): card for card in CARDS}


class Cards:
    """An immutable set of cards, made from cards or from a mask. It iterates lowest first."""

    def __init__(self, cards: int | Iterable[Card] = 0) -> None:
        mask = cards if isinstance(cards, int) else _mask_of(cards)
        if not 0 <= mask <= masks.ALL:
            raise ValueError(f"A mask has one bit for each of 40 cards; {mask} is not one.")
        self.mask: Final[i64] = mask

    @staticmethod
    def parse(text: str) -> Cards:
        names = text.replace("+", " ").replace(",", " ").split()
        cards = Cards([Card.parse(name) for name in names])
        if len(cards) < len(names):
            raise NotationError(f"{text!r} names a card twice.")
        return cards

    def __iter__(self) -> Iterator[Card]:
        return iter([CARDS[index] for index in masks.indexes(self.mask)])

    def __len__(self) -> int:
        return masks.count(self.mask)

    def __bool__(self) -> bool:
        return self.mask != 0

    def __contains__(self, card: object) -> bool:
        return isinstance(card, Card) and self.mask >> card.index & 1 == 1

    def __and__(self, other: Iterable[Card]) -> Cards:
        return Cards(self.mask & _mask_of(other))

    def __or__(self, other: Iterable[Card]) -> Cards:
        return Cards(self.mask | _mask_of(other))

    def __xor__(self, other: Iterable[Card]) -> Cards:
        return Cards(self.mask ^ _mask_of(other))

    def __sub__(self, other: Iterable[Card]) -> Cards:
        return Cards(self.mask ^ (self.mask & _mask_of(other)))

    def __le__(self, other: Cards) -> bool:
        return self.mask & other.mask == self.mask

    def __lt__(self, other: Cards) -> bool:
        return self.mask != other.mask and self.mask & other.mask == self.mask

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cards) and self.mask == other.mask

    def __hash__(self) -> int:
        return self.mask

    def __str__(self) -> str:
        return " ".join([str(card) for card in self])

    def __repr__(self) -> str:
        return f"Cards.parse('{self}')"

    def __reduce__(self) -> tuple[Any, ...]:
        return Cards, (self.mask,)


def _mask_of(cards: Iterable[Card]) -> i64:
    if isinstance(cards, Cards):
        return cards.mask
    mask: i64 = 0
    for card in cards:
        mask |= 1 << card.index
    return mask


DECK: Final = Cards(masks.ALL)
OROS: Final = Cards(masks.OROS)
SEVENS: Final = Cards(masks.SEVENS)
SIETE_DE_OROS: Final = Card.parse("7o")
