"""How far tournaments have come, and what each waits for."""

from dataclasses import replace
from datetime import UTC, datetime

from arena.machine.disks import full_folder
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.core.health import had_room_lately, has_room
from arena.server.people.auth import sees_private
from arena.server.people.schemas import Caller
from arena.server.tournaments.queries import backlogs, tournaments, uploads, workers
from arena.server.tournaments.queries.backlogs import Backlog
from arena.server.tournaments.queries.policy import has_cores_to_spare
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.schemas import Progress, Queue, Worker
from arena.server.tournaments.starts import NEVER
from arena.server.tournaments.visibility import find_share, find_tournament
from referee.messages import Message

_PASSING = ("wait_for_slot", "wait_for_own_trial", "wait_for_owners_trials")
_NONE_IS_SANDBOXED = {
    "worker": Message(
        "wait_for_sandboxed_worker", "a worker with a sandbox, for participants' bots"
    ),
    "referee": Message(
        "wait_for_sandboxed_referee", "a referee with a sandbox, for participants' bots"
    ),
}
_NONE_RUNS = {
    "worker": Message("wait_for_any_worker", "a worker: none is running"),
    "referee": Message("wait_for_any_referee", "a referee: none is running"),
}


def show_progress(tournament_id: int) -> Progress:
    with transaction() as connection:
        return progress_of(connection, find_share(connection, tournament_id).tournament)


def progress_of(connection: Connection, tournament: TournamentRow) -> Progress:
    unsettled = tournament.open or tournament.retry_at
    if unsettled and (found := backlogs.listed(connection, tournament.id)):
        return _progress(connection, found[0])
    return Progress(
        id=tournament.id,
        kind=tournament.kind,
        name=tournament.name,
        state=tournament.state,
        games_planned=tournament.games_planned,
        games_done=tournament.games_played,
        seconds_left=None,
        waiting_for=None,
        failure=tournament.failure,
    )


def waiting_for(connection: Connection, tournament_id: int) -> Message | None:
    return progress_of(connection, find_tournament(connection, tournament_id)).waiting_for


def show_queue(caller: Caller) -> Queue:
    caller.require_organiser()
    with transaction() as connection:
        return Queue(
            workers=[Worker(**vars(worker)) for worker in workers.alive(connection)],
            tournaments=[_progress(connection, each) for each in backlogs.listed(connection)],
            problem=disk_problem(connection)[1],
        )


def disk_problem(connection: Connection) -> tuple[str | None, Message | None]:
    """Which part of the arena has no room, and what to do about it."""
    if not has_room(connection):
        return "postgres", Message(
            "database_disk_full",
            "The disk of the arena's database is full. Nothing is lost, and the arena goes on by "
            "itself once the organiser frees some space.",
        )
    for worker in workers.alive(connection):
        if folder := worker.full_disk:
            return worker.kind, Message(
                "worker_disk_full",
                "The disk that holds {folder} is full, so worker {worker} plays nothing. Nothing "
                "is lost, and it goes on by itself once the organiser frees some space.",
                folder=folder,
                worker=worker.name,
            )
    folder = full_folder()
    return (
        (
            "web",
            Message(
                "upload_disk_full",
                "The disk that holds the web server's {folder} is full, so uploads may be refused "
                "until the organiser frees some space.",
                folder=folder,
            ),
        )
        if folder
        else (None, None)
    )


def _progress(connection: Connection, backlog: Backlog) -> Progress:
    done, planned, left = backlog.games_played, backlog.games_planned, None
    if done and backlog.state == "running":
        seconds = max(backlog.seconds_running, 0.1)
        if (row := tournaments.get(connection, backlog.tournament)).minutes:
            # Once its time is up, only its last stage or its play-off is left.
            by_clock = max(round(done * 60 * row.minutes / seconds), done + backlog.games_queued)
            planned = min(by_clock, planned) if row.budget else by_clock
        left = round(seconds * (planned - done) / done, 1)
    return Progress(
        **vars(replace(backlog, games_planned=planned)),
        id=backlog.tournament,
        games_done=done,
        seconds_left=left,
        waiting_for=obstacle(connection, backlog),
    )


