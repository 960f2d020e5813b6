"""A Celery worker: `python -m workers.worker SLOTS`, which `arena worker` runs."""

import multiprocessing
import sys
import threading
import warnings
from contextlib import ExitStack, suppress
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning

from arena.machine.environment import server_urls
from arena.server.core import doorbell
from arena.server.core.database import UnavailableError
from arena.server.core.doorbell import celery_app
from arena.server.similarity.queries import Question
from arena.server.tournaments import upkeep
from arena.server.tournaments.queries.policy import SPARE_LANES
from referee.launch.affinity import threads_on
from referee.launch.priority import step_back
from workers import answering, playing
from workers.host import Host
from workers.process import serving
from workers.slots import Slots
from workers.sweep import sweep_until

_NICENESS = 7  # pages, the database and people's games go first; see `Clock` for a bot's wait


def make_app(host: Host) -> Celery:
    app = celery_app(server_urls()[1])
    app.conf.update(
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    stopping = multiprocessing.RawValue("b", False)  # shared with the pool's processes
    stopped, slots = threading.Event(), Slots(host)

    @app.task(name=doorbell.PLAN)
    def plan_tournaments() -> None:
        with suppress(UnavailableError):
            upkeep.keep_up()
        doorbell.ring(doorbell.PLAY, host.name)

    @app.task(name=doorbell.PLAY)
    def play_matches() -> None:
        with suppress(UnavailableError), ExitStack() as at_end:
            at_end.callback(slots.leave)
            woke_another = False
            while not stopping.value and (lease := slots.lease_next()):
                if slots.any_idle or not woke_another:  # there may be work for the next slot too
                    doorbell.ring(doorbell.PLAY, host.name)
                    woke_another = True
                with threads_on(slots.core):
                    if isinstance(lease, Question):
                        answering.answer(lease, host, lambda: bool(stopping.value))
                    else:
                        playing.play(lease, host, lambda: bool(stopping.value), guests={})

    def on_ready(**_: Any) -> None:
        sweep_until(stopped, host, slots)
        host.copies.keep_clear(stopped)

    def on_shutdown(**_: Any) -> None:
        stopping.value = True  # matches in play are put back at once, not waited for
        stopped.set()

    def hold_nothing(**_: Any) -> None:
        slots.leave()
        host.pool.empty()

    signals.worker_process_init.connect(hold_nothing, weak=False)  # for the one that it replaces
    signals.worker_process_shutdown.connect(hold_nothing, weak=False)
    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(on_shutdown, weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # `serving` has set it up
    return app


def main(slot_count: int) -> None:
    warnings.simplefilter("ignore", SecurityWarning)  # about root: no task of ours carries data
    step_back(_NICENESS)
    processes = slot_count + len(SPARE_LANES)
    with serving("worker", slot_count, processes) as host:
        doorbell.ring(doorbell.PLAN)  # before the fork, so that no slot pays to load the sender
        make_app(host).Worker(
            hostname=f"worker@{host.name}",
            queues=[doorbell.QUEUE, host.name],
            concurrency=processes,
            pool="solo" if sys.platform == "darwin" else "prefork",  # forking crashes on macOS
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        ).start()


if __name__ == "__main__":
    main(int(sys.argv[1]))
