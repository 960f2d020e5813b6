"""The formats in which no match depends on a result."""

from arena.server.tournaments.formats.format import Field, Format, Results, Stage
from referee.plan.seating import plan_tables


class RoundRobin(Format):
    """Everyone meets everyone; or, if the field has a gauntlet, meets only that."""

    def next_stage(self, field: Field, results: Results) -> Stage | None:
        if results:
            return None
        tables, every_table = plan_tables(field.size, field.sides, field.gauntlet)
        return Stage(tables, field.games, every_table)


class AgainstItself(Format):
    """The one entrant takes every seat."""

    def next_stage(self, field: Field, results: Results) -> Stage | None:
        return None if results else Stage([(0,) * field.sides], field.games)


class AgainstEach(Format):
    """The first entrant meets each few of the others in turn."""

    def next_stage(self, field: Field, results: Results) -> Stage | None:
        if results:
            return None
        rivals, seats = field.size - 1, field.sides - 1
        tables = [
            (0, *(1 + (start + seat) % rivals for seat in range(seats)))
            for start in range(0, rivals, seats)
        ]
        return Stage(tables, field.games)
