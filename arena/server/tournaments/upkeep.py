"""What falls due with nobody asking. Any worker does it, and it is harmless to do it twice."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from arena.store import coach_use, ladder, locks, submissions, tournaments
from arena.store.config import load_config
from arena.store.database import Connection, UnavailableError, transaction
from arena.store.tournaments import TournamentRow
from arena.tournaments import closing, lifecycle, pairing
from arena.tournaments.kinds.placement import draft_placement, newcomers
from referee.messages import Message

_Step = Callable[[Connection, TournamentRow], object]
_log = logging.getLogger(__name__)


def is_due(connection: Connection) -> bool:
    """Whether `keep_up` has anything to do."""
    if any(_due_steps(connection)) or tournaments.unpaired(connection) or _unchecked(connection):
        return True
    return bool(newcomers(connection, load_config(connection)))


def keep_up() -> None:
    """Queue placements, drop what no longer matters, retry what failed and plan what is queued."""
    _alone(_queue_checks)
    _alone(_queue_placements)
    with transaction() as connection:
        steps = list(_due_steps(connection))
    for tournament_id, step in steps:
        _alone(partial(_take_step, tournament_id, step))
    with transaction() as connection:
        unpaired = tournaments.unpaired(connection)
    for tournament_id in unpaired:  # last, as it may take seconds
        pairing.pair(tournament_id)


def _due_steps(connection: Connection) -> Iterator[tuple[int, _Step]]:
    for trial_id in submissions.needless_trials(connection):
        yield trial_id, _supersede
    ladder_key = load_config(connection).ladder_key
    for placement_id, match_ids in ladder.outdated(connection, ladder_key).items():
        yield placement_id, partial(lifecycle.drop, match_ids=match_ids)
    for tournament_id in tournaments.due_for_retry(connection):
        yield tournament_id, _retry
    for tournament in tournaments.awaiting_closing(connection):
        if closing.new_start(connection, tournament):
            yield tournament.id, closing.follow_deadlines
    for tournament_id in tournaments.queued(connection):
        yield tournament_id, lifecycle.advance


def _supersede(connection: Connection, trial: TournamentRow) -> None:
    if trial.state != "finished":
        lifecycle.cancel(connection, trial, Message("trial_superseded"))


def _retry(connection: Connection, tournament: TournamentRow) -> None:
    if tournament.id in tournaments.due_for_retry(connection):  # unless another worker was first
        lifecycle.retry(connection, tournament)


def _take_step(tournament_id: int, step: _Step, connection: Connection) -> None:
    step(connection, tournaments.get(connection, tournament_id, lock=True))


def _unchecked(connection: Connection) -> list[int]:
    return [] if load_config(connection).coach_in_bots else coach_use.active_and_unknown(connection)


def _queue_checks(connection: Connection) -> None:
    if version_ids := _unchecked(connection):
        lifecycle.try_without_coach(connection, version_ids)


def _queue_placements(connection: Connection) -> None:
    config = load_config(connection)
    if newcomers(connection, config):
        locks.take(connection, locks.Lock.PLACEMENTS)
        for newcomer in newcomers(connection, config):
            lifecycle.create(connection, draft_placement(connection, newcomer, config))
            ladder.mark_placed(connection, newcomer.version_id, config.ladder_key)


def _alone(work: Callable[[Connection], None]) -> None:
    """In a transaction of its own, so that its failure holds up nothing else."""
    try:
        with transaction() as connection:
            work(connection)
    except UnavailableError:
        raise
    except Exception:
        _log.exception("Upkeep failed")
