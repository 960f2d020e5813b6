"""Bots, their versions, and what only an owner reads."""

from datetime import datetime
from typing import Literal

from arena.schema import Schema, Worded
from arena.server.people.schemas import Credential
from referee.results import FaultKind

BotState = Literal["active", "pending", "rejected", "retired"]
VersionState = Literal["active", "pending", "rejected", "inactive"]
SubmissionState = Literal["pending", "active", "rejected"]


class Bot(Schema):
    name: str
    owner: str
    """Who first handed it in."""
    authors: list[str] = []
    """The owner and their teammates, who share it."""
    owner_revoked: bool = False
    """With all their team. It is then left out of tournaments of all bots, even while active."""
    kind: Literal["hosted", "remote"]
    state: BotState
    version: int | None
    """The active one."""
    versions: int
    online: bool
    """False for a remote bot that is not connected."""
    counts: bool | None = None
    """Of a participant's several active bots, whether it is the one that a mark would come from:
    the last that was handed in or activated. Else null."""
    created_at: datetime


class Version(Schema):
    version: int
    state: VersionState
    digest: str | None
    submission: int | None = None
    """The id of its latest submission, which holds its verdict."""
    created_at: datetime
    activated_at: datetime | None = None
    """When it last became the active one."""


def last_played_first(history: list[Version]) -> list[Version]:
    """Those that have passed. Their numbers do not tell, since an author can go back."""
    passed = [each for each in history if each.state in ("active", "inactive")]
    return sorted(passed, key=_last_played, reverse=True)


def _last_played(each: Version) -> tuple[bool, datetime]:
    return each.state == "active", each.activated_at or each.created_at


class BotWithVersions(Bot):
    history: list[Version]
    """Newest first."""


class RemoteBot(Credential):
    referee: str | None = None
    """The value for REFEREE_ADDRESS, if the arena knows it."""


class LoggedFault(Schema):
    version: int
    game: str
    seat: int
    kind: FaultKind
    round: int
    move: int
    detail: Worded
    """The position, then the cause."""


class Output(Schema):
    version: int
    tournament: int
    match: int
    finished_at: datetime
    text: Worded


class Logs(Schema):
    bot: str
    total_faults: int
    faults: list[LoggedFault]
    """The latest."""
    outputs: list[Output]
    """Of the latest matches in which it printed anything, or was restarted."""
