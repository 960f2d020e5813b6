"""Recovery and upkeep. Every worker does them each second, so no single process must survive."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from arena.server.assignments import grader
from arena.server.core import doorbell
from arena.server.core.database import UnavailableError, transaction
from arena.server.core.health import had_room_lately
from arena.server.tournaments import attempts, upkeep
from arena.server.tournaments.queries import leases
from referee.messages import Message
from workers.host import Host
from workers.slots import Slots

SWEEP_SECONDS = 1.0
_log = logging.getLogger(__name__)


def sweep_until(stopped: threading.Event, host: Host, slots: Slots) -> None:
    """Start the threads. Planning has its own, so that it waits neither for play nor for leases."""
    for work in (_sweep, _plan):
        step = partial(work, host, slots)
        threading.Thread(target=_repeat, args=(step, stopped), daemon=True).start()


def _repeat(work: Callable[[], None], stopped: threading.Event) -> None:
    while True:
        try:
            work()
        except UnavailableError as error:
            _log.warning("%s", error)
        except Exception:
            _log.exception("The sweep failed")
        if stopped.wait(SWEEP_SECONDS):
            return


def _sweep(host: Host, slots: Slots) -> None:
    with transaction() as connection:
        host.report(connection)
        expired = leases.expired(connection)
        failure = attempts.OUTAGE if expired and had_room_lately(connection) else 0
    for lease in expired:
        _log.warning("The lease of %s ran out", lease)
        attempts.put_back(
            lease, failure, Message("worker_kept_dying", "its worker died or froze each time.")
        )
    _ring_if_there_is_work(host, slots)


def _plan(host: Host, slots: Slots) -> None:
    grader.keep_up()
    with transaction() as connection:
        due = upkeep.is_due(connection)
    if due:
        upkeep.keep_up()
        _ring_if_there_is_work(host, slots)


def _ring_if_there_is_work(host: Host, slots: Slots) -> None:
    with transaction() as connection:
        has_work = slots.has_work(connection)
    if has_work:  # to its own queue: on the shared one, a worker with no room might take the ring
        doorbell.ring(doorbell.PLAY, host.name)
