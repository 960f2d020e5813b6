"""A tournament as a list of matches. The plan never depends on the workers, so a seed repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import factorial
from typing import NamedTuple

from referee.plan import deals
from referee.plan.errors import PlanError
from referee.plan.ids import MatchId
from referee.plan.seating import Table
from referee.rules import Rules

MOST_GAMES = 100_000_000
LONGEST_SECONDS = 3600
# Small matches make small batches, which are slow. Large ones leave workers idle, and lose more in
# a crash.
_MATCHES_WANTED = 12
_SMALLEST_MATCH = 48
_LARGEST_MATCH = 1008
_SLICE_GAMES = 100  # each slice starts the bots again, which costs as much as this many quick games


@dataclass(frozen=True)
class TimeControl:
    move_time: float = 0.1
    bank: float = 2.0

    def __post_init__(self) -> None:
        if not 0.001 <= self.move_time <= LONGEST_SECONDS:
            raise PlanError(
                "clock_move_time",
                "The move time is from 0.001 to {most} seconds, not {value}.",
                most=LONGEST_SECONDS,
                value=self.move_time,
            )
        if not 0 <= self.bank <= LONGEST_SECONDS:
            raise PlanError(
                "clock_bank",
                "The bank is from 0 to {most} seconds, not {value}.",
                most=LONGEST_SECONDS,
                value=self.bank,
            )


class MatchPlan(NamedTuple):
    number: int
    table: Table
    games: int
    deals_of: int | None = None
    """As in `MatchSpec`."""


@dataclass(frozen=True)
class MatchSpec:
    """All that decides a match's games, apart from its bots."""

    tournament: int | None
    """None in a local match."""
    number: int
    games: int
    rules: Rules
    clock: TimeControl
    secret: bytes
    attempt: int | None = None
    """Set where a bot can remember: then no deal is played twice."""
    deals_of: int | None = None
    """Set on the same deals: the number of the match whose decks and seeds this one has."""

    @property
    def id(self) -> MatchId:
        return MatchId.of(self.tournament, deals.commitment(self.secret), self.number)

    @property
    def key(self) -> bytes:
        """What its decks and seeds derive from. Matches with one key have the same deals."""
        return deals.match_key(self.secret, self._dealt_as, self.attempt)

    @property
    def _dealt_as(self) -> int:
        return self.number if self.deals_of is None else self.deals_of

    @property
    def legs(self) -> int:
        """How often each deal is played."""
        return self.rules.sides if self.attempt is None else 1

    @property
    def slices(self) -> list[range]:
        """Its games, in whole blocks. On the same deals, entrants take turns at each slice."""
        blocks = self.games // self.legs
        count = 1 if self.deals_of is None else min(max(self.games // _SLICE_GAMES, 2), blocks)
        cuts = [self.legs * (blocks * part // count) for part in range(count)]
        return [range(*ends) for ends in pairwise([*cuts, self.games])]

    def leg_of(self, game: int) -> int:
        """Blocks begin with each seating in turn, or a seat's advantage would look like a leg's."""
        return (game + game // factorial(self.rules.sides) + self._dealt_as) % self.legs

    def block_of(self, game: int) -> int:
        return game // self.rules.sides if self.attempt is None else game


def even_games(games: int, rules: Rules, tables: int = 1) -> int:
    """Games for a table, rounded up so that every order of seats is played equally often."""
    if games < 1:
        raise PlanError(
            "plan_too_few_games", "--games must be at least 1, not {games}.", games=games
        )
    if games * tables > MOST_GAMES:
        raise PlanError(
            "plan_too_many_games",
            "That is more than {most:,} games in all. Ask for fewer.",
            most=MOST_GAMES,
        )
    unit = factorial(rules.sides)
    return -(-games // unit) * unit


def plan_matches(
    tables: Sequence[Table],
    games: int,
    rules: Rules,
    same_deals: bool = False,
    matches_wanted: int = _MATCHES_WANTED,
) -> Iterator[MatchPlan]:
    """Split each table's `even_games` into matches. Every table plays one before any plays two.

    With `same_deals`, a gauntlet's tables that differ only in their entrant, who is first at the
    table, all get the deals of the first of them.
    """
    first_against: dict[Table, int] = {}
    unit = factorial(rules.sides)
    size = min(max(games * len(tables) // matches_wanted, _SMALLEST_MATCH), _LARGEST_MATCH)
    units = games // unit
    parts = max(units // (size // unit), -(-games // _LARGEST_MATCH))
    for part in range(parts):
        share = unit * (units * (part + 1) // parts - units * part // parts)
        for place, table in enumerate(tables):
            start, first = part * len(tables), first_against.setdefault(table[1:], place)
            yield MatchPlan(start + place, table, share, start + first if same_deals else None)


def slowest_seconds(games: int, rules: Rules, clock: TimeControl) -> float:
    """How long games take on one worker slot if they run long and every move takes all its time."""
    rounds = 1 + rules.target * rules.sides / 7
    choices = 30  # of a round's 36 plays; the usual number is 20
    return games * rounds * choices * clock.move_time