def obstacle(connection: Connection, backlog: Backlog) -> Message | None:
    """What it waits for, worded to follow "waiting for". None if it is about to be played."""
    if backlog.retry_at:
        return Message(
            "wait_for_retry",
            "another try, which starts by itself. No bot is to blame. {cause}",
            cause=backlog.failure,
        )
    if backlog.state == "failed":
        return None
    until = backlog.entries_until
    if until and until > datetime.now(UTC):
        at = load_config(connection).in_zone(until) if until < NEVER else None
        return (
            Message("wait_for_start", "its start, at {at}", at=at)
            if at
            else Message(
                "wait_for_closing_time", "a closing time: it starts at closing, and none is set"
            )
        )
    if not had_room_lately(connection):
        return Message("wait_for_disk", "free space: the disk of the arena's database is full")
    if backlog.matches_playing:
        return None
    alive, waiting = workers.alive(connection), backlog.matches_waiting
    needed = "referee" if 0 < waiting == backlog.matches_remote else "worker"
    able = [worker for worker in alive if worker.kind == needed]
    if until and (untried := uploads.count_untried(connection, until, backlog.group_name)):
        trials = uploads.untried_trials(connection, until, backlog.group_name)
        stalled = (
            _held_up(connection, trials)
            if able
            else Message("no_worker_runs", "(no worker is running)")
        )
        return Message(
            "wait_for_trials",
            "the trial of 1 upload {stalled}",
            "the trials of {count} uploads {stalled}",
            count=untried,
            stalled=stalled,
        )
    if not able:
        return _NONE_RUNS[needed]
    if all(worker.full_disk for worker in able):
        if not sees_private():
            return Message("wait_for_any_disk", "free space on a worker's disk")
        return Message(
            "wait_for_workers_disk",
            "free space: the disk that holds a worker's {folder} is full",
            folder=able[0].full_disk,
        )
    unsafe = 0 < waiting == backlog.matches_needing_sandbox and all(w.sandbox_problem for w in able)
    if unsafe and not load_config(connection).allow_unsandboxed:
        return _NONE_IS_SANDBOXED[needed]
    if not any(set(backlog.runtimes) <= worker.runtimes.keys() for worker in able):
        return Message(
            "wait_for_runtimes",
            "a worker that has {runtimes} <command>(see `arena language list`) "
            "<page>(see the organiser's Languages page)",
            runtimes=backlog.runtimes,
        )
    if needed == "referee" and backlog.remote_bots_away:
        return Message("wait_for_remote_bot", "a remote bot to connect")
    if needed == "referee" and backlog.remote_bots_busy:
        return Message("wait_for_busy_remote_bot", "a remote bot to finish another match")
    if backlog.behind_own_trial:
        return Message("wait_for_own_trial", "the trial of another upload of the same bot")
    if not waiting or any(has_cores_to_spare(worker.playing, worker.slots) for worker in able):
        return None
    if needed == "worker" and backlog.owner_on_trial:
        return Message(
            "wait_for_owners_trials",
            "its owner's other trials to end, or for a worker with nothing else to do",
        )
    return (
        None
        if any(each.playing < each.slots for each in able)
        else Message("wait_for_slot", "its turn: the workers are busy with other matches")
    )


def _held_up(connection: Connection, trials: list[int]) -> Message | None:
    """Why the first of these trials may never end, which would keep a field open for ever."""
    for trial in backlogs.listed(connection, trials[0]) if trials else []:
        if (cause := obstacle(connection, trial)) and cause.code not in _PASSING:
            return Message(
                "trial_is_held_up",
                "(that of {name} waits for {cause}). "
                "<command>To go on without that upload, reject it with `arena tournament cancel "
                "{id}` "
                "<page>To go on without that upload, the organiser can reject it in the queue",
                name=trial.name,
                id=trial.tournament,
                cause=cause,
            )
    return None
