"""Who is reading. Operations that take no caller show what this reader may see."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from arena.service.callers import token_hash
from arena.shapes.config import Config
from arena.shapes.people import Caller
from arena.store import gradings, users
from arena.store.config import load_config
from arena.store.database import Connection, transaction
from arena.store.tournaments import TournamentRow

reader: ContextVar[Caller | None] = ContextVar("reader", default=None)
"""Of the request that is being answered. Unless it is set, everything is read as by a stranger."""


@contextmanager
def read_by(caller: Caller) -> Iterator[None]:
    """For an operation that shows its caller what it has done."""
    before = reader.set(caller)
    try:
        yield
    finally:
        reader.reset(before)


def sees_private() -> bool:
    """Whether private tournaments exist for this reader."""
    caller = reader.get()
    return caller is not None and caller.is_organiser


def sees(tournament: TournamentRow) -> bool:
    """A private tournament exists for the organiser, and a challenge for its maker too."""
    caller = reader.get()
    made_it = caller is not None and caller.id == tournament.challenger_id
    return not tournament.private or made_it or sees_private()


class Share(NamedTuple):
    """As much of a tournament as the reader may see."""

    tournament: TournamentRow
    own: Sequence[int] | None
    """None for all of it. Else only the results and games of the entrants at these positions."""

    def has(self, table: Sequence[int]) -> bool:
        """Whether it takes in the games of these entrants."""
        return self.own is None or any(position in self.own for position in table)


def share_of(connection: Connection, tournament: TournamentRow) -> Share | None:
    """Of a private grading that has finished, an entrant has their own part."""
    if sees(tournament):
        return Share(tournament, None)
    caller = reader.get()
    own = gradings.own_positions(connection, tournament.id, caller.id) if caller else []
    return Share(tournament, own) if own else None


def identify(token: str) -> tuple[Caller | None, Config]:
    """Whose token this is, if anyone's, and the config by which to admit them."""
    with transaction() as connection:
        caller = users.by_token(connection, token_hash(token)) if token else None
        return caller, load_config(connection)
