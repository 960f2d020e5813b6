"""How far tournaments have come, and how the arena's parts are doing."""

from importlib.metadata import version

from arena.broker import doorbell
from arena.machine.disks import full_folder
from arena.service.errors import NotFoundError
from arena.service.reading import Share, sees, share_of
from arena.service.waiting import obstacle
from arena.shapes.operation import Health, Queue, Worker
from arena.shapes.people import Caller
from arena.shapes.tournaments import Progress
from arena.store import queue, tournaments, workers
from arena.store.database import Connection, transaction
from arena.store.health import check_new_connection, has_room
from arena.store.tournaments import TournamentRow
from referee.messages import Message


def find_tournament(
    connection: Connection, tournament_id: int, lock: bool = False
) -> TournamentRow:
    """One that the reader may see whole. Every read begins here or at `find_share`."""
    tournament = tournaments.find(connection, tournament_id, lock)
    if tournament is None or not sees(tournament):
        raise NotFoundError(Message("no_such_tournament", id=tournament_id))
    return tournament


def find_share(connection: Connection, tournament_id: int) -> Share:
    """For a read that can leave out what is not the reader's own."""
    tournament = tournaments.find(connection, tournament_id)
    if tournament and (share := share_of(connection, tournament)):
        return share
    raise NotFoundError(Message("no_such_tournament", id=tournament_id))


def show_progress(tournament_id: int) -> Progress:
    with transaction() as connection:
        return progress_of(connection, find_share(connection, tournament_id).tournament)


def progress_of(connection: Connection, tournament: TournamentRow) -> Progress:
    unsettled = tournament.open or tournament.retry_at
    if unsettled and (backlogs := queue.backlogs(connection, tournament.id)):
        return _progress(connection, backlogs[0])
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
            tournaments=[_progress(connection, each) for each in queue.backlogs(connection)],
            problem=_disk_problem(connection)[1],
        )


def health() -> Health:
    """Raises `UnavailableError` if the database takes no new connection."""
    check_new_connection()
    with transaction() as connection:
        alive, (part, problem) = workers.alive(connection), _disk_problem(connection)
    kinds = [worker.kind for worker in alive]
    return Health(
        release=version("escoba-arena"),
        redis=doorbell.redis_answers(),
        workers=kinds.count("worker"),
        referees=kinds.count("referee"),
        sandbox=bool(alive) and not any(worker.sandbox_problem for worker in alive),
        disk_full=problem is not None,
        disk_of=part,
        problem=problem,
    )


def _disk_problem(connection: Connection) -> tuple[str | None, Message | None]:
    """Which part of the arena has no room, and what to do about it."""
    if not has_room(connection):
        return "postgres", Message("database_disk_full")
    for worker in workers.alive(connection):
        if folder := worker.full_disk:
            return worker.kind, Message("worker_disk_full", folder=folder, worker=worker.name)
    folder = full_folder()
    return ("web", Message("upload_disk_full", folder=folder)) if folder else (None, None)


def _progress(connection: Connection, backlog: queue.Backlog) -> Progress:
    done, planned = backlog.games_played, backlog.games_planned
    has_a_rate = done and backlog.state == "running"
    left = round(backlog.seconds_running * (planned - done) / done, 1) if has_a_rate else None
    return Progress(
        **vars(backlog),
        id=backlog.tournament,
        games_done=done,
        seconds_left=left,
        waiting_for=obstacle(connection, backlog),
    )
