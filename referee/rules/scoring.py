"""The points of a round."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from referee.rules.cards import OROS, SEVENS, SIETE_DE_OROS, SUITS, Cards
from referee.rules.options import Rules

_SETENTA: Final = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12, 10: 10, 11: 10, 12: 10}


class Points(NamedTuple):
    escobas: int
    siete_de_oros: int
    sevens: int
    oros: int
    cards: int
    total: int


def round_points(piles: Sequence[Cards], escobas: Sequence[int], rules: Rules) -> list[Points]:
    """Each side's points, from each side's pile and escobas."""
    if len(piles) != len(escobas):
        raise ValueError(f"There are {len(piles)} piles but {len(escobas)} counts of escobas.")
    winners = prize_winners(list(piles), rules)
    points = []
    for side, swept in enumerate(escobas):
        siete, sevens, oros, cards = [int(side in sides) for sides in winners]
        total = swept + siete + sevens + oros + cards
        points.append(Points(swept, siete, sevens, oros, cards, total))
    return points


def round_totals(piles: list[Cards], escobas: list[int], rules: Rules) -> list[int]:
    totals = escobas.copy()
    for sides in prize_winners(piles, rules):
        for side in sides:
            totals[side] += 1
    return totals


def prize_winners(piles: list[Cards], rules: Rules) -> list[list[int]]:
    """The sides that score for the 7 de oros, for sevens, for oros and for cards."""
    siete = [side for side, pile in enumerate(piles) if SIETE_DE_OROS in pile]
    most_oros = _sole_leader([len(pile & OROS) for pile in piles])
    most_cards = _sole_leader([len(pile) for pile in piles])
    return [siete, _sevens_winners(piles, rules.sevens), most_oros, most_cards]


def _sevens_winners(piles: list[Cards], rule: str) -> list[int]:
    if rule == "setenta":
        return _sole_leader([_setenta(pile) for pile in piles])
    sevens = [len(pile & SEVENS) for pile in piles]
    return _leaders(sevens) if rule == "most" else _sole_leader(sevens)  # in "most" a tie scores


def _setenta(pile: Cards) -> int:
    """The best card of each suit, added up; 0 if a suit is missing."""
    best: dict[str, int] = {}
    for card in pile:
        best[card.suit] = max(best.get(card.suit, 0), _SETENTA[card.number])
    return sum(best.values()) if len(best) == len(SUITS) else 0


def _leaders(counts: list[int]) -> list[int]:
    most = 1
    for count in counts:
        most = max(most, count)
    return [side for side, count in enumerate(counts) if count == most]


def _sole_leader(counts: list[int]) -> list[int]:
    leaders = _leaders(counts)
    return leaders if len(leaders) == 1 else []
