"""Tournaments, their stages, games and rankings, and the queue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Literal, NamedTuple, Self, get_args

from pydantic import Field

from arena.i18n import terms
from arena.ratings import Rankings
from arena.schema import Schema, Worded
from arena.server.core.config.schemas import Terms
from arena.words.numbers import Ungrouped
from referee.messages import Message
from referee.plan.matches import MOST_GAMES
from referee.rules import Rules

FormatName = Literal["round-robin", "knockout", "swiss", "adaptive"]
_TITLES = terms("title", "Round robin", "Knockout", "Swiss", "Adaptive")
FORMAT_TITLES = dict(zip(get_args(FormatName), _TITLES, strict=True))
"""For the form, and as the name of a tournament that is given none."""
(GAUNTLET_TITLE,) = terms("title", "Gauntlet")
ADAPTIVE_GIVES_NO_MARKS = Message(
    "adaptive_gives_no_marks",
    "An adaptive tournament gives no marks: each bot meets other rivals, and those far from the "
    "top play few games. Grade with a gauntlet or a round robin.",
)
Decider = Literal["wins", "points", "blocks", "seed", "bye"]
UNKNOWN = ""
"""In a tie that is to come, the name of a bot that has yet to reach it."""
KindName = Literal["trial", "named", "placement", "challenge", "grading"]
State = Literal["queued", "running", "finished", "cancelled", "failed"]
WorkerKind = Literal["worker", "referee"]
_DECIDED_BY = {
    "points": Message("tie_by_points", "{first}–{second} on points, {sure}"),
    "blocks": Message("tie_by_blocks", "in extra games, {sure}"),
    "seed": Message("tie_by_seed", "by seed, {sure}"),
}


class ShownTie(Schema):
    """Lists follow `bots`. A bye has one bot."""

    bots: list[str]
    """Each is a name, with `@version` where two versions of a bot play in the tournament."""
    seeds: list[int]
    """From 1."""
    wins: list[int]
    points: list[int]
    winner: str | None
    """Null until it is decided."""
    decided_by: Decider | None
    """Level on wins, it goes to points, then to further blocks, and at last to the higher seed."""
    confidence: float | None
    """The chance, from these games alone, that the winner is the stronger bot."""
    matches: list[int]
    """The numbers of its finished matches, in order."""

    @classmethod
    def unplayed(cls, bots: list[str], seeds: list[int]) -> Self:
        """A tie as it is before its first game."""
        return cls(
            bots=bots,
            seeds=seeds,
            wins=[0, 0],
            points=[0, 0],
            winner=None,
            decided_by=None,
            confidence=None,
            matches=[],
        )

    def remark(self) -> Message | None:
        """How it was decided, and how sure that is. No number of games makes it certain."""
        if self.confidence is None:
            return Message("tie_is_a_bye", "bye") if self.decided_by == "bye" else None
        sure = Message("tie_sure", "{percent}% sure", percent=round(100 * self.confidence))
        if self.confidence >= 0.995:
            sure = Message("tie_almost_certain", "over 99% sure")
        if self.decided_by == "wins":
            return sure
        first, second = self.points
        return _DECIDED_BY[str(self.decided_by)].having(sure=sure, first=first, second=second)


class ShownStage(Schema):
    name: Worded
    knockout: bool
    """False for a stage of a Swiss."""
    ties: list[ShownTie]
    """In a knockout, in the order of the bracket: each two winners meet next."""


def knockout_stage_name(bots: int) -> Message:
    """Of the stage that has room for so many bots."""
    named = {
        2: Message("stage_final", "Final"),
        4: Message("stage_semi_finals", "Semi-finals"),
        8: Message("stage_quarter_finals", "Quarter-finals"),
        16: Message("stage_last_16", "Last 16"),
        32: Message("stage_last_32", "Last 32"),
    }
    return named.get(bots) or Message("stage_last", "Last {bots}", bots=bots)


def swiss_scores(stages: Iterable[ShownStage]) -> Counter[str]:
    """The ties that each bot has won in the stages of a Swiss. A bye counts as one."""
    ties = (tie for stage in stages if not stage.knockout for tie in stage.ties)
    return Counter(tie.winner for tie in ties if tie.winner)


class Bracket(NamedTuple):
    columns: list[ShownStage]
    """Each has half the ties of the one before, and the last is the final."""
    third_place: ShownStage | None


def bracket_of(stages: Sequence[ShownStage]) -> Bracket | None:
    """None if none of these stages is a knockout's."""
    drawn = [stage for stage in stages if stage.knockout]
    if not drawn:
        return None
    columns, third_place = [drawn.pop(0)], None
    while len(before := columns[-1].ties) > 1:
        if len(before) == 2 and not any(tie.decided_by == "bye" for tie in before):
            name = Message("stage_third_place", "Third place")
            third_place = drawn.pop(0) if drawn else _to_come(name, before, winners=False)
        name = knockout_stage_name(len(before))
        columns.append(drawn.pop(0) if drawn else _to_come(name, before, winners=True))
    return Bracket(columns, third_place)


