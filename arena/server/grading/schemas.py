"""Marks, which are a tournament's results by person; and extensions of the deadline."""

from datetime import datetime, tzinfo

from arena.ratings import Against
from arena.ratings.schemas import SecondLegs
from arena.schema import Schema, Worded
from arena.server.assignments.scale import Scale
from arena.server.assignments.schemas import EntryState
from arena.server.people.schemas import InGroups
from arena.server.similarity.schemas import still_comparing
from arena.server.tournaments.schemas import State
from referee.messages import Message, sentences

_MOST_NAMED, _MOST_ALIKE = 10, 3
STARTER = "starter#house"
"""In `same_play`, the Python bot that `arena new` and the editor give."""


class Mark(InGroups, SecondLegs):
    """For one who did not play, `bot` and `version` are null and there is a `reason`."""

    name: str
    id: str | None
    team: str | None = None
    teammates: list[str] = []
    """Those who have this result too: their team when the tournament began."""
    bot: str | None = None
    """Of several that played, the one that they had handed in or chosen last before the start."""
    version: int | None = None
    reason: Worded | None = None
    submitted_at: datetime | None = None
    place: int | None = None
    games: int = 0
    wins: int = 0
    score: float | None = None
    """Against all of its rivals together, with a 95% interval."""
    score_low: float | None = None
    score_high: float | None = None
    faults: int = 0
    against: list[Against] = []
    same_as: list[str] = []
    """The bots and samples in the next two lists. It says what is alike, and not why."""
    same_files: list[str] = []
    same_play: list[str] = []
    """They made the same moves on the same deals, or a sample makes them in fixed positions."""
    play_waits: bool = False
    """Whether a worker has still to ask the bot its moves. `same_play` then lacks the samples."""
    owners: dict[str, str] = {}
    """Whose each bot of `same_as` is, if it is a participant's."""
    other_bots: list[str] = []
    """This person's other bots that played."""
    best_of_several: bool = False
    """Only in a tournament of an earlier release, which marked a person's best bot."""

    def with_owners(self, bots: list[str]) -> list[str]:
        """Each as `la-sota (Ana Peña)`, if it is a participant's and is not named after them."""
        owned = [(bot, self.owners.get(bot, bot)) for bot in bots]
        return [
            bot if bot == owner or bot.endswith(f"-{owner}") else f"{bot} ({owner})"
            for bot, owner in owned
        ]

    def remarks(self) -> list[Message]:
        """What to know beside the figures."""
        same_files = self.with_owners(self.same_files)
        told = [*self.same_files, STARTER]
        only_play = self.with_owners([bot for bot in self.same_play if bot not in told])
        which_bot = Message(
            "last_of_their_bots",
            "This bot counts, as the last that they handed in or chose. These played too: {bots}.",
            bots=self.other_bots,
        )
        if self.best_of_several:
            which_bot = Message(
                "best_of_their_bots",
                "This is the best of their bots. These played too: {bots}.",
                bots=self.other_bots,
            )
        remarks = [
            self.reason,
            Message("shared_with", "In a team with {names}.", names=self.teammates)
            if self.teammates
            else None,
            Message("same_files_as", "Same files as {bots}.", bots=same_files)
            if same_files
            else None,
            Message(
                "same_moves_as_starter",
                "Made the same moves as the starter, in every position that it was asked.",
            )
            if STARTER in self.same_play
            else None,
            Message("same_moves_as", "Made the same moves as {bots}.", bots=only_play)
            if only_play
            else None,
            self.second_leg_remark(self.bot or ""),
            which_bot if self.other_bots else None,
        ]
        return [remark for remark in remarks if remark]


class Marks(Schema):
    tournament: int
    name: str
    state: State
    """Until it is finished, the marks are of the games so far."""
    same_deals: bool
    baselines: list[str]
    champion: str | None = None
    marks: list[Mark]
    """By group, and then by name."""

    def still_comparing(self) -> Message | None:
        waiting = {mark.bot for mark in self.marks if mark.play_waits}
        return still_comparing(len(waiting)) if waiting else None


