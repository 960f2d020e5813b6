"""The settings that an organiser stores. A tournament has its own rules and clock, the `Terms`."""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, create_model

from arena.bots.allowance import Allowance
from arena.bots.contents import SizeLimits
from arena.schema import Worded
from arena.words.errors import BadValueError
from arena.words.numbers import Ungrouped
from referee.launch import Limits
from referee.links.budget import Budget
from referee.plan.matches import LONGEST_SECONDS, TimeControl
from referee.rules.options import FIRST_OPTIONS, OPTIONS, Option, Rules

Waiting = Literal["keep", "move"]
"""What a tournament that waits for closing does with its start when the closing time changes."""


def _field(option: Option) -> tuple[Any, Any]:
    _, default, values, text = option
    if isinstance(values, range):
        return int, Field(default, ge=values[0], le=values[-1], description=text)
    kind = Literal[tuple(values)] if isinstance(default, str) else bool
    return kind, Field(default, description=text)


if TYPE_CHECKING:

    class _RuleFields(BaseModel):
        teams: bool = False  # typed code reads the others through `Terms.rules`

else:
    _RuleFields = create_model("RuleFields", **{each.name: _field(each) for each in OPTIONS})


class Terms(_RuleFields):
    """A field for each rule option, and the clock."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    move_time: Annotated[float, Field(ge=0.001, le=LONGEST_SECONDS)] = TimeControl.move_time
    """Seconds gained with each move."""
    bank: Annotated[float, Field(ge=0, le=LONGEST_SECONDS)] = TimeControl.bank
    """Seconds that can be saved up."""

    @property
    def rules(self) -> Rules:
        """Raises `TeamsError` for teams without four players."""
        return Rules(**{option.name: getattr(self, option.name) for option in OPTIONS})

    @property
    def clock(self) -> TimeControl:
        return TimeControl(self.move_time, self.bank)

    @property
    def ladder_key(self) -> str:
        """Games count toward the ladder only under the rules and clock that they were played by.

        A later option is left out while it has its default, so that adding one keeps each ladder.
        """
        words = [getattr(self, option.name) for option in OPTIONS[:FIRST_OPTIONS]]
        words += [f"{self.move_time:g}", f"{self.bank:g}"]
        for name, default, *_ in OPTIONS[FIRST_OPTIONS:]:
            if (value := getattr(self, name)) != default:
                words.append(f"{name}={value}")
        return " ".join(map(str, words)).lower()


def _addresses(text: str) -> str:
    if not all(re.fullmatch(r"https?://[^@]+", each) for each in text.split()):
        raise BadValueError(
            "should_be_addresses",
            "It should be addresses such as https://example.org/simple, with spaces between, and "
            "with no user or password.",
        )
    return text


class Config(Terms):
    """The rules and clock here are those of trials and of the ladder."""

    placement_games: Annotated[int, Field(ge=0, le=100_000), Ungrouped] = 200
    """Games that place a new version on the ladder; 0 turns the ladder off."""
    memory_mb: Annotated[int, Field(ge=64, le=1_000_000), Ungrouped] = Limits.memory_mb
    """Memory for each bot."""
    processes: Annotated[int, Field(ge=32, le=10_000), Ungrouped] = Limits.processes
    """Processes and threads for each bot."""
    log_kb: Annotated[int, Field(ge=1, le=10_000), Ungrouped] = Limits.log_kb
    """Output that is kept of each bot in each match."""
    warm_memory_mb: Annotated[int, Field(ge=0, le=1_000_000), Ungrouped] = Budget.megabytes
    """Memory for idle bots that are kept between matches, for each worker slot; 0 keeps none."""
    upload_mb: Annotated[int, Field(ge=1, le=400), Ungrouped] = SizeLimits.packed_mb
    """A bot's size, packed."""
    unpacked_mb: Annotated[int, Field(ge=1, le=10_000), Ungrouped] = SizeLimits.unpacked_mb
    """A bot's size, unpacked."""
    files: Annotated[int, Field(ge=1, le=200_000), Ungrouped] = SizeLimits.files
    """Files in a bot."""
    requirements: bool = True
    """Whether a bot may have a requirements.txt."""
    packages_mb: Annotated[int, Field(ge=1, le=100_000), Ungrouped] = Allowance.packages_mb
    """A bot's installed packages."""
    package_indexes: Annotated[str, Field(max_length=2000), AfterValidator(_addresses)] = ""
    """Addresses that a bot's --extra-index-url may name, with spaces between."""
    build_seconds: Annotated[int, Field(ge=1, le=3600), Ungrouped] = Allowance.build_seconds
    """Time for a bot's build."""
    bots_per_participant: Annotated[int, Field(ge=1, le=10_000), Ungrouped] = 5
    """Active bots for each participant."""
    uploads_per_hour: Annotated[int, Field(ge=1, le=100_000), Ungrouped] = 60
    """Uploads for each participant."""
    storage_mb_per_participant: Annotated[int, Field(ge=1, le=1_000_000), Ungrouped] = 1000
    """What each participant's stored versions may come to, packed."""
    readers: Literal["anyone", "members"] = "anyone"
    """Who may see names, scores and games: anyone, or members. Unless set, anyone until the first
    participant is added."""
    friendlies: Annotated[int, Field(ge=0, le=10_000), Ungrouped] = 200
    """Games that people may be playing against bots at once; 0 turns Play off."""
    friendlies_per_visitor: Annotated[int, Field(ge=1, le=100)] = 3
    """Unfinished games against bots for each person."""
    coach: bool = True
    """Whether the site and the API give the coach's reviews and hints."""
    coach_in_bots: bool = False
    """Whether participants' hosted bots may use the coach's networks."""
    challenges_per_hour: Annotated[int, Field(ge=0, le=100_000), Ungrouped] = 20
    """Unrated matches for each participant; 0 turns them off."""
    allow_unsandboxed: bool = False
    """Run participants' bots even where there is no sandbox. They can then read everything."""
    closes_at: AwareDatetime | None = None
    """When submissions close, except for those who have an extension."""
    timezone: str | None = None
    """The zone in which times are typed and shown, such as Europe/Madrid."""

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def in_zone(self, moment: datetime) -> datetime:
        """The same moment, as people here are shown it."""
        return moment.astimezone(self.zone or UTC)

    @property
    def limits(self) -> Limits:
        return Limits(self.memory_mb, self.processes, self.log_kb)

    @property
    def indexes(self) -> list[str]:
        return [address.rstrip(",") for address in self.package_indexes.split()]

    @property
    def size_limits(self) -> SizeLimits:
        return SizeLimits(self.upload_mb, self.unpacked_mb, self.files)


class ShownConfig(Config):
    warnings: list[Worded] = []
    """What follows from these settings that the organiser may not expect. Only after a change."""
    readers_chosen: bool = False
    """Whether the organiser has set `readers`. If not, the first participant closes the arena."""
    runtimes: dict[str, str]
    """The programs that a bot's command may name, with their versions. Every worker has these."""
