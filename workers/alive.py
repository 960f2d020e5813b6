"""A container's health check: `python -m workers.alive worker`, or `referee`."""

import socket
import sys

from arena.store import workers
from arena.store.database import transaction

if __name__ == "__main__":
    with transaction() as connection:
        here = [w for w in workers.alive(connection) if w.name.startswith(socket.gethostname())]
    sys.exit(0 if any(worker.kind == sys.argv[1] for worker in here) else 1)
