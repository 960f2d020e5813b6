"""Games in play together all end at about one time, so slow bots get only a few at once.

Ctrl-C then loses seconds of play, and not a whole match.
"""

from collections.abc import Iterator
from math import inf
from time import monotonic
from typing import TypeVar

from referee.plan.seating import Table

_Game = TypeVar("_Game")
_SECONDS = 3
_FIRST = 2
_FEWEST = 4  # or one bot would often wait for the other


class Pace:
    """Of each bot of a run: the fewest seconds that a game of its has taken."""

    def __init__(self) -> None:
        self._seconds: dict[int, float] = {}

    def waves(self, table: Table, games: list[_Game]) -> Iterator[list[_Game]]:
        while games:
            slowest = max(self._seconds.get(bot, inf) for bot in table)
            size = _FIRST if slowest == inf else max(int(_SECONDS / slowest) // 2 * 2, _FEWEST)
            wave, games, started = games[:size], games[size:], monotonic()
            yield wave
            each = max((monotonic() - started) / len(wave), 1e-6)
            for bot in table:
                self._seconds[bot] = min(self._seconds.get(bot, inf), each)
