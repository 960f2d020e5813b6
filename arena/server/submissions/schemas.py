"""An upload, and its verdict."""

from datetime import datetime

from arena.schema import Schema, Worded
from arena.server.bots.schemas import SubmissionState


class Submission(Schema):
    id: int
    bot: str
    version: int
    state: SubmissionState
    reason: Worded | None
    """Why it was rejected, with the bot's own traceback."""
    trial: int
    """The id of its trial, which is a small tournament."""
    arrived_at: datetime
    assignment: str | None = None
    """The one to which it was handed in."""
    entered: Worded | None = None
    """Once it has its verdict: what now counts there, or that it is not an entry."""
    unchanged: bool = False
    """Its files had been handed in before, so it made no new version. It is tried again."""
    waiting_for: Worded | None = None
    """What holds up its trial, if anything does."""
    warning: Worded | None = None
