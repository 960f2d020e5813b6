"""The closing time, and whom it binds."""

from datetime import datetime

from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.people.queries import deadlines
from arena.server.people.schemas import Caller
from arena.words.errors import ConflictError


def own_deadline(caller: Caller | None) -> datetime | None:
    """In the arena's zone. A visitor is shown the closing time."""
    with transaction() as connection:
        if caller is not None:
            return deadline_of(connection, caller.id)
        config = load_config(connection)
        return config.closes_at and config.in_zone(config.closes_at)


def deadline_of(connection: Connection, user_id: int) -> datetime | None:
    """None if no deadline binds this person."""
    return deadlines.of_person(connection, load_config(connection), user_id)


def is_late(deadline: datetime | None, moment: datetime) -> bool:
    # By timestamp: Python compares two times of one zone by their clocks, even as they go back.
    return deadline is not None and moment.timestamp() > deadline.timestamp()


def refuse_if_late(deadline: datetime | None, moment: datetime) -> None:
    if is_late(deadline, moment):
        raise ConflictError(
            "submissions_closed",
            "Submissions closed at {at}. "
            "<command>The organiser can give you more time with `arena user extend`, or everyone "
            "with `arena config closes_at`. "
            "<page>Only the organiser can give you more time.",
            at=deadline,
        )
