"""Match summaries gathered into arrays, by entrant and by block."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.ratings.summary import Summary
from referee.results import POINT_KINDS

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Match = tuple[Sequence[int], Summary]
"""The entrants at a match's table, by index, and its summary."""


class Meetings(NamedTuple):
    """Head-to-head results: an element for each block outcome, bot in it, and rival of that bot.

    Elements are sorted by outcome and then by bot. An entrant that sits twice is no rival of
    itself, and the results of its seats are added up.
    """

    outcome: Indexes
    bot: Indexes
    rival: Indexes
    times: Floats
    """How many blocks had this outcome."""
    games: Floats
    """In one such block."""
    won: Floats
    """In one such block, a shared place counting a half."""


class Evidence:
    """What the matches say. Totals are by entrant, and count each seat that it took."""

    def __init__(self, entrants: int, matches: Iterable[Match]) -> None:
        self.entrants = entrants
        self.all_games = 0
        self.games, self.wins, self.faults, self.decisions, self.seconds = np.zeros((5, entrants))
        self.points_for, self.points_against = np.zeros((2, entrants, len(POINT_KINDS)))
        self.second_legs = np.zeros((entrants, 3))

        by_size: dict[int, list[Match]] = defaultdict(list)
        for table, summary in matches:
            if summary["games"]:
                by_size[len(table)].append((table, summary))
                self.all_games += summary["games"]
        for alike in by_size.values():
            self._add_totals(alike)
        self.meetings = _meetings(entrants, by_size)

    def _add_totals(self, matches: list[Match]) -> None:
        tables = np.array([table for table, _ in matches])

        def column(
            key: Literal["games", "wins", "faults", "points", "decisions", "seconds"],
        ) -> Floats:
            return np.array([summary[key] for _, summary in matches], dtype=float)

        np.add.at(self.games, tables, column("games")[:, None])
        np.add.at(self.wins, tables, column("wins"))
        np.add.at(self.faults, tables, column("faults"))
        np.add.at(self.decisions, tables, column("decisions"))
        np.add.at(self.seconds, tables, column("seconds"))
        points = column("points")
        np.add.at(self.points_for, tables, points)
        conceded = (points.sum(axis=1, keepdims=True) - points) / (tables.shape[1] - 1)
        np.add.at(self.points_against, tables, conceded)
        unknown = [[0.0] * 3] * tables.shape[1]
        legs = [summary.get("second_legs", unknown) for _, summary in matches]
        np.add.at(self.second_legs, tables, np.array(legs))


def sum_by(index: Indexes, values: Floats, size: int = 0) -> Floats:
    return np.bincount(index, values, size).astype(float)


def _meetings(entrants: int, by_size: dict[int, list[Match]]) -> Meetings:
    parts = [np.empty((len(Meetings._fields), 0))]
    outcomes = 0
    for matches in by_size.values():
        rows = [len(summary["blocks"]) for _, summary in matches]
        seated = np.repeat([table for table, _ in matches], rows, axis=0).T
        times, games, *halves = np.array([row for _, each in matches for row in each["blocks"]]).T
        numbers = outcomes + np.arange(len(times))
        outcomes += len(times)
        for (first, second), half in zip(combinations(seated, 2), halves, strict=True):
            parts.append(np.stack([numbers, first, second, times, games, half / 2]))
            parts.append(np.stack([numbers, second, first, times, games, games - half / 2]))

    every = np.concatenate(parts, axis=1)
    every = every[:, every[1] != every[2]]
    outcome, bot, rival = every[:3].astype(np.intp)
    times, games, won = every[3:]
    key = (outcome * entrants + bot) * entrants + rival
    _, kept, merged = np.unique(key, return_index=True, return_inverse=True)
    totals = sum_by(merged, games), sum_by(merged, won)
    return Meetings(outcome[kept], bot[kept], rival[kept], times[kept], *totals)
