"""When an upload's last byte arrived. That is the time that counts, however busy the arena is."""

import socket
import struct
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.types import Message as Event
from starlette.types import Receive

_IN_MEMORY = 64 << 10
_SINCE_LAST_DATA = struct.Struct("52xI")  # tcpi_last_data_recv of struct tcp_info, in ms
_TICK_MS = 10  # the kernel counts in ticks, and no time may come out earlier than it was


class Upload:
    """A request's body. It can be read ahead of its route, which then receives it as usual."""

    def __init__(self, receive: Receive, connection: socket.socket | None) -> None:
        self.arrived_at: datetime | None = None
        self.idle_since: datetime | None = None
        """Set while it waits for its sender."""
        self.bytes_ahead = 0
        self._receive, self._connection = receive, connection
        self._ahead: IO[bytes] = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._given, self._owes_end = 0, False

    def last_heard(self) -> datetime:
        """When its latest byte reached this machine. The kernel knows, even if we read it late."""
        now = datetime.now(UTC)
        if self._connection is not None:
            with suppress(OSError):  # it has been closed
                info = self._connection.getsockopt(
                    socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_DATA.size
                )
                now -= timedelta(milliseconds=max(_SINCE_LAST_DATA.unpack(info)[0] - _TICK_MS, 0))
        return now

    async def read_ahead(self) -> bool:
        """Take in one more piece, and return whether another may follow."""
        event = await self._next()
        self.bytes_ahead += self._ahead.write(event.get("body", b""))
        self._owes_end = self.arrived_at is not None
        return bool(event.get("more_body"))

    async def receive(self) -> Event:
        if self._given == self.bytes_ahead and not self._owes_end:
            return await self._next()
        self._ahead.seek(self._given)
        piece = self._ahead.read(_IN_MEMORY)
        self._given += len(piece)
        is_last = self._owes_end and self._given == self.bytes_ahead
        self._owes_end &= not is_last
        return {"type": "http.request", "body": piece, "more_body": not is_last}

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, what was buffered cannot be written
            self._ahead.close()

    async def _next(self) -> Event:
        self.idle_since = datetime.now(UTC)
        event = await self._receive()
        self.idle_since = None
        if event["type"] == "http.request" and not event.get("more_body"):
            self.arrived_at = self.last_heard()
        return event


current_upload: ContextVar[Upload] = ContextVar("current_upload")
