"""Starts and stops groups of parts, and a home's private servers on their own."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from arena.machine.fetch import Tell
from arena.machine.home import Home
from arena.stack.part import Part
from arena.stack.postgres import Postgres
from arena.stack.redis import Redis
from arena.stack.sockets import remove_socket_folder
from arena.words.errors import ArenaError

START_SECONDS = 120
STOP_SECONDS = 10
OWN_PARTS = ("caddy", "referee", "worker", "web")


def wait_until_ready(parts: Sequence[Part], lagging: Callable[[], list[str]] = list) -> None:
    """Wait until the parts are ready and `lagging` names nothing. A part that ends is an error."""
    deadline = time.monotonic() + START_SECONDS
    while True:
        for part in parts:
            part.check_alive()
        starting = [part.name for part in parts if not part.is_ready()]
        if not (late := starting or lagging()):
            return
        if time.monotonic() > deadline:
            logs = str(parts[0].home.logs)
            raise ArenaError(
                "parts_late",
                "Not ready after {seconds} s: {parts}. The logs in {logs} may say why.",
                seconds=START_SECONDS,
                parts=late,
                logs=logs,
            )
        time.sleep(0.05 if starting else 0.15)  # asking takes CPU from those that lag


def stop_together(parts: Sequence[Part]) -> None:
    for part in parts:
        part.ask_to_stop()
    deadline = time.monotonic() + STOP_SECONDS
    for part in parts:
        part.finish(deadline)


def clear_leftovers(home: Home) -> bool:
    """End whatever outlived a killed supervisor, and say if anything had. Hold the lock first."""
    parts = [*(Part(home, name) for name in OWN_PARTS), Redis(home), Postgres(home)]
    found = [part.kill_leftovers() for part in parts]
    remove_socket_folder(home)
    return any(found)


@contextmanager
def private_database(home: Home, tell: Tell) -> Iterator[str]:
    """Run only the PostgreSQL of a home whose arena is down. Yields its URL."""
    with home.locked():
        clear_leftovers(home)
        postgres = Postgres(home)
        postgres.prepare(tell)
        try:
            postgres.start()
            wait_until_ready([postgres])
            yield postgres.url
        finally:
            stop_together([postgres])
            remove_socket_folder(home)
