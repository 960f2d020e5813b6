"""Keeps a term's storage bounded: each participant's quota, and pruning."""

from datetime import UTC, datetime, timedelta

from arena.bots.contents import MB
from arena.service.errors import TooLargeError
from arena.shapes.config import Config
from arena.shapes.people import Caller
from arena.shapes.storage import Pruned, Pruning
from arena.store import locks, storage
from arena.store.database import Connection, transaction
from referee.messages import Message


def refuse_over_quota(
    connection: Connection, caller: Caller, config: Config, digest: str, size: int
) -> None:
    """With the caller locked. Files that they have stored already count once."""
    used, limit = storage.bytes_of(connection, caller.id, digest), config.storage_mb_per_participant
    if not caller.is_organiser and used + size > limit * MB:
        raise TooLargeError(Message("over_quota", limit=limit, used=used / MB, size=size / MB))


@locks.retried
def prune(caller: Caller, wanted: Pruning) -> Pruned:
    """Free old games and logs outside named tournaments, rejected code, and workers' copies."""
    caller.require_organiser()
    before = datetime.now(UTC) - timedelta(days=wanted.older_than)
    with transaction() as connection:
        if not wanted.dry_run:
            locks.alone(connection)
        found = storage.prunable(connection, before)
        if not wanted.dry_run:
            storage.prune(connection, before)
            storage.ask_for_eviction(connection)
    return found.model_copy(update={"dry_run": wanted.dry_run})
