"""Like greedy, but it counts cards: what is still to be won, and what the next player may hold."""

from collections.abc import Callable
from math import comb

from arena.sdk import OROS, SEVENS, SIETE_DE_OROS, Card, Cards, Move, Turn, run

ESCOBA = 1.0
Prize = Callable[[Card], float]


def prizes(turn: Turn) -> Prize:
    """What a card is worth in a pile. A majority that is already won is worth nothing more."""

    def contested(cards: Cards) -> bool:
        return all(2 * len(pile & cards) <= len(cards) for pile in turn.captured)

    oro, seven = 0.15 * contested(OROS), 0.3 * contested(SEVENS)
    return lambda card: (
        0.07 + oro * (card in OROS) + seven * (card in SEVENS) + (card == SIETE_DE_OROS)
    )


def chance_of_escoba(turn: Turn, table: Cards) -> float:
    """The chance that the next player holds a card that sweeps this table."""
    missing = 15 - sum(card.value for card in table)
    unseen = turn.unseen
    held = len(turn.hand)
    if (turn.seat + 1) % turn.rules.players == turn.leader:  # then it has played once more
        held = held - 1 or min(3, turn.deck_size)
    harmless = sum(card.value != missing for card in unseen)
    return 1 - comb(harmless, held) / comb(len(unseen), held)


def gain(turn: Turn, move: Move, prize: Prize) -> float:
    if move.takes:
        left = turn.table - move.takes
        won = prize(move.card) + sum(map(prize, move.takes)) + ESCOBA * (not left)
    else:
        left = turn.table | [move.card]
        won = -prize(move.card) / 2
    return won - chance_of_escoba(turn, left) * (ESCOBA + 0.3 + sum(map(prize, left)))


def choose(turn: Turn) -> Move:
    prize = prizes(turn)
    return max(turn.legal_moves, key=lambda move: gain(turn, move, prize))


if __name__ == "__main__":
    run(choose)
