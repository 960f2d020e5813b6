"""Assignments, and how each team stands in one."""

from datetime import UTC, datetime, tzinfo
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from arena.i18n import pgettext, terms
from arena.schema import Schema, Worded
from arena.server.assignments.scale import DEFAULT_SCALE, Scale
from arena.server.bots.schemas import Bot, SubmissionState
from arena.server.core.config.schemas import Terms
from arena.words.numbers import Ungrouped
from referee.messages import Message
from referee.rules import Rules

AssignmentState = Literal["upcoming", "open", "late", "closed", "released"]
EntryState = Literal["none", "on_trial", "rejected", "entered", "grading", "graded"]
terms("assignment", "upcoming", "open", "late", "closed", "released")
ENTRY_WORDS = dict(
    zip(
        get_args(EntryState),
        terms(
            "entry", "not handed in", "in its trial", "rejected", "handed in", "grading", "graded"
        ),
        strict=True,
    )
)
NO_ASSIGNMENT = "none"
"""In place of an assignment's name: for the ladder only."""
DEFAULT_GAMES = 400
MOST_GAMES = 100_000
MOST_BASELINES = 10


def _either_decimal_mark(value: object) -> object:
    return value.replace(",", ".") if isinstance(value, str) else value


MarkValue = Annotated[float, Field(ge=0, le=1_000_000), BeforeValidator(_either_decimal_mark)]


class AssignmentChange(Terms):
    """What is left out stays as it is. A time is in the arena's zone, unless it names its own."""

    name: str = ""
    opens: str | None = None
    """Null is at once."""
    closes: str = ""
    late_until: str | None = None
    """Null takes no late entries."""
    penalty: MarkValue = 0
    """Marks taken off for each day begun."""
    against: Annotated[list[str], Field(max_length=MOST_BASELINES)] = []
    """The baselines: bots of the arena, or samples."""
    games: Annotated[int, Field(ge=1, le=MOST_GAMES), Ungrouped] = DEFAULT_GAMES
    """Against each baseline."""
    scale: Annotated[str, Field(max_length=1000)] = DEFAULT_SCALE
    """Scores in percent with their marks, as in `50=5,75=10`."""
    pass_mark: MarkValue | None = None
    """Null is half of the scale's top."""
    allow_coach: bool = False
    group: str | None = None
    """Null is everybody."""


class NewAssignment(AssignmentChange):
    """A rule or a part of the clock that is left out is as in the arena's config."""

    name: str
    closes: str
    against: Annotated[list[str], Field(max_length=MOST_BASELINES)]


class Upload(Schema):
    submission: int
    bot: str
    version: int
    state: SubmissionState


class Entry(Schema):
    """How a team stands. A person alone is a team of one."""

    people: list[str]
    team: str | None
    deadline: datetime
    """Their own, with any extension."""
    late_until: datetime | None
    can_hand_in: bool
    state: EntryState
    """A participant sees `entered` in place of `grading` and `graded`, until the release."""
    bot: str | None = None
    """With `version`, what counts."""
    version: int | None = None
    submitted_at: datetime | None = None
    by_staff: bool = False
    """Staff handed it in for them, so it is not late."""
    days_late: int = 0
    passed: list[str] = []
    """The versions that they can choose from, as `bot@version`, the last chosen first."""
    latest: Upload | None = None
    """Their last upload, whatever its verdict."""
    waiting_for: Worded | None = None
    """For staff: why its grading has stalled."""

    @property
    def state_in_words(self) -> str:
        return pgettext("entry", ENTRY_WORDS[self.state])


class Assignment(Schema):
    name: str
    state: AssignmentState
    """For a participant, by their own deadline."""
    group: str | None
    opens_at: datetime | None
    closes_at: datetime
    late_until: datetime | None
    penalty: float
    baselines: list[str]
    games: int
    scale: str
    top_mark: float
    pass_mark: float
    allow_coach: bool
    rules: Rules
    move_time: float
    bank: float
    commitment: str
    """To the deals, which are the same for every entry."""
    released_at: datetime | None
    entries: list[Entry]
    """Those that the reader may see: all, their groups', or their own."""
    waiting: int = 0
    """For staff: entries whose deadline has passed, and that are not graded yet."""
    warning: Worded | None = None

    def terms(self, zone: tzinfo | None) -> list[Message]:
        """In words, with the times in this zone or else the machine's."""
        opens, closes, late = (
            each and each.astimezone(zone)
            for each in (self.opens_at, self.closes_at, self.late_until)
        )
        said = [
            Message("assignment_group", "It is for group {group}.", group=self.group)
            if self.group
            else None,
            Message("assignment_opens", "It opens at {at}.", at=opens) if opens else None,
            Message("assignment_closes", "It closes at {at}.", at=closes),
            self._about_late_entries(late) if late else None,
            Message(
                "assignment_play",
                "Each entry plays {games:,} games against each of: {baselines}.",
                games=self.games,
                baselines=self.baselines,
            ),
            Message(
                "assignment_scale",
                "Its score in percent becomes a mark by the scale {scale}. The pass mark is "
                "{pass_mark:g}.",
                scale=Scale.parse(self.scale).in_words(),
                pass_mark=self.pass_mark,
            ),
            Message("assignment_allows_coach", "Entries may use the coach's networks.")
            if self.allow_coach
            else None,
        ]
        return [each for each in said if each]

    def _about_late_entries(self, until: datetime) -> Message:
        if self.released_at or until < datetime.now(UTC):
            return Message(
                "assignment_took_late",
                "Late entries were taken until {at}. Each day begun takes {penalty:g} off the "
                "mark.",
                at=until,
                penalty=self.penalty,
            )
        return Message(
            "assignment_takes_late",
            "Late entries are taken until {at}. Each day begun takes {penalty:g} off the mark.",
            at=until,
            penalty=self.penalty,
        )


class RemovedAssignment(Schema):
    name: str
    removed: bool = True


class NewOverride(Schema):
    name: str
    """The person's."""
    mark: MarkValue | None
    """Null removes the override."""
    why: Annotated[str, Field(max_length=1000)] = ""
    """The person reads this with their mark."""


class Activated(Bot):
    assignment: str | None = None
    """The one in which this version now counts."""
    entered: Worded | None = None
    """What this did to the entry, or that it did nothing."""
