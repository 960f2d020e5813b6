"""The languages that bots may be written in, besides Python."""

from typing import Literal

from arena.schema import Schema, Worded


class Language(Schema):
    name: str
    programs: list[str]
    """What a bot's build or command may name."""
    state: Literal["ready", "absent", "waiting", "fetching", "failed"]
    """It is ready when every worker has it, and waiting while none is running."""
    version: str | None
    detail: Worded | None
    """How fetching it is going, or why that failed."""


class Languages(Schema):
    languages: list[Language]
