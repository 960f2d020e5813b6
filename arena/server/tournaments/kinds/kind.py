"""What the lifecycle asks of every kind of tournament."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from math import factorial
from statistics import fmean

from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import Connection
from arena.server.tournaments.field import Entries
from arena.server.tournaments.formats.format import Format, Stage
from arena.server.tournaments.queries.policy import Urgency
from arena.server.tournaments.queries.tournaments import Options, TournamentRow
from arena.server.tournaments.schemas import KindName
from referee.messages import Message
from referee.plan.matches import MatchPlan, TimeControl, plan_matches, slowest_seconds
from referee.play.player import RESTARTS
from referee.results import MatchResult
from referee.rules import Rules

_MATCH_SECONDS = 30  # by the cautious estimate, which is about twice what it takes


@dataclass(frozen=True)
class Draft:
    """A tournament to be created. It has either `entries` or `entries_until`."""

    kind: KindName
    name: str
    rules: Rules
    clock: TimeControl
    games_per_table: int
    entries: Entries | None = None
    entries_until: datetime | None = None
    options: Options = field(default_factory=Options)
    seed: str | None = None
    ladder_key: str | None = None
    secret: bytes | None = None
    """For one that shares its deals with others."""


class Kind(ABC):
    urgency: Urgency
    restarts = RESTARTS
    """How often a bot that fails is started again."""
    for_first_entrant = False
    """Whether it is played for that bot, and so takes from its owner's share of the slots."""
    tries_bots = False
    """Whether a bot that cannot be made ready is to blame. After its trial, the machine is."""
    skips_absent = False
    """Whether a match is dropped, and not forfeited, if a remote bot is away at its start."""

    @abstractmethod
    def format(self, tournament: TournamentRow) -> Format:
        """Who meets whom in this tournament."""

    def entries(self, connection: Connection, tournament: TournamentRow) -> Entries | None:
        """The field of one that was created without it, or None while that must wait."""
        raise NotImplementedError

    def plan(
        self, tournament: TournamentRow, entrants: Sequence[EntrantRow], stage: Stage
    ) -> Iterable[MatchPlan]:
        """A stage as matches, numbered from 0."""
        if stage.shares:
            return _unequal_matches(stage, tournament.rules)
        return plan_matches(stage.tables, stage.games, tournament.rules, tournament.same_deals)

    def objection(self, result: MatchResult) -> Message | None:
        """What in a match's result counts against the entrant, for `ended` to act on."""
        return None

    def ended(
        self, connection: Connection, tournament: TournamentRow, objection: Message | None
    ) -> float | None:
        """Do what this ending causes. Returns the seconds until it is tried again, if it is."""
        return None

    def replace(self, connection: Connection, tournament: TournamentRow) -> None:
        """Try again one that cannot be resumed, since its secret is out."""
        raise NotImplementedError


def back_off(setbacks: int, longest: float) -> float:
    """Seconds to wait: two at first, and twice as long after each further setback."""
    return min(2.0 * 2 ** min(setbacks, 20), longest)


def _unequal_matches(stage: Stage, rules: Rules) -> Iterator[MatchPlan]:
    """The longest come first, so that the stage does not end waiting for one of them."""
    numbers = count()
    for share, table in sorted(zip(stage.shares, stage.tables, strict=True), reverse=True):
        for plan in plan_matches([table], share * stage.games, rules, matches_wanted=1):
            yield plan._replace(number=next(numbers))


def short_matches(
    stage: Stage, entrants: Sequence[EntrantRow], rules: Rules
) -> Iterator[MatchPlan]:
    """Slow bots get short matches, and those come last. So results come soon, and often."""
    unit, numbers = factorial(rules.sides), count()

    def seconds_a_game(plan: MatchPlan) -> float:
        move_time = fmean(entrants[position].seconds_per_move for position in plan.table)
        return slowest_seconds(1, rules, TimeControl(move_time=1)) * max(move_time, 1e-6)

    for plan in sorted(plan_matches(stage.tables, stage.games, rules), key=seconds_a_game):
        size = max(int(_MATCH_SECONDS / seconds_a_game(plan) / unit), 1) * unit
        for start in range(0, plan.games, size):
            yield MatchPlan(next(numbers), plan.table, min(size, plan.games - start))