def _to_come(name: Message, before: Sequence[ShownTie], winners: bool) -> ShownStage:
    def going_on(tie: ShownTie) -> tuple[str, int]:
        if tie.winner is None:
            return UNKNOWN, 0
        side = tie.bots.index(tie.winner)
        side = side if winners else 1 - side
        return tie.bots[side], tie.seeds[side]

    pairs = zip(map(going_on, before[::2]), map(going_on, before[1::2]), strict=True)
    ties = [ShownTie.unplayed([a[0], b[0]], [a[1], b[1]]) for a, b in pairs]
    return ShownStage(name=name, knockout=True, ties=ties)


class Progress(Schema):
    id: int
    kind: KindName
    name: str
    state: State
    games_planned: int
    """While its minutes will end it: as many as its pace so far would play."""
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
    games: Annotated[int, Field(ge=1), Ungrouped] = 200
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
    stages: Annotated[int, Field(ge=1, le=1000), Ungrouped] | None = None
    """Of a Swiss; by default, enough to find one leader."""
    playoff: Annotated[int, Field(ge=2, le=1000), Ungrouped] | None = None
    """Afterwards, this many of the best play a knockout."""
    budget: Annotated[int, Field(ge=1, le=MOST_GAMES), Ungrouped] | None = None
    """The most games of an adaptive tournament, before any play-off, which alone uses `games`."""
    minutes: Annotated[float, Field(gt=0, le=10_080), Ungrouped] | None = None
    """An adaptive tournament ends after about so long, if its budget has not ended it."""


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
    budget: int | None = None
    minutes: float | None = None
    same_deals: bool = False
    private: bool = False
    only_own: bool = False
    """The reader is shown their own result and games, with no rank, place or rating."""
    group: str | None = None
    starts_at: datetime | None = None
    """While it waits for its time."""
    created_at: datetime
    ended_at: datetime | None


class LeftOut(Schema):
    bot: str
    reason: Worded


class ShownRankings(Rankings):
    """Of the ladder or of a tournament. The rows are in the order of their places."""

    source: Literal["ladder", "tournament"] = "tournament"
    """While the ladder has no games, the latest finished tournament stands in for it."""
    tournament: int | None = None
    tournament_name: str | None = None
    seeded: bool = False
    placing: list[str] = []
    """The bots whose placement games are still being played."""
    authors: dict[str, list[str]] = {}
    """Of each bot that is a team's."""

    champion: str | None = None
    """Null until it has finished, if first place is shared, and in a gauntlet or a placement."""
    stages: list[ShownStage] = []
    """Of a knockout, a Swiss or a play-off, as far as they have been drawn."""

    def doubt_about_champion(self) -> Message | None:
        """For one who leads by rating alone. A tie says for itself how sure it is."""
        close = any(line.place == 1 and line.close_to_next for line in self.rankings)
        if not self.champion or self.stages or not close:
            return None
        return Message(
            "champion_in_doubt", "First and second are too close to tell which is stronger."
        )

    def doubt_about_podium(self) -> Message | None:
        close = any(line.place in (2, 3) and line.close_to_next for line in self.rankings)
        if close and self.champion and not self.stages and not self.doubt_about_champion():
            return Message("podium_in_doubt", "Below first, some places are too close to tell.")
        return self.doubt_about_champion()

    def knockout_scores(self) -> Counter[str]:
        """The ties that each bot has played and won in a knockout or a play-off."""
        ties = (tie for stage in self.stages if stage.knockout for tie in stage.ties)
        return Counter(tie.winner for tie in ties if tie.winner and tie.decided_by != "bye")


class TournamentWithRankings(Tournament, ShownRankings):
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

    def remark_on_format(self) -> Message | None:
        if self.format != "adaptive":
            return None
        return Message(
            "adaptive_scores",
            "The games went where the order was in doubt, the top first. So each bot met other "
            "rivals: compare their Elo, and not their scores.",
        )


class Game(Schema):
    """Lists are by side."""

    id: str
    sides: list[str]
    versions: list[int]
    scores: list[int]
    places: list[int]
    faulted: list[bool]


class Worker(Schema):
    name: str
    kind: WorkerKind
    slots: int
    playing: int
    sandbox_problem: Worded | None
    open_channels: Worded | None = None
    """The ways between two of its sandboxes that its machine cannot close."""
    seen_at: datetime


class Queue(Schema):
    workers: list[Worker]
    tournaments: list[Progress]
    """Those that have not ended, that failed, or that will be tried again, most urgent first."""
    problem: Worded | None = None
    """What holds all of them up, such as a full disk."""
