"""Which bot an upload is a version of, when its sender did not say."""

import re
from collections.abc import Iterator
from itertools import count, islice
from textwrap import wrap

from arena.server.bots.queries import bots
from arena.server.core.database import Connection
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.words.names import LONGEST_NAME, name_key

_COPY = re.compile(r"( ?\(\d+\)| - cop(y|ia)| cop(y|ia))+$", re.IGNORECASE)
_NO_NAME = re.compile(r"bot|\d+", re.IGNORECASE)  # a version is downloaded as 1.zip
_PARTICLES = re.compile(r"( (de|del|el|la|las|los|y|i))*,?$", re.IGNORECASE)


def name_for(connection: Connection, caller: Caller, found: str, is_stated: bool) -> str:
    """`found` is the name of the file or folder, or the one that its manifest states."""
    users.lock(connection, caller.id)  # a second click must see the bot that the first made
    own = [bot for bot in bots.owned_by(connection, caller.id) if bot.kind == "hosted"]
    keys = {name_key(bot.name) for bot in own}
    if not is_stated and name_key(found) not in keys:
        found = _COPY.sub("", found) or found  # as a browser or a file manager marks a copy
        if _NO_NAME.fullmatch(found):
            in_play = [bot for bot in own if bot.state in ("active", "pending")] or own
            found = (
                in_play[0].name if len(in_play) == 1 else _cut(_plain(caller.name), LONGEST_NAME)
            )
    # The organiser is told that a name is taken, as they may have meant that very bot.
    return found if caller.is_organiser else _not_anothers(connection, caller, found, keys)


def _not_anothers(connection: Connection, caller: Caller, wanted: str, own: set[str]) -> str:
    """A whole class follows the manual and hands in mybot. All but the first get their name added.

    The result is the same each time, so that later uploads are versions of the same bot: even
    when the first has been erased, and the plain name is free again.
    """
    team = [users.find_person(connection, each).name for each in caller.team_ids]
    for author in (caller.name, *team):
        for name in islice(_names_for(wanted, author), 2):
            if name_key(name) in own:
                return name
    return next(
        name
        for name in _names_for(wanted, caller.name)
        if name_key(name) in own or bots.hold_if_free(connection, name_key(name))
    )


def _names_for(wanted: str, author: str) -> Iterator[str]:
    yield wanted
    start = f"{wanted[:20]}-"
    for number in count(1):
        ending = f"-{number}" if number > 1 else ""
        yield start + _cut(_plain(author), LONGEST_NAME - len(start + ending)) + ending


def _cut(name: str, longest: int) -> str:
    """After a whole word, and not after one such as `de`."""
    if len(name) <= longest:
        return name
    return _PARTICLES.sub("", wrap(name, longest, break_on_hyphens=False)[0])


def _plain(person: str) -> str:
    return re.sub(r"[@#/\\]", "-", person)
