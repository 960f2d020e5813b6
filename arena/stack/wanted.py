"""The options of `arena up`."""

from typing import NamedTuple


class Wanted(NamedTuple):
    workers: int
    host: str | None = None
    port: int | None = None
    referee_port: int | None = None
    follow: int | None = None
    """A parent process with which the arena ends."""
    domain: str | None = None
