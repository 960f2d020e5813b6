"""A turn as numbers, for authors who train a model of their own."""

import numpy as np

from arena.coach.features import MOST_SIDES, ONE, WIDTH
from arena.coach.network import Floats, rows_of
from arena.coach.turns import positions_in_hand
from referee.rules import Turn

COLUMNS = WIDTH + MOST_SIDES


def features(turn: Turn) -> Floats:
    """One row for each of `turn.legal_moves`: the position after it, as this seat sees it.

    The columns are the coach's own inputs, and then the scores. Each is from 0 to 1. Sides count
    from the mover's, and a group of ten has a column for each value of card.

    0-29, 30-59  The hand, then the table: holds that value, further copies, and the oro.
    60-89        Unseen: how many, the oro, and the chance that the next seat holds one, given its
                 discards.
    90-119       That value would capture; and the next seat holds it; and the mover does.
    120-126      The next seat's chance of a capture, an escoba, the 7 de oros, a seven and an oro,
                 and of holding a card whose capture, or discard, would give the mover an escoba.
    127-131      Whether the mover's hand could make the first five of those.
    132-170      The table's worth, one of 0 to 31 or more, and its size, one of 0 to 6 or more.
    171-194      For each of four sides: cards, oros, sevens, the 7 de oros, the last capture, and
                 setenta.
    195-231      The mover's oros and the best rival's, their sevens, the margin in cards, and who
                 has over 20.
    232-251      Hands to come, cards in hand, place in the order, plays made, and the rules.
    252-259      For each side its escobas, in twentieths; then its score, as a share of the
                 target.
    """
    position, rules = positions_in_hand(turn)[-1], turn.rules
    rows = np.zeros((len(turn.legal_moves), COLUMNS), np.float32)
    rows[:, :WIDTH] = rows_of([position.after(move.code) for move in turn.legal_moves]) / ONE
    for step in range(rules.sides):
        rows[:, WIDTH + step] = min(turn.scores[(turn.seat + step) % rules.sides] / rules.target, 1)
    return rows
