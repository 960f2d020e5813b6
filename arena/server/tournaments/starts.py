"""When a named tournament starts. One set for closing follows the deadlines as they change."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from arena.server.bots.queries import bots
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config, Waiting
from arena.server.core.database import Connection
from arena.server.core.errors import ConflictError, InvalidError
from arena.server.people.deadline import is_late
from arena.server.people.queries import deadlines, users
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.queries.tournaments import Options, TournamentRow
from arena.server.tournaments.schemas import NewTournament
from arena.words.times import parse_time
from referee.messages import Message

NEVER = datetime(9999, 1, 1, tzinfo=UTC)
"""Stands for the start while there is no closing time."""
_JUST_PAST = timedelta(minutes=1)  # a time is typed to the minute
_JUST_CLOSED = timedelta(hours=1)
_MOST_NAMES = 5


def closing_time(connection: Connection, options: Options) -> datetime:
    """The latest deadline of those who would play."""
    config = load_config(connection)
    if options.named_bots:
        owners = [bot.owner_id for bot in bots.listed(connection) if bot.id in options.named_bots]
        own = deadlines.of_people(connection, config, owners).values()
        latest = max(own, key=datetime.timestamp, default=config.closes_at)
    else:
        latest = deadlines.latest(connection, config, options.group_name)
    return latest.astimezone(UTC) if latest else NEVER


def new_start(connection: Connection, tournament: TournamentRow) -> datetime | None:
    """Its start, if the deadlines have moved that."""
    until, now = tournament.entries_until, datetime.now(UTC)
    if not (until and tournament.at_closing):
        return None
    closing = closing_time(connection, tournament)
    if closing > now:
        return closing if closing != until else None
    # A closing time in the past starts it now, with all that has been handed in.
    return now if until > now else None


def follow_deadlines(connection: Connection, tournament: TournamentRow) -> bool:
    """Move a locked tournament's start if need be, and return whether it moved."""
    if start := new_start(connection, tournament):
        tournaments.take_entries_until(connection, tournament.id, start)
    return start is not None


def keep_start(connection: Connection, tournament: TournamentRow, start: datetime) -> None:
    """A locked tournament starts then, whatever becomes of the deadlines."""
    tournaments.take_entries_until(connection, tournament.id, start)
    tournaments.stop_following(connection, tournament.id)


def start_of(
    connection: Connection, wanted: NewTournament, options: Options, config: Config
) -> datetime:
    """Refuses a start that would grade the last delivery, or leave out someone's entry."""
    now, closing = datetime.now(UTC), closing_time(connection, options)
    if options.at_closing:
        if closing == NEVER:
            raise ConflictError(
                "no_closing_time",
                "It cannot start at closing: submissions have no closing time. "
                "<command>Set one with `arena config closes_at TIME`. "
                "<page /organiser/settings>Set one in the settings",
            )
        if closing < now - _JUST_CLOSED:
            raise ConflictError(
                "closed_long_ago",
                "The last deadline passed at {at}, so it would start at once, with the bots that "
                "were handed in by then. For a later delivery, set its closing time first. "
                "<command>To start now, leave out --at. "
                "<page>To play those bots, choose to start now.",
                at=config.in_zone(closing),
            )
        return max(closing, now)

    start = now if wanted.at is None else parse_time(wanted.at, config.zone)
    if start < now - _JUST_PAST:
        raise InvalidError(
            "start_has_passed",
            "{at} has passed. Give a later time, or none to start now.",
            at=config.in_zone(start),
        )
    # What starts now is a final only if it grades the class after closing. Others are practice.
    grades = wanted.gauntlet and not wanted.bots and is_late(config.closes_at, now)
    extended = closing != NEVER and is_late(config.closes_at, closing) and is_late(start, closing)
    if (wanted.at or grades) and extended and not wanted.despite_extensions:
        names, until = _extended_past(connection, start, options, config), config.in_zone(closing)
        raise ConflictError(
            "extension_outlasts_start",
            "This would start before the extension of {names} ends, at the latest at {until}. "
            "What they hand in meanwhile would not play, and would get no mark. "
            "<command>Wait for them with --at closing, or add --despite-extensions. "
            "<page>Start when the last deadline has passed, or tick “Start even before an "
            "extension ends”.",
            names=names,
            until=until,
        )
    return max(start, now)


def _extended_past(
    connection: Connection, start: datetime, options: Options, config: Config
) -> list[str]:
    """The first few names of those who would play, and whose extension ends later."""
    named = [bot for bot in bots.listed(connection) if bot.id in options.named_bots]
    owners = {author for bot in named for author in bot.authors}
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
                "closing_moves_tournament",
                "Nothing was changed. Tournament {id}, {name}, is to start at {at}, when "
                "submissions close, and would move with the closing time. "
                "<command>If the new time is for the next delivery, add --waiting keep. If it is "
                "for this one, add --waiting move. In the API, ?waiting=keep or move. "
                "<page>Choose below: it keeps its start if the new time is for the next delivery, "
                "and moves if it is for this one.",
                id=row.id,
                name=row.name,
                at=at,
            )
        if waiting == "keep":
            keep_start(connection, row, start)
            told.append(
                Message(
                    "start_kept",
                    "Tournament {id} still starts at {at}, and no longer follows deadlines or "
                    "extensions.",
                    id=row.id,
                    at=at,
                )
            )
        elif moved == NEVER:
            told.append(
                Message(
                    "start_unset",
                    "Tournament {id} now waits until a closing time is set.",
                    id=row.id,
                )
            )
        else:
            told.append(
                Message(
                    "start_moved",
                    "Tournament {id} now starts at {at}.",
                    id=row.id,
                    at=config.in_zone(moved),
                )
            )
