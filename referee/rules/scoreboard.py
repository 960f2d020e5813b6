"""A game's totals, its end and its places. Lists are by side."""

from typing import Final

from referee.rules.options import Rules


class Scoreboard:
    def __init__(self, rules: Rules) -> None:
        self._target: Final = rules.target
        self.scores = [0] * rules.sides
        self.faulted = [False] * len(self.scores)
        self.rounds = 0  # those that were played out
        self.over = False

    def add_round(self, points: list[int]) -> None:
        self.rounds += 1
        self.scores = [score + points[side] for side, score in enumerate(self.scores)]
        counting = [score for side, score in enumerate(self.scores) if not self.faulted[side]]
        highest = max(counting)
        self.over = highest >= self._target and counting.count(highest) == 1

    def forfeit(self, side: int) -> None:
        self.faulted[side] = True
        self.over = self.faulted.count(False) == 1

    def places(self) -> list[int]:
        """Sides without a fault come first. Equal totals share a place."""
        sides = range(len(self.scores))
        return [1 + len([rival for rival in sides if self._ahead(rival, side)]) for side in sides]

    def _ahead(self, side: int, rival: int) -> bool:
        if self.faulted[side] != self.faulted[rival]:
            return self.faulted[rival]
        return self.scores[side] > self.scores[rival]
