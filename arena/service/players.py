"""Who may sit at a game against a bot. Its address proves nothing: it stays in the history."""

from arena.service.errors import ForbiddenError
from arena.store import friendlies
from arena.store.database import transaction
from arena.store.friendlies import Visitor
from referee.messages import Message


def admit_to_game(key: str, visitor: Visitor, only_reads: bool) -> None:
    """Others may only read it, and only once it is over."""
    with transaction() as connection:
        player, over = friendlies.player(connection, key) or (visitor, False)
    if player != visitor and not (over and only_reads):
        raise ForbiddenError(Message("friendly_of_another"))
