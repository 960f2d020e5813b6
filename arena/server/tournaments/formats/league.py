"""A round robin as the first part of a tournament, which a play-off follows."""

from collections import Counter

from arena.server.tournaments.formats.format import Field
from arena.server.tournaments.formats.one_stage import RoundRobin
from arena.server.tournaments.formats.ties import ByTies, SoFar, in_order


class League(ByTies):
    """Placed by wins, then points, then seed. Where all meet all, that is the ratings' order."""

    def run(self, so_far: SoFar) -> None:
        result = so_far.planned_next()
        wins: Counter[int] = Counter()
        points: Counter[int] = Counter()
        for table, summary in result.matches if result else ():
            for side, entrant in enumerate(table):
                wins[entrant] += summary["wins"][side]
                points[entrant] += sum(summary["points"][side])
        in_order(so_far, sorted(range(so_far.field.size), key=lambda e: (-wins[e], -points[e])))
        stage = RoundRobin().next_stage(so_far.field, [])
        assert stage
        so_far.play(stage)

    def expected_games(self, field: Field) -> int:
        return RoundRobin().expected_games(field)
