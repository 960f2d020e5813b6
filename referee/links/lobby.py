"""Bots that others start. They dial in, wait between matches, and may drop and come back."""

import threading
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

import grpc

from referee.links.link import Deals, Link
from referee.links.server import Connection, Listener, Refusal
from referee.messages import Message
from referee.results import Trouble

ROUND_TRIP_SECONDS = 0.25
PING_SECONDS = 10
"""How often an idle connection is pinged, and how long the answer may take."""
_UNKNOWN = "No bot has this token. Check REFEREE_TOKEN: it may have been replaced or revoked."


class Guest(NamedTuple):
    key: int
    name: str


class Lobby:
    """The current connection of each guest. `identify` gives a token's guest, or None."""

    def __init__(
        self,
        identify: Callable[[str], Guest | None],
        grace: float,
        invites_back: bool = True,
    ) -> None:
        """Without `invites_back`, guests are told to exit if the referee goes away."""
        self.grace = grace
        self._stated_grace = grace if invites_back else 0
        self._identify = identify
        self._lock = threading.Lock()
        self._present: dict[int, tuple[Connection, str]] = {}
        self._listeners: dict[int, Listener] = {}

    def admit(self, token: str, connection: Connection) -> None:
        guest = self._identify(token)
        if guest is None:
            raise Refusal(grpc.StatusCode.UNAUTHENTICATED, _UNKNOWN)
        with self._lock:
            if older := self._connection(guest.key):
                older.close(grpc.StatusCode.ABORTED, "Another copy of this bot has joined.")
            self._present[guest.key] = connection, token
            connection.welcome(guest.name, self._stated_grace)
            self._introduce(guest.key)

    def online(self) -> list[int]:
        with self._lock:
            return [key for key in self._present if self._connection(key)]

    def is_online(self, key: int) -> bool:
        return self._connection(key) is not None

    def expel_revoked(self) -> None:
        for connection, token in list(self._present.values()):
            if not connection.closed and self._identify(token) is None:
                connection.close(grpc.StatusCode.UNAUTHENTICATED, _UNKNOWN)

    def dismiss(self) -> None:
        """Tell every guest that nothing is left to play."""
        for connection, _ in list(self._present.values()):
            connection.close()

    def listen(self, key: int, listener: Listener | None) -> None:
        """Hand a guest's connections, now and later, to a match; or with None, take them back."""
        with self._lock:
            if listener is not None:
                self._listeners[key] = listener
            else:
                self._listeners.pop(key, None)
            self._introduce(key)

    def _introduce(self, key: int) -> None:
        if connection := self._connection(key):
            connection.hand_to(listener := self._listeners.get(key))
            if listener is not None:
                listener(connection, "joined", time.monotonic())

    def _connection(self, key: int) -> Connection | None:
        present = self._present.get(key)
        return present[0] if present and not present[0].closed else None


class Remote(Link):
    """A guest in one match. It has one stream, so it is its own link and cannot play in teams."""

    allowance = ROUND_TRIP_SECONDS
    is_process = False
    overdue_wait = 2 * PING_SECONDS + 2

    def __init__(self, lobby: Lobby, key: int, offline_for: float = 0, timed: bool = True) -> None:
        self.timed = timed
        self._lobby = lobby
        self._key = key
        self._seen_at = time.monotonic() - offline_for

    def link(self, deals: Collection[Deals] = ()) -> Link:
        return self

    def start(self, listener: Listener) -> None:
        self._lobby.listen(self._key, listener)

    def trouble(self) -> Trouble | None:
        if self._lobby.is_online(self._key):
            self._seen_at = time.monotonic()
        elif time.monotonic() - self._seen_at > self._lobby.grace:
            return Trouble(
                "absent",
                Message(
                    "was_not_connected",
                    "It was not connected for {seconds} s.",
                    seconds=self._lobby.grace,
                ),
            )
        return None

    def stop(self) -> str:
        self._lobby.listen(self._key, None)
        return ""
