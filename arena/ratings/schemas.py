"""Who is ranked, and the rankings as commands and routes publish them."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict

from referee.messages import Message


class Entrant(NamedTuple):
    """A version of a bot, or a local bot, which has no version and no owner."""

    bot: str
    version: int | None = None
    owner: str | None = None
    listed: bool = True
    """An unlisted entrant's games inform the ratings, but it is not ranked or centred on."""


class _Published(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Against(_Published):
    """A bot's results against one rival."""

    bot: str
    version: int | None
    games: int
    score: float
    score_low: float
    score_high: float


class PointsPerGame(_Published):
    escobas: float
    siete_de_oros: float
    sevens: float
    oros: float
    cards: float
    total: float


class SecondLegs(_Published):
    second_leg_gain: float | None = None
    """Its score when it meets a deal again, less its score the first time, with a 95% interval.
    Null without duplicate deals."""
    second_leg_gain_low: float | None = None
    second_leg_gain_high: float | None = None
    second_leg_stands_out: bool = False
    """Whether the gain is more than chance explains in a field of this size."""

    def second_leg_remark(self, bot: str) -> Message | None:
        gains = self.second_leg_gain, self.second_leg_gain_low, self.second_leg_gain_high
        gain, low, high = (round(100 * (each or 0)) for each in gains)
        remark = Message(
            "second_leg_stands_out",
            "{bot} scored {gain} percentage points more when it met a deal again than the first "
            "time (95%: {low} to {high}). Chance seldom gives so much in a field of this size.",
            bot=bot,
            gain=gain,
            low=low,
            high=high,
        )
        return remark if self.second_leg_stands_out else None


class RankingRow(SecondLegs):
    """One bot's line. Ranks, group and Elo are null for a bot that has met no rival."""

    rank: int | None = None
    """Follows the rating, within the group. Equal ratings share a rank."""
    place: int | None = None
    """By the tournament's format. In a round robin and on the ladder it is the rank."""
    rank_best: int | None = None
    rank_worst: int | None = None
    bot: str
    version: int | None
    owner: str | None
    games: int
    wins: int
    """First places."""
    score: float | None = None
    """The share of head-to-head results won, a shared place counting a half."""
    faults: int
    """Games forfeited."""
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    group: int | None = None
    """Counts from 1. No chain of games links two groups, so their ratings do not compare."""
    close_to_next: bool = False
    """Whether the games cannot tell this bot from the one listed next."""
    points_for: PointsPerGame | None = None
    points_against: PointsPerGame | None = None
    """With several rivals at the table, their mean."""
    seconds_per_move: float | None = None
    against: list[Against] = []


class Rankings(_Published):
    games: int
    groups: int
    """How many groups of rated bots there are. More than one means that some never met."""
    rankings: list[RankingRow]
    """Group by group, best first, and then the unrated."""

    def second_leg_remarks(self) -> list[Message]:
        names = labels([(line.bot, line.version) for line in self.rankings])
        return list(filter(None, map(RankingRow.second_leg_remark, self.rankings, names)))

    def stand_ins(self) -> list[str]:
        """The house's bots that were rivals here, and have no line."""
        rivals = {each.bot for line in self.rankings for each in line.against}
        unlisted = rivals - {line.bot for line in self.rankings}
        return sorted(rival for rival in unlisted if rival.endswith("#house"))


def labels(bots: list[tuple[str, int | None]]) -> list[str]:
    """A label for each (name, version): the name, with `@version` where names alone would clash."""
    versions: dict[str, set[int | None]] = {}
    for name, version in bots:
        versions.setdefault(name, set()).add(version)
    return [f"{name}@{version}" if len(versions[name]) > 1 else name for name, version in bots]
