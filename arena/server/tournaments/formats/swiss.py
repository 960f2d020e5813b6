"""A Swiss: at each stage, bots with like scores meet, and no two meet twice."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import partial
from itertools import combinations

from arena.server.tournaments.formats.format import Field, Tie
from arena.server.tournaments.formats.ties import ByTies, SoFar, in_order
from arena.words.errors import UsageError
from referee.messages import Message
from referee.plan.seating import Table

_Pair = tuple[int, int]
"""Two positions, lower first. One past the field's last is the bye."""
_SEARCHED = 24
"""How many bots of each score are left to the search, whose time grows as their cube."""


class Swiss(ByTies):
    """Placed by ties won, a bye counting as one; then by rivals' scores, games won, and seed."""

    def __init__(self, stages: int | None) -> None:
        self._stages = stages

    def check(self, field: Field) -> None:
        super().check(field)
        if self.count_stages(field) >= field.size:
            rivals = field.size - 1
            raise UsageError(
                "swiss_too_long",
                "A Swiss of {stages} stages would repeat a pairing: each bot has only one rival. "
                "Play one stage.",
                "A Swiss of {stages} stages would repeat a pairing: each bot has only {count} "
                "rivals. Play fewer stages.",
                stages=self._stages,
                count=rivals,
            )

    def run(self, so_far: SoFar) -> None:
        field, played = so_far.field, list[Tie]()
        for number in range(1, self.count_stages(field) + 1):
            # Pairings that were made are read back, so that no new library can change the past.
            if planned := so_far.planned_next():
                tables = _with_bye(field.size, planned.tables)
            else:
                tables = so_far.pair(partial(_pair, field.size, played, self.count_stages(field)))
            name = Message("stage_of_swiss", "Stage {number}", number=number)
            so_far.settle(ties := so_far.draw(name, tables, range(field.size), knockout=False))
            played += ties
            in_order(so_far, standing(field.size, played))

    def expected_games(self, field: Field) -> int:
        return self.count_stages(field) * (field.size // 2) * field.games

    def count_stages(self, field: Field) -> int:
        """By default, the fewest after which at most one bot has won every tie."""
        return self._stages or (field.size - 1).bit_length()


def _scores(size: int, played: Iterable[Tie]) -> list[int]:
    won = Counter(tie.winner for tie in played)
    return [won[entrant] for entrant in range(size)]


def standing(size: int, played: Sequence[Tie]) -> list[int]:
    """The entrants after these ties, best first."""
    scores, of_rivals, lead = _scores(size, played), [0] * size, [0] * size
    for tie in played:
        if len(tie.entrants) == 2:
            for side, entrant in enumerate(tie.entrants):
                of_rivals[entrant] += scores[tie.entrants[1 - side]]
                lead[entrant] += tie.wins[side] - tie.wins[1 - side]
    return sorted(range(size), key=lambda each: (-scores[each], -of_rivals[each], -lead[each]))


def _with_bye(size: int, tables: Sequence[Table]) -> list[Table]:
    idle = set(range(size)).difference(*tables)
    return [*tables, *([tuple(idle)] if len(idle) == 1 else [])]  # more, if it was cancelled


def _pair(size: int, played: Sequence[Tie], stages: int) -> list[Table]:
    """The pairing in which scores differ least, with the leaders' tie first."""
    import networkx as nx

    seats, scores = size + size % 2, _scores(size, played)
    met = {(*tie.entrants, size)[:2] for tie in played}
    unbeaten = 2 * len(played) // seats  # the score of a bot that has won at every stage
    if 2 * stages <= seats:
        # Each seat left has at least half of the others to meet, so a pairing exists (Dirac).
        pairs = _plain_pairs(scores, met, leave=max(_SEARCHED, 2 * stages))
        costs = _costs(sorted(set(range(seats)).difference(*pairs)), met, scores, unbeaten)
        graph = nx.Graph((*pair, {"weight": cost}) for pair, cost in costs.items())
        pairs += [(min(pair), max(pair)) for pair in nx.min_weight_matching(graph)]
    else:
        # A free choice now could leave no pairing later, so choose among a round robin's.
        costs = _costs(range(seats), met, scores, unbeaten)
        unplayed = [each for each in _round_robin(seats) if each[0] in costs]
        pairs = min(unplayed, key=lambda each: sum(costs[pair] for pair in each))
    ties = [pair for pair in pairs if pair[1] < size]
    ties.sort(key=lambda pair: (-scores[pair[0]] - scores[pair[1]], pair))
    return _with_bye(size, ties)


def _plain_pairs(scores: Sequence[int], met: Set[Table], leave: int) -> list[_Pair]:
    """Where many have one score, most pairs need no search: the upper half meets the lower."""
    pairs: list[_Pair] = []
    for score in set(scores):
        equals = [each for each, own in enumerate(scores) if own == score]
        half = len(equals) // 2
        new = [pair for pair in zip(equals[:half], equals[half:], strict=False) if pair not in met]
        pairs += new[: max(len(equals) - leave, 0) // 2]
    return pairs


def _costs(
    seats: Sequence[int], met: Set[Table], scores: Sequence[int], unbeaten: int
) -> dict[_Pair, int]:
    """First the unbeaten meet, and then like scores. Among equals, the halves meet in order."""
    size = len(scores)

    def cost(first: int, second: int) -> int:
        if second == size:  # the bye goes to the lowest score, and there to the lowest seed
            spared = scores[first] == unbeaten
            return size**8 * spared + size**5 * scores[first] + size**2 * (size - first)
        both = scores[first], scores[second]
        equals = [each for each in seats if each < size and scores[each] in both]
        out_of_order = equals.index(second) - equals.index(first) - len(equals) // 2
        spared = both.count(unbeaten) == 1
        return size**8 * spared + size**4 * (both[0] - both[1]) ** 2 + out_of_order**2

    return {pair: cost(*pair) for pair in combinations(seats, 2) if pair not in met}


def _round_robin(seats: int) -> list[list[_Pair]]:
    """Pairings in which everyone meets everyone once, by the circle method."""
    last = seats - 1
    return [
        [
            (turn, last),
            *(pair for pair in combinations(range(last), 2) if (sum(pair) - 2 * turn) % last == 0),
        ]
        for turn in range(last)
    ]
