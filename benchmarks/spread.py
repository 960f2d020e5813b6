"""How work spreads over many slots. The bots sleep, so that the slots need no core each."""

import threading
from collections.abc import Iterator
from statistics import fmean

from arena.server.core.database import connect
from arena.server.core.rows import one
from benchmarks.scratch import scratch_arena
from benchmarks.workload import scaled

_MOVE_SECONDS = 0.01  # as bots/sleeper.py has it
_WORKERS = (32, 16, 16)


def final() -> Iterator[str]:
    """To start a bot does take a core. So it is played twice: with new bots, and with warm ones."""

    def seconds(slots: int) -> list[float]:
        with scratch_arena(slots) as arena:
            bots = arena.add_bots("sleeper", 2)
            return [arena.tournament(bots, scaled(200)).seconds for _ in range(2)]

    for bots, few, many in zip(("new", "warm"), seconds(2), seconds(16), strict=True):
        times = f"{many:.1f} s against {few:.1f} s"
        yield f"16 slots against 2, {bots} bots: {few / many:.1f}x ({times})"


def many_slots() -> Iterator[str]:
    slots, held, done = sum(_WORKERS), [], threading.Event()

    def count_leases(url: str) -> None:
        with connect(url) as connection:
            connection.autocommit = True
            while not done.wait(0.2):
                held.append(one(connection, "SELECT count(*) FROM matches WHERE state = 'leased'"))

    with scratch_arena(_WORKERS[0]) as arena, arena.more_workers(_WORKERS[1:]):
        bots = arena.add_bots("sleeper", scaled(30))
        counter = threading.Thread(target=count_leases, args=[arena.database_url], daemon=True)
        counter.start()
        try:
            timed = arena.tournament(bots, 100)
        finally:
            done.set()
            counter.join()
    in_play = fmean(row["count"] for row in held) / slots
    yield (
        f"{len(bots)} bots on {slots} slots, in {timed.seconds:.0f} s: a slot holds a match for "
        f"{in_play:.0%} of the time. Its two bots' thinking adds up to "
        f"{timed.rate * _MOVE_SECONDS / slots:.0%} of it"
    )
