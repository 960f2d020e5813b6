"""When a named tournament starts, and what the organiser must be asked about that."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from arena.service.deadline import is_late
from arena.service.errors import ConflictError, InvalidError
from arena.shapes.config import Config, Waiting
from arena.shapes.tournaments import NewTournament
from arena.store import bots, tournaments, users
from arena.store.database import Connection
from arena.store.tournaments import Options
from arena.tournaments.closing import NEVER, closing_time, keep_start, new_start
from arena.words.times import parse_time
from referee.messages import Message

_JUST_PAST = timedelta(minutes=1)  # a time is typed to the minute
_JUST_CLOSED = timedelta(hours=1)
_MOST_NAMES = 5


def start_of(
    connection: Connection, wanted: NewTournament, options: Options, config: Config
) -> datetime:
    """Refuses a start that would grade the last delivery, or leave out someone's entry."""
    now, closing = datetime.now(UTC), closing_time(connection, options)
    if options.at_closing:
        if closing == NEVER:
            raise ConflictError(Message("no_closing_time"))
        if closing < now - _JUST_CLOSED:
            raise ConflictError(Message("closed_long_ago", at=config.in_zone(closing)))
        return max(closing, now)

    start = now if wanted.at is None else parse_time(wanted.at, config.zone)
    if start < now - _JUST_PAST:
        raise InvalidError(Message("start_has_passed", at=config.in_zone(start)))
    # What starts now is a final only if it grades the class after closing. Others are practice.
    grades = wanted.gauntlet and not wanted.bots and is_late(config.closes_at, now)
    extended = closing != NEVER and is_late(config.closes_at, closing) and is_late(start, closing)
    if (wanted.at or grades) and extended and not wanted.despite_extensions:
        names, until = _extended_past(connection, start, options, config), config.in_zone(closing)
        raise ConflictError(Message("extension_outlasts_start", names=names, until=until))
    return max(start, now)


def _extended_past(
    connection: Connection, start: datetime, options: Options, config: Config
) -> list[str]:
    """The first few names of those who would play, and whose extension ends later."""
    owners = {bot.owner for bot in bots.listed(connection) if bot.id in options.named_bots}
    names = [
        user.name
        for user in users.listed(connection, config.closes_at)
        if user.deadline
        and is_late(config.closes_at, user.deadline)
        and is_late(start, user.deadline)
        if user.name in owners or not (owners or user.revoked)
        if options.group_name in (None, *user.groups)
    ]
    return names if len(names) <= _MOST_NAMES else [*names[:_MOST_NAMES], "…"]


@contextmanager
def changing_closing_time(
    connection: Connection, config: Config, waiting: Waiting | None
) -> Iterator[list[Message]]:
    """Around the change. Gives a list that then says what became of each waiting tournament.

    Only the organiser knows whether a new closing time is for this delivery or the next.
    """
    ids = [row.id for row in tournaments.awaiting_closing(connection)]
    locked = [tournaments.get(connection, id, lock=True) for id in ids]
    starts = [(row, new_start(connection, row) or row.entries_until) for row in locked if row.open]
    told: list[Message] = []
    yield told
    now = datetime.now(UTC)
    for row, start in starts:
        moved = max(closing_time(connection, row), now)
        if start is None or start == NEVER or max(start, now) == moved:
            continue
        at = config.in_zone(start)
        if waiting is None:
            raise ConflictError(
                Message("closing_moves_tournament", id=row.id, name=row.name, at=at)
            )
        if waiting == "keep":
            keep_start(connection, row, start)
            told.append(Message("start_kept", id=row.id, at=at))
        elif moved == NEVER:
            told.append(Message("start_unset", id=row.id))
        else:
            told.append(Message("start_moved", id=row.id, at=config.in_zone(moved)))