class AssignmentMark(Mark):
    email: str | None = None
    state: EntryState = "none"
    tournament: int | None = None
    """The grading that its games are in."""
    earned: float | None = None
    """The score by the scale."""
    days_late: int = 0
    penalty: float = 0
    """The marks that those days take off."""
    mark: float | None = None
    """The override, or else what was earned less the penalty. 0 with no entry, and null while an
    entry waits."""
    mark_low: float | None = None
    """The same from each end of the score's interval."""
    mark_high: float | None = None
    spans_pass_mark: bool = False
    override: float | None = None
    why: str | None = None
    overridden_by: str | None = None

    def summary(self) -> Message:
        if self.mark is None:
            return Message("mark_is_to_come", "{name} has no mark yet.", name=self.name)
        return Message("mark_is", "The mark of {name} is {mark:g}.", name=self.name, mark=self.mark)

    def notes(self) -> list[Message]:
        """Its remarks, less its `reason`. Half a class may have handed in the starter."""
        if len(self.same_as) <= _MOST_ALIKE:
            return [each for each in self.remarks() if each != self.reason]
        alike = Message(
            "same_as_many", "Same files or moves as {bots} other bots.", bots=len(self.same_as)
        )
        return [each for each in (alike, self.second_leg_remark(self.bot or "")) if each]

    def calculation(self, scale: str) -> Message:
        steps = [self.reason]
        if self.score is not None:
            steps.append(
                Message(
                    "score_by_scale",
                    "A score of {score:.2%} in {games:,} games is {earned:g} by the scale {scale}.",
                    score=self.score,
                    games=self.games,
                    earned=self.earned,
                    scale=Scale.parse(scale).in_words(),
                )
            )
        if self.days_late:
            steps.append(
                Message(
                    "late_penalty",
                    "1 day late takes off {penalty:g}.",
                    "{count} days late take off {penalty:g}.",
                    count=self.days_late,
                    penalty=self.penalty,
                )
            )
        if self.override is not None:
            steps.append(
                Message(
                    "mark_overridden",
                    "The mark was set to {mark:g} by hand: “{why}”.",
                    mark=self.override,
                    why=self.why,
                )
            )
        return sentences(*steps)


class AssignmentMarks(Schema):
    assignment: str
    released: bool
    waiting: int
    """How many marks are still null."""
    scale: str
    top_mark: float
    pass_mark: float
    games: int
    """Against each baseline."""
    baselines: list[str]
    marks: list[AssignmentMark]
    """By group, and then by name."""

    def doubt(self) -> Message | None:
        """Who might pass, or fail, on other deals."""
        names = [each.name for each in self.marks if each.spans_pass_mark]
        said = Message(
            "marks_span_pass_mark",
            "The 95% interval of 1 mark spans the pass mark, {pass_mark:g}: {names}. More games "
            "would narrow it. "
            "<command>`arena assignment set NAME --games N` grades everyone again.",
            "The 95% intervals of {count} marks span the pass mark, {pass_mark:g}: {names}. More "
            "games would narrow them. "
            "<command>`arena assignment set NAME --games N` grades everyone again.",
            count=len(names),
            pass_mark=self.pass_mark,
            names="; ".join(names[:_MOST_NAMED]) + "…" * (len(names) > _MOST_NAMED),
        )
        return said if names else None


class NewExtension(Schema):
    """For one person, or for one group."""

    assignment: str | None = None
    """Else it is of the arena's closing time, which binds no assignment."""
    name: str | None = None
    group: str | None = None
    until: str | None
    """A time, in the arena's zone unless it names its own. Null removes the extension."""


class Extension(Schema):
    assignment: str | None = None
    name: str | None = None
    group: str | None = None
    teammates: list[str] = []
    """Those who get it too."""
    until: datetime | None
    warning: Worded | None = None

    def summary(self, zone: tzinfo | None) -> Message:
        """In words, with the time in this zone or else the machine's."""
        whom: Message | str | None = self.name or self.group
        if self.teammates:
            whom = Message("team_of", "The team of {names}", names=[self.name, *self.teammates])
        if self.until is None:
            return Message("extension_removed", "{whom} has no extension now.", whom=whom)
        return Message(
            "extended",
            "{whom} has an extension until {at}.",
            whom=whom,
            at=self.until.astimezone(zone),
        )
