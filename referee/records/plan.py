"""Counts records against their tournaments' plans, table by table."""

from dataclasses import dataclass

from referee.messages import Message
from referee.records.format import Record, RecordedPlan
from referee.records.replay import InconsistentError


@dataclass
class TableCount:
    bots: list[str]
    planned: int | None
    games: int = 0


class PlanCount:
    """An assignment has a tournament for each entry, and one commitment for all of them."""

    def __init__(self) -> None:
        self._plans: dict[int | None, RecordedPlan | None] = {}
        self._tables: dict[tuple[int | None, frozenset[str]], TableCount] = {}

    def add(self, record: Record) -> None:
        """Raises `InconsistentError` if it tells of another plan than the records before it."""
        plan, versions = record.planned, record.versions or [None] * len(record.seats)
        seats = zip(record.seats, versions, strict=False)
        bots = frozenset(f"{name}@{version}" if version else name for name, version in seats)
        if _whole(plan) != _whole(self._plans.setdefault(record.tournament, plan)):
            raise InconsistentError(
                Message("record_other_plan", "its plan is not that of the games before it.")
            )
        planned = plan.table if plan else None
        table = self._tables.setdefault(
            (record.tournament, bots), TableCount(sorted(bots), planned)
        )
        table.games += 1
        if plan and not table.games <= plan.table == table.planned:
            raise InconsistentError(
                Message("record_other_plan", "its plan is not that of the games before it.")
            )

    @property
    def planned(self) -> int | None:
        """The games of all of them. None if any has no plan."""
        games = [plan.games for plan in self._plans.values() if plan]
        return sum(games) if games and len(games) == len(self._plans) else None

    @property
    def finished(self) -> bool:
        return all(plan and plan.finished for plan in self._plans.values())

    @property
    def tables(self) -> list[TableCount]:
        return list(self._tables.values())

    @property
    def games_of_absent_tables(self) -> int:
        planned_here = sum(table.planned or 0 for table in self.tables)
        return max((self.planned or 0) - planned_here, 0)

    @property
    def is_complete(self) -> bool | None:
        """None for records that have no plan."""
        whole = all(table.games == table.planned for table in self.tables)
        return None if self.planned is None else whole and not self.games_of_absent_tables


def _whole(plan: RecordedPlan | None) -> tuple[int, bool] | None:
    return (plan.games, plan.finished) if plan else None
