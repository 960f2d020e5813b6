"""Marks, which are a tournament's results by person; and extensions of the deadline."""

from datetime import datetime, tzinfo

from arena.ratings import Against
from arena.ratings.schemas import SecondLegs
from arena.schema import Schema, Worded
from arena.server.people.schemas import InGroups
from arena.server.tournaments.schemas import State
from referee.messages import Message

STARTER = "starter#house"
"""In `same_play`, the Python bot that `arena new` and the editor give."""


class Mark(InGroups, SecondLegs):
    """For one who did not play, `bot` and `version` are null and there is a `reason`."""

    name: str
    id: str | None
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
    """They made the same moves on the same deals, or a sample makes them in the same positions."""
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
            Message("same_files_as", "Same files as {bots}.", bots=same_files)
            if same_files
            else None,
            Message(
                "same_moves_as_starter",
                "Made the same moves as the starter, in as many of its games as were compared.",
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


class NewExtension(Schema):
    """For one person, or for one group."""

    name: str | None = None
    group: str | None = None
    until: str | None
    """A time, in the arena's zone unless it names its own. Null removes the extension."""


class Extension(Schema):
    name: str | None = None
    group: str | None = None
    until: datetime | None
    warning: Worded | None = None

    def summary(self, zone: tzinfo | None) -> Message:
        """In words, with the time in this zone or else the machine's."""
        whom = self.name or self.group
        if self.until is None:
            return Message("extension_removed", "{whom} has no extension now.", whom=whom)
        return Message(
            "extended",
            "{whom} has an extension until {at}.",
            whom=whom,
            at=self.until.astimezone(zone),
        )
