"""The arena's health, and pruning, which keeps a term's storage bounded."""

from datetime import UTC, datetime, timedelta
from importlib.metadata import version

from arena.server.admin.queries import storage
from arena.server.admin.schemas import Health, Pruned, Pruning
from arena.server.core import doorbell, locks
from arena.server.core.database import transaction
from arena.server.core.health import check_new_connection
from arena.server.people.auth import identify
from arena.server.people.schemas import Caller
from arena.server.tournaments.progress import disk_problem
from arena.server.tournaments.queries import workers
from referee.messages import Message


def health(token: str) -> Health:
    """Raises `UnavailableError` if the database takes no new connection."""
    check_new_connection()
    with transaction() as connection:
        alive, (part, problem) = workers.alive(connection), disk_problem(connection)
    caller = identify(token)[0] if problem else None
    if part not in (None, "postgres") and not (caller and caller.is_organiser):
        problem = Message("some_disk_full", "A disk of the arena is full. Tell the organiser.")
    kinds = [worker.kind for worker in alive]
    return Health(
        release=version("escoba-arena"),
        redis=doorbell.redis_answers(),
        workers=kinds.count("worker"),
        referees=kinds.count("referee"),
        sandbox=bool(alive) and not any(worker.sandbox_problem for worker in alive),
        disk_full=problem is not None,
        disk_of=part,
        problem=problem,
    )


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
