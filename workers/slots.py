"""Which match, or which question for a bot, a worker may take next."""

import multiprocessing
from collections import Counter

from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.core.health import had_room_lately
from arena.server.similarity import queries as questions
from arena.server.similarity.queries import Question
from arena.server.tournaments import cutting
from arena.server.tournaments.queries import leases
from arena.server.tournaments.queries.leases import Abilities, Lease
from arena.server.tournaments.queries.policy import SPARE_LANES, Lane, free_lane, has_cores_to_spare
from referee.launch.affinity import free_core
from workers.host import Host
from workers.warmth import process_number

_LANES: tuple[Lane | None, ...] = (None, "any", *SPARE_LANES)


class Slots:
    """The lane that each of a worker's processes plays in. Make it before they are forked.

    A process keeps its slot from one match to the next, whatever the spare lanes are doing. If
    the slot passed to another process, the bots that are warm in this one would all start again.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._taken = multiprocessing.RawArray("b", host.slots + len(SPARE_LANES))
        self._cores = multiprocessing.RawArray("i", len(self._taken))

    def lease_next(self) -> Lease | Question | None:
        """For this process, which then holds its lane until it asks again or leaves."""
        host = self._host
        with transaction() as connection:
            leases.wait_for_turn(connection, host.name)
            self.leave()
            lane, able = self._room(connection)
            work = lane and self._can_store(connection) and self._take(connection, lane, able)
            if work:
                taken = [core for core, lane in zip(self._cores, self._taken, strict=True) if lane]
                self._cores[process_number()] = free_core(taken)
                self._taken[process_number()] = _LANES.index(lane)
            return work or None

    @property
    def core(self) -> int:
        """Where this process referees the match that it has leased."""
        return int(self._cores[process_number()])

    @property
    def any_idle(self) -> bool:
        return sum(_LANES[lane] == "any" for lane in self._taken[:]) < self._host.slots

    def leave(self) -> None:
        """This process plays no more for now."""
        self._taken[process_number()] = _LANES.index(None)

    def has_work(self, connection: Connection) -> bool:
        """Whether anything is due for a lane that is free."""
        lane, able = self._room(connection)
        is_asked = lane == "any" and questions.any_due(connection, able)
        is_due = is_asked or (lane is not None and leases.any_due(connection, able, lane))
        return is_due and self._can_store(connection)

    def _take(self, connection: Connection, lane: Lane, able: Abilities) -> Lease | Question | None:
        """A question is short, so it goes first if somebody waits for it, and otherwise last."""
        host = self._host
        if lane == "any" and (question := questions.take(connection, able, only_awaited=True)):
            return question
        if lease := leases.take(connection, host.name, host.lease_seconds, able, lane):
            return cutting.share_out(connection, lease)
        return questions.take(connection, able, only_awaited=False) if lane == "any" else None

    def _room(self, connection: Connection) -> tuple[Lane | None, Abilities]:
        host = self._host
        trusted = host.may_run_participants(load_config(connection))
        taken = Counter(_LANES[lane] for lane in self._taken[:] if lane)
        is_quiet = has_cores_to_spare(taken.total(), host.slots)
        able = Abilities(trusted, host.runtimes, warm=host.warm_versions(), further_trials=is_quiet)
        return free_lane(taken, host.slots), able

    def _can_store(self, connection: Connection) -> bool:
        """With a full disk, a match would be played in vain."""
        return not self._host.full_disk() and had_room_lately(connection)
