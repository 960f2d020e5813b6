"""The editor's drafts. The arena keeps them, since a browser may be shared.

A draft's `base` is the id of the version that it began from, so that a rename keeps it. None is
the starter, for a new bot.
"""

from typing import NamedTuple

from arena.server.core.database import transaction
from arena.server.core.errors import NotFoundError, TooLargeError, UnauthenticatedError
from arena.server.people.auth import MEMBERS_ONLY
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.server.submissions import queries
from arena.words.names import name_key

LONGEST_BYTES = 200_000


class Draft(NamedTuple):
    base: int | None
    code: str | None
    """None if nothing has been typed."""
    others: list[int]
    """The numbers of the bot's other versions that have a draft. 0 is the starter."""


def base_of(caller: Caller, bot: str, version: int = 0) -> int | None:
    """By default, its latest version. None if the caller has no such bot."""
    with transaction() as connection:
        return queries.version_id(connection, caller.id, name_key(bot), version)


def open_draft(caller: Caller, base: int | None) -> Draft:
    with transaction() as connection:
        code = queries.read_draft(connection, caller.id, base)
        others = queries.other_drafts(connection, caller.id, base) if base else []
    return Draft(base, None if code is None else code.decode(), others)


def save(caller: Caller, base: int | None, code: str) -> None:
    content = code.replace("\r\n", "\n").encode(errors="replace")  # as browsers send line ends
    if len(content) > LONGEST_BYTES:
        raise TooLargeError(
            "draft_too_long",
            "The editor keeps up to {kb} KB. Upload longer code as a file.",
            kb=LONGEST_BYTES // 1000,
        )
    with transaction() as connection:
        if not users.lock(connection, caller.id):  # revoked or erased while it was on its way
            raise UnauthenticatedError(MEMBERS_ONLY)
        if base is not None and not queries.owns_version(connection, caller.id, base):
            raise NotFoundError("http_404", "Nothing is at this address.")
        queries.write_draft(connection, caller.id, base, content)


def discard(caller: Caller, base: int | None) -> None:
    with transaction() as connection:
        queries.remove_draft(connection, caller.id, base)
