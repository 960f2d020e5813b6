"""All that rankings need to know of a match, so that they never read its games."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic takes only this one

from referee.results import MatchResult, PlayedGame


class Summary(TypedDict):
    """It is stored, so it may gain keys but never change. Lists are by bot, in table order."""

    games: int
    blocks: list[list[int]]
    """A row for each outcome that a block had: how many blocks ended so, the games in such a
    block, and then for each pair of bots (0-1, 0-2, ..., 1-2, ...) the half-points of the first:
    2 for each better place, 1 for each shared one."""
    wins: list[int]
    """First places."""
    faults: list[int]
    """Games forfeited."""
    points: list[list[int]]
    """Its points of each of `POINT_KINDS`."""
    decisions: list[int]
    """Answers that it gave."""
    seconds: list[float]
    """Time charged to its clock."""
    second_legs: NotRequired[list[list[float]]]
    """How many blocks had several legs; and over those, the sum and the sum of squares of its
    score in the later legs less its score in the first."""


def summarise(result: MatchResult) -> Summary:
    wins = [0] * len(result.tallies)
    faults = [0] * len(result.tallies)
    blocks: dict[int, list[PlayedGame]] = defaultdict(list)
    for game in result.games:
        blocks[game.block].append(game)
        for bot, place in zip(game.seating, game.places, strict=True):
            wins[bot] += place == 1
        for bot in {game.bot_at(fault.seat) for fault in game.faults}:
            faults[bot] += 1

    repeated = [games for games in blocks.values() if len(games) > 1 and result.legs]
    legs = [sorted(games, key=lambda game: result.legs[game.number]) for games in repeated]
    outcomes = Counter((len(games), *half_points(games)) for games in blocks.values())
    return {
        "games": len(result.games),
        "blocks": [[times, *outcome] for outcome, times in sorted(outcomes.items())],
        "wins": wins,
        "faults": faults,
        "points": [list(tally.points) for tally in result.tallies],
        "decisions": [tally.decisions for tally in result.tallies],
        "seconds": [round(tally.seconds, 6) for tally in result.tallies],
        "second_legs": [
            # A baseline's luck with a deal must count once, however many entrants it meets there.
            _second_legs(bot, [] if bot and result.shares_deals else legs)
            for bot in range(len(result.tallies))
        ],
    }


def added_up(parts: Sequence[Summary]) -> Summary:
    """The summary of a match, from those of ranges of its blocks."""
    outcomes: Counter[tuple[int, ...]] = Counter()
    for times, *outcome in (row for part in parts for row in part["blocks"]):
        outcomes[tuple(outcome)] += times
    return {
        "games": sum(part["games"] for part in parts),
        "blocks": [[times, *outcome] for outcome, times in sorted(outcomes.items())],
        "wins": _total([part["wins"] for part in parts]),
        "faults": _total([part["faults"] for part in parts]),
        "points": _total([part["points"] for part in parts]),
        "decisions": _total([part["decisions"] for part in parts]),
        "seconds": _total([part["seconds"] for part in parts]),
        "second_legs": _total([part["second_legs"] for part in parts]),
    }


def _total(values: Sequence[Any]) -> Any:
    """Of numbers, or place by place of lists."""
    if isinstance(values[0], list):
        return [_total(each) for each in zip(*values, strict=True)]
    return round(sum(values), 6)


def _second_legs(bot: int, blocks: Sequence[Sequence[PlayedGame]]) -> list[float]:
    def score(game: PlayedGame) -> float:
        own = game.places[game.seating.index(bot)]
        halves = sum((own < place) + (own <= place) for place in game.places) - 1
        return halves / (2 * len(game.places) - 2)

    gains = [fmean(map(score, later)) - score(first) for first, *later in blocks]
    return [len(gains), round(sum(gains), 6), round(sum(gain**2 for gain in gains), 6)]


def half_points(games: Sequence[PlayedGame]) -> list[int]:
    """For each pair of bots at the table, the half-points that the first took from the second."""
    places = [dict(zip(game.seating, game.places, strict=True)) for game in games]
    return [
        sum((place[first] < place[second]) + (place[first] <= place[second]) for place in places)
        for first, second in combinations(range(len(games[0].seating)), 2)
    ]
