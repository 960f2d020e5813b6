"""The options of `arena up`."""

from typing import NamedTuple


class Wanted(NamedTuple):
    workers: int
    host: str = "127.0.0.1"
    port: int | None = None
    referee_port: int | None = None
    follow: int | None = None
    """A parent process with which the arena ends."""
