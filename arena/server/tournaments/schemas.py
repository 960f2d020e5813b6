"""Tournaments, their games and their rankings."""

from collections import Counter
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from arena.ratings import Rankings
from arena.shapes.shape import Shape, Worded
from arena.shapes.stages import FormatName, ShownStage
from arena.shapes.terms import Terms
from referee.rules import Rules

KindName = Literal["trial", "named", "placement", "challenge"]
State = Literal["queued", "running", "finished", "cancelled", "failed"]


class Progress(Shape):
    id: int
    kind: KindName
    name: str
    state: State
    games_planned: int
    games_done: int
    """With an estimate for the matches in play."""
    seconds_left: float | None
    waiting_for: Worded | None
    """Why nothing of it is being played, if that needs anyone's attention."""
    failure: Worded | None = None
    retry_at: datetime | None = None
    """When a trial or a placement that failed, or was cut short, is tried again by itself."""


class NewTournament(Terms):
    """A rule or a part of the clock that is left out is as in the arena's config."""

    bots: list[str] = []
    """Each is `name` or `name@version`. If there are none, all active bots play,
    once every upload that has arrived has had its trial."""
    also: list[str] = []
    """Versions, as `name@version`, that play besides those."""
    gauntlet: list[str] = []
    """If there are any, every other bot plays only these. A sample needs no submitting."""
    name: str | None = None
    games: Annotated[int, Field(ge=1)] = 200
    """For each table of bots, rounded up so that seating is even."""
    seed: str | None = None
    """Repeats a run. Deals can be guessed from a seed, so the tournament counts as practice."""
    group: str | None = None
    """Only this group's bots play, and any gauntlet."""
    at: str | None = None
    """A time at which it starts by itself, or `closing`: the latest deadline of its players."""
    despite_extensions: bool = False
    """Start even though someone's extension ends later. Without it, that is refused."""
    same_deals: bool = False
    """In a gauntlet, every bot meets a baseline on the same deals."""
    private: bool | None = None
    """Only the organiser sees it. By default, a tournament on the same deals is private; once that
    has finished, each entrant reads their own result and games."""
    format: FormatName = "round-robin"
    """A knockout or a Swiss is seeded by the ladder, or by the order of `bots`."""
    stages: Annotated[int, Field(ge=1, le=1000)] | None = None
    """Of a Swiss; by default, enough to find one leader."""
    playoff: Annotated[int, Field(ge=2, le=1000)] | None = None
    """After a round robin or a Swiss, this many of the best play a knockout."""


class Tournament(Progress):
    rules: Rules
    move_time: float
    bank: float
    games: int
    """Those that are finished and stored."""
    games_per_table: int
    every_table: bool
    """False if a balanced subset of the possible tables plays."""
    seeded: bool
    commitment: str
    secret: str | None
    """Null until it is finished or cancelled."""
    format: FormatName = "round-robin"
    playoff: int | None = None
    same_deals: bool = False
    private: bool = False
    only_own: bool = False
    """The reader is shown their own result and games, with no rank, place or rating."""
    group: str | None = None
    starts_at: datetime | None = None
    """While it waits for its time."""
    created_at: datetime
    ended_at: datetime | None


class LeftOut(Shape):
    bot: str
    reason: Worded


class PlacedRankings(Rankings):
    """The rows are in the order of their places."""

    champion: str | None = None
    """Null until it has finished, if first place is shared, and in a gauntlet or a placement."""
    stages: list[ShownStage] = []
    """Of a knockout, a Swiss or a play-off, as far as they have been drawn."""

    def knockout_scores(self) -> Counter[str]:
        """The ties that each bot has played and won in a knockout or a play-off."""
        ties = (tie for stage in self.stages if stage.knockout for tie in stage.ties)
        return Counter(tie.winner for tie in ties if tie.winner and tie.decided_by != "bye")


class TournamentWithRankings(Tournament, PlacedRankings):
    baselines: list[str] = []
    """The gauntlet, each as name@version."""
    samples: list[str] = []
    """The entrants that are samples, which nobody submitted."""
    left_out: list[LeftOut] = []
    """Where no bots were named: those that do not play. It is known once the field is fixed."""
    pruned: Worded | None = None
    """Says when its games were removed, if they were."""
    slowest_seconds: float | None = None
    """While it is open: how long the rest would take if every move took all of its time."""


class Game(Shape):
    """Lists are by side."""

    id: str
    sides: list[str]
    versions: list[int]
    scores: list[int]
    places: list[int]
    faulted: list[bool]


class ShownRankings(PlacedRankings):
    source: Literal["ladder", "tournament"]
    """While the ladder has no games, the latest finished tournament stands in for it."""
    tournament: int | None = None
    tournament_name: str | None = None
    seeded: bool = False
    placing: list[str] = []
    """The bots whose placement games are still being played."""
