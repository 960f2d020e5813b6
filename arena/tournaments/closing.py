"""When a tournament that starts at closing is to start. It follows the deadlines as they change."""

from datetime import UTC, datetime

from arena.store import bots, deadlines, tournaments
from arena.store.config import load_config
from arena.store.database import Connection
from arena.store.tournaments import Options, TournamentRow

NEVER = datetime(9999, 1, 1, tzinfo=UTC)
"""Stands for the start while there is no closing time."""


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
