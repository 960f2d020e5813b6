"""What a worker and the public referee both do as they start and stop."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from arena.machine.environment import server_urls
from arena.server.core.database import UnavailableError, transaction, use
from arena.server.core.migrate import migrate
from arena.server.tournaments.queries import workers
from arena.server.tournaments.schemas import WorkerKind
from arena.words.errors import ArenaError
from arena.words.terminal import note
from referee.garbage import collect_less
from workers.host import Host


@contextmanager
def serving(kind: WorkerKind, slots: int, processes: int | None = None) -> Iterator[Host]:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.INFO)
    logging.getLogger("celery").setLevel(logging.WARNING)
    try:
        url = server_urls()[0]
        migrate(url)
        use(url)  # or each slot would read the environment again
        host = Host(kind, slots, processes)
        logging.getLogger(__name__).info("Starting %s %s with %d slots", kind, host.name, slots)
        collect_less()
        try:
            yield host
        finally:
            host.pool.empty()
            with suppress(UnavailableError), transaction() as connection:
                workers.remove(connection, host.name)
    except ArenaError as error:
        note(str(error))
        sys.exit(1)
