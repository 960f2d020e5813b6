"""What is wrong with a bot's files."""

from collections.abc import Iterable

from arena.words.errors import ArenaError
from referee.messages import Message


class BotError(ArenaError):
    """The author can mend this, and the message says how."""


class MachineError(ArenaError):
    """This machine or its package index failed. No bot is to blame, and a retry may work."""


def some(names: Iterable[str], most: int = 12) -> Message:
    """The first of these names, and how many more there are."""
    listed = sorted(names)
    more = (
        Message("bot_more_files", "and {count:,} more", count=len(listed) - most)
        if len(listed) > most
        else None
    )
    return Message("bot_some_files", "{names} {more}", names=listed[:most], more=more)
