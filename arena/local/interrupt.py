"""Ctrl-C as a request to stop, so that it never lands in the middle of a count or a record."""

import signal
from concurrent.futures import BrokenExecutor
from types import FrameType, TracebackType
from typing import Self


class Interrupt:
    """Within it, the first Ctrl-C only sets `requested`, and a second one stops at once."""

    def __init__(self) -> None:
        self.requested = False

    def __enter__(self) -> Self:
        self._earlier = signal.signal(signal.SIGINT, self._request)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None
    ) -> bool:
        signal.signal(signal.SIGINT, self._earlier)
        # Ctrl-C also reaches a process that is just starting, whose death is then no news.
        return self.requested and isinstance(error, BrokenExecutor)

    def _request(self, number: int, frame: FrameType | None) -> None:
        self.requested = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
