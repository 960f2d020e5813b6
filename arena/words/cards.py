"""Cards and moves as players say them."""

from functools import lru_cache

from referee.messages import Message, verbatim
from referee.rules import Card, Cards, Move


def card_name(card: Card) -> str:
    """In Spanish, as players say it in any language."""
    figure = {1: "as", 10: "sota", 11: "caballo", 12: "rey"}.get(card.number, card.number)
    return f"{figure} de {card.suit}"


def all_of(names: list[str]) -> Message:
    """As in "a, b and c"."""
    if len(names) < 2:
        return verbatim(names[0]) if names else Message("no_cards", "nothing")
    return Message("all_of", "{others} and {last}", others=names[:-1], last=names[-1])


def cards_named(cards: Cards) -> Message:
    """All of them, or "nothing"."""
    return all_of([card_name(card) for card in cards])


def any_card_of(cards: Cards) -> Message:
    """As in "2 de oros or 2 de copas"."""
    *others, last = map(card_name, cards)
    if not others:
        return verbatim(last)
    return Message("any_of", "{others} or {last}", others=others, last=last)


@lru_cache(4096)
def move_named(move: Move) -> Message:
    """A phrase to use within a sentence."""
    card = card_name(move.card)
    if not move.takes:
        return Message("move_discard", "discarding {card}", card=card)
    takes = " + ".join(map(card_name, move.takes))
    return Message("move_capture", "taking {takes} with {card}", takes=takes, card=card)
