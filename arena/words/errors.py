"""Errors that are shown to a user. Each holds a message that names its cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches

from referee.messages import Message, MessageError, verbatim


class ArenaError(MessageError):
    """What was asked could not be done. The command exits with status 1."""


class UsageError(ArenaError):
    """What was asked makes no sense. The command exits with status 2."""


class BadValueError(MessageError, ValueError):
    """For a validator, since pydantic takes only a `ValueError` for a refusal."""


class ForbiddenError(ArenaError):
    """The caller is known, and may not do this."""


class ConflictError(ArenaError):
    """The request makes sense, but not as things now stand."""


def cause_of(error: Exception) -> Message:
    """An error's message, or for one that was never meant for people, its type and text."""
    if isinstance(error, MessageError):
        return error.message
    return verbatim(f"{type(error).__name__}: {error}")


def nearest(typed: str, known: Iterable[str]) -> Message | None:
    """Suggests the name that is nearest to what was typed, if any is near."""
    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(typed.casefold(), by_folded, n=1)
    return (
        Message("did_you_mean", "Did you mean {name}?", name=by_folded[near[0]]) if near else None
    )


def without_prefix(said: str) -> str:
    """Pydantic's account of a problem, less the label that it puts before a validator's words."""
    return said.removeprefix("Value error, ")
