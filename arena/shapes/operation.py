"""How the arena's parts are doing."""

from datetime import datetime
from typing import Literal

from arena.shapes.shape import Shape, Worded
from arena.shapes.tournaments import Progress

WorkerKind = Literal["worker", "referee"]


class Worker(Shape):
    name: str
    kind: WorkerKind
    slots: int
    playing: int
    sandbox_problem: Worded | None
    open_channels: Worded | None = None
    """The ways between two of its sandboxes that its machine cannot close."""
    seen_at: datetime


class Queue(Shape):
    workers: list[Worker]
    tournaments: list[Progress]
    """Those that have not ended, that failed, or that will be tried again, most urgent first."""
    problem: Worded | None = None
    """What holds all of them up, such as a full disk."""


class Health(Shape):
    """If the database takes no new connection, the route answers 503."""

    release: str
    redis: bool
    workers: int
    referees: int
    sandbox: bool
    """Whether every worker has one."""
    disk_full: bool = False
    """Whether some part has no room, so that matches wait or uploads are refused."""
    disk_of: str | None = None
    """That part: postgres, worker, referee or web."""
    problem: Worded | None = None
