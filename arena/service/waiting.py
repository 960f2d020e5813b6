"""Why a tournament is not moving on."""

from datetime import UTC, datetime

from arena.store import queue, submissions, workers
from arena.store.config import load_config
from arena.store.database import Connection
from arena.store.health import had_room_lately
from arena.store.leases import has_cores_to_spare
from arena.store.queue import Backlog
from arena.tournaments.closing import NEVER
from referee.messages import Message

_PASSING = ("wait_for_slot", "wait_for_own_trial", "wait_for_owners_trials")


def obstacle(connection: Connection, backlog: Backlog) -> Message | None:
    """What it waits for, worded to follow "waiting for". None if it is about to be played."""
    if backlog.retry_at:
        return Message("wait_for_retry", cause=backlog.failure)
    if backlog.state == "failed":
        return None
    until = backlog.entries_until
    if until and until > datetime.now(UTC):
        at = load_config(connection).in_zone(until) if until < NEVER else None
        return Message("wait_for_start", at=at) if at else Message("wait_for_closing_time")
    if not had_room_lately(connection):
        return Message("wait_for_disk")
    if backlog.matches_playing:
        return None
    alive, waiting = workers.alive(connection), backlog.matches_waiting
    needed = "referee" if 0 < waiting == backlog.matches_remote else "worker"
    able = [worker for worker in alive if worker.kind == needed]
    if until and (untried := submissions.count_untried(connection, until, backlog.group_name)):
        trials = submissions.untried_trials(connection, until, backlog.group_name)
        stalled = _held_up(connection, trials) if able else Message("no_worker_runs")
        return Message("wait_for_trials", count=untried, stalled=stalled)
    if not able:
        return Message(f"wait_for_any_{needed}")
    if all(worker.full_disk for worker in able):
        return Message("wait_for_workers_disk", folder=able[0].full_disk)
    unsafe = 0 < waiting == backlog.matches_needing_sandbox and all(w.sandbox_problem for w in able)
    if unsafe and not load_config(connection).allow_unsandboxed:
        return Message(f"wait_for_sandboxed_{needed}")
    if not any(set(backlog.runtimes) <= worker.runtimes.keys() for worker in able):
        return Message("wait_for_runtimes", runtimes=backlog.runtimes)
    if needed == "referee" and backlog.remote_bots_away:
        return Message("wait_for_remote_bot")
    if needed == "referee" and backlog.remote_bots_busy:
        return Message("wait_for_busy_remote_bot")
    if backlog.behind_own_trial:
        return Message("wait_for_own_trial")
    if not waiting or any(has_cores_to_spare(worker.playing, worker.slots) for worker in able):
        return None
    if needed == "worker" and backlog.owner_on_trial:
        return Message("wait_for_owners_trials")
    return None if any(each.playing < each.slots for each in able) else Message("wait_for_slot")


def _held_up(connection: Connection, trials: list[int]) -> Message | None:
    """Why the first of these trials may never end, which would keep a field open for ever."""
    for trial in queue.backlogs(connection, trials[0]) if trials else []:
        if (cause := obstacle(connection, trial)) and cause.code not in _PASSING:
            return Message("trial_is_held_up", name=trial.name, id=trial.tournament, cause=cause)
    return None
