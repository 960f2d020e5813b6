"""Takes the most valuable capture, or else discards its least valuable card."""

from arena.sdk import SIETE_DE_OROS, Card, Move, Turn, run

ESCOBA = 1.0


def prize(card: Card) -> float:
    """Roughly what a card is worth in a pile, in points."""
    if card == SIETE_DE_OROS:
        return 1.5
    return 0.07 + 0.15 * (card.suit == "oros") + 0.3 * (card.number == 7)


def gain(turn: Turn, move: Move) -> float:
    if not move.takes:
        return -prize(move.card)
    return prize(move.card) + sum(map(prize, move.takes)) + ESCOBA * (move.takes == turn.table)


def choose(turn: Turn) -> Move:
    return max(turn.legal_moves, key=lambda move: gain(turn, move))


if __name__ == "__main__":
    run(choose)
