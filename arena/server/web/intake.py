"""The deadline's rush: uploads are read at once, pass the pages, and are made known to workers.

The time that counts is when an upload's last byte arrived, however busy the arena is.
"""

import asyncio
import logging
import socket
import struct
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from arena.server.core.errors import UnavailableError
from arena.server.submissions import actions as submissions
from arena.server.web.envelope import PREFIX

_IN_MEMORY = 64 << 10
_SINCE_LAST_DATA = struct.Struct("52xI")  # tcpi_last_data_recv of struct tcp_info, in ms
_TICK_MS = 10  # the kernel counts in ticks, and no time may come out earlier than it was
_UPLOADS = (f"{PREFIX}/submissions", "/submit")
_NOT_QUEUED = ("/static/", f"{PREFIX}/health", "/play/", f"{PREFIX}/play/")  # light, or long polls
# Nobody has been identified yet. Past these, an upload is read once its sender has been admitted.
_MOST_AHEAD, _MOST_AHEAD_IN_ALL = 16 << 20, 1 << 30
_REPORT_SECONDS = 1
_TURNS_TO_READ = 20  # of the event loop; a connection is accepted and read in about five
_log = logging.getLogger(__name__)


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


class Lane:
    """Lets a few requests at a time use the threads. One that is slow gives up its place."""

    def __init__(self, places: int, seconds: float) -> None:
        self._places, self._seconds = asyncio.Semaphore(places), seconds

    @asynccontextmanager
    async def place(self) -> AsyncIterator[Callable[[], None]]:
        """Gives a way to leave early."""
        await self._places.acquire()
        held = [self._places]

        def leave() -> None:
            if held:
                held.pop().release()

        timer = asyncio.get_running_loop().call_later(self._seconds, leave)
        try:
            yield leave
        finally:
            timer.cancel()
            leave()


class Intake:
    """Middleware. With the name of a `server`, it reports its uploads for as long as it serves."""

    def __init__(self, app: ASGIApp, server: str | None = None) -> None:
        self.app, self._server = app, server
        self.page_lane, self.upload_lane = Lane(6, seconds=1), Lane(8, seconds=10)
        self._uploads: set[Upload] = set()
        self._reported: list[datetime] = []
        self._reporting = asyncio.Lock()
        self._report_began = datetime.min.replace(tzinfo=UTC)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        method, path = scope.get("method"), scope.get("path", "")
        if scope["type"] == "lifespan" and self._server:
            async with self._kept_reported(self._server):
                await self.app(scope, receive, send)
        elif method == "POST" and path in _UPLOADS:
            await self._upload(scope, receive, send)
        elif method == "GET" and not path.startswith(_NOT_QUEUED):
            await self._page(scope, receive, send)
        else:
            if method == "POST" and (self._uploads or self._reported):
                await self._report()  # it may start a tournament, which waits for these
            await self.app(scope, receive, send)

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self.page_lane.place() as leave:

            async def send_on(event: Event) -> None:
                leave()  # a slow reader holds up nobody
                await send(event)

            await self.app(scope, receive, send_on)

    async def _upload(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = Upload(receive, scope.get("state", {}).get("socket"))
        current_upload.set(upload)
        self._uploads.add(upload)
        try:
            more = int(Headers(scope=scope).get("content-length", 0)) <= _MOST_AHEAD
            while more and self._may_read_ahead(upload):
                more = await upload.read_ahead()
            if upload.arrived_at is None:
                await self.app(scope, upload.receive, send)
            else:
                async with self.upload_lane.place():
                    await self.app(scope, upload.receive, send)
        finally:
            self._uploads.remove(upload)
            upload.close()

    def _may_read_ahead(self, upload: Upload) -> bool:
        in_all = sum(each.bytes_ahead for each in self._uploads)
        return upload.bytes_ahead <= _MOST_AHEAD and in_all <= _MOST_AHEAD_IN_ALL

    @asynccontextmanager
    async def _kept_reported(self, server: str) -> AsyncIterator[None]:
        async def repeat() -> None:
            while True:
                await self._report()
                await asyncio.sleep(_REPORT_SECONDS)

        repeating = asyncio.create_task(repeat())
        try:
            yield
        finally:
            repeating.cancel()
            with suppress(UnavailableError):  # then it runs out by itself
                submissions.withdraw_server(server)

    async def _report(self) -> None:
        """Returns once all that had arrived before the call is known to the database."""
        asked = datetime.now(UTC)
        async with self._reporting:
            if self._server is None or self._report_began > asked:
                return
            began = self._report_began = datetime.now(UTC)
            for _ in range(_TURNS_TO_READ):
                await asyncio.sleep(0)
            whole = [each.arrived_at for each in self._uploads if each.arrived_at]
            # Unless it has been waiting for its sender all along, its end may lie unread.
            unread = [
                each.last_heard()
                for each in self._uploads
                if not (each.arrived_at or (each.idle_since and each.idle_since < began))
            ]
            try:
                await asyncio.to_thread(
                    submissions.report_arrivals, self._server, min([began, *unread]), whole
                )
                self._reported = whole
            except UnavailableError as error:
                _log.warning("%s", error)
