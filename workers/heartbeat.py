"""Keeps a match's lease alive while it is played, and stops the match once that is lost."""

import threading
import time
from collections.abc import Callable
from typing import Self

from arena.server.core.database import UnavailableError, transaction
from arena.server.tournaments.queries import leases
from arena.server.tournaments.queries.leases import Lease

_BEAT_SECONDS = 1.0


class Abandoned(Exception):
    """The match must stop: it was cancelled or taken over, or this process is stopping."""


class Heartbeat:
    def __init__(self, lease: Lease, seconds: float, stopping: Callable[[], bool]) -> None:
        self._lease = lease
        self._seconds = seconds
        self._stopping = stopping
        self._games = 0
        self._held_until = time.monotonic() + seconds
        self._done = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def watch(self, games: int) -> None:
        self._games = games
        if self._stopping() or time.monotonic() > self._held_until:
            raise Abandoned

    def _beat(self) -> None:
        while not self._done.wait(min(_BEAT_SECONDS, self._seconds / 4)):
            asked_at = time.monotonic()
            try:
                with transaction() as connection:
                    held = leases.renew(connection, self._lease, self._seconds, self._games)
            except UnavailableError:
                continue  # play on: the database may be back before the lease runs out
            self._held_until = asked_at + self._seconds if held else 0
