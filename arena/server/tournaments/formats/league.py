"""A round robin as the first part of a story, which a play-off follows."""

from collections import Counter

from arena.server.tournaments.formats.format import Field
from arena.server.tournaments.formats.one_stage import RoundRobin
from arena.server.tournaments.formats.ties import ByTies, SoFar, in_order


class League(ByTies):
    """Placed by wins, then points, then seed. Where all meet all, that is the ratings' order."""

    def tell(self, story: SoFar) -> None:
        result = story.planned_next()
        wins: Counter[int] = Counter()
        points: Counter[int] = Counter()
        for table, summary in result.matches if result else ():
            for side, entrant in enumerate(table):
                wins[entrant] += summary["wins"][side]
                points[entrant] += sum(summary["points"][side])
        in_order(story, sorted(range(story.field.size), key=lambda e: (-wins[e], -points[e])))
        stage = RoundRobin().next_stage(story.field, [])
        assert stage
        story.play(stage)

    def expected_games(self, field: Field) -> int:
        return RoundRobin().expected_games(field)
