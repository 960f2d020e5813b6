"""How alike bots play. An agreement weighs more, the fewer others make that move."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.server.similarity.positions import NO_ANSWER, POSITIONS

FEWEST_MOVES = 20
"""With fewer moves of its own than this, a bot plays as a starter does, and tells nothing."""


class Play:
    """`answers` are each bot's. A move in any of `given`, the starters' answers, weighs nothing."""

    def __init__(self, answers: Sequence[bytes], given: Sequence[bytes]) -> None:
        self.moves = moves = _table(answers)
        answered = moves != NO_ANSWER
        kinds = [moves == move for move in np.unique(moves[answered])]
        self.makers = sum((kind * kind.sum(0) for kind in kinds), np.zeros(moves.shape, int))
        """For each bot and position, how many bots make its move there."""
        self.asked = answered.sum(0)
        self.own = own = answered & (moves[:, None] != _table(given)).all(1)
        # Two bots are the least that can agree, so a move of one alone weighs no more.
        weights = own * np.log((self.asked + 1) / np.maximum(self.makers, 2))
        shared = sum(((kind * weights) @ kind.T for kind in kinds), np.zeros((len(moves),) * 2))
        whole, count = weights @ answered.T, own.astype(float) @ answered.T
        self.scores: NDArray[np.float64] = np.where(
            np.minimum(count, count.T) >= FEWEST_MOVES,
            2 * shared / np.maximum(whole + whole.T, 1e-9),
            np.nan,
        )
        """For each two, the share of their weight on which they agree, where both answered."""

    def agreement(self, a: int, b: int) -> tuple[int, int]:
        """In how many positions they make one move, and how many both answered."""
        both = (self.moves[a] != NO_ANSWER) & (self.moves[b] != NO_ANSWER)
        return int((both & (self.moves[a] == self.moves[b])).sum()), int(both.sum())

    def rarest(self, a: int, b: int) -> list[int]:
        """Where both make a move of no starter, and of at most a tenth of the others, or three."""
        shared = self.own[a] & (self.moves[a] == self.moves[b])
        rare = np.flatnonzero(shared & (self.makers[a] - 2 <= np.maximum(self.asked / 10, 3)))
        return sorted(map(int, rare), key=lambda at: self.makers[a, at] / self.asked[at])


def _table(answers: Sequence[bytes]) -> NDArray[np.uint8]:
    filled = b"".join(each.ljust(POSITIONS, bytes([NO_ANSWER])) for each in answers)
    return np.frombuffer(filled, np.uint8).reshape(len(answers), POSITIONS)
