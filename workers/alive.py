"""A container's health check: `python -m workers.alive worker`, or `referee`."""

import socket
import sys

from arena.server.core.database import transaction
from arena.server.tournaments.queries import workers

if __name__ == "__main__":
    with transaction() as connection:
        here = [w for w in workers.alive(connection) if w.name.startswith(socket.gethostname())]
    sys.exit(0 if any(worker.kind == sys.argv[1] for worker in here) else 1)
