"""What falls due with nobody asking. Any worker does it, and it is harmless to do it twice."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from arena.server.bots.queries import bots, entrants
from arena.server.core import locks
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, UnavailableError, transaction
from arena.server.tournaments import lifecycle, starts
from arena.server.tournaments.kinds import KINDS
from arena.server.tournaments.kinds.placement import draft_placement, newcomers
from arena.server.tournaments.queries import ladder, matches, tournaments, uploads
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.stages import field_of, stage_results
from arena.words.errors import cause_of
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
        pair(tournament_id)


def _due_steps(connection: Connection) -> Iterator[tuple[int, _Step]]:
    for trial_id in uploads.needless_trials(connection):
        yield trial_id, _supersede
    ladder_key = load_config(connection).ladder_key
    for placement_id, match_ids in ladder.outdated(connection, ladder_key).items():
        yield placement_id, partial(lifecycle.drop, match_ids=match_ids)
    for tournament_id in tournaments.due_for_retry(connection):
        yield tournament_id, _retry
    for tournament in tournaments.awaiting_closing(connection):
        if starts.new_start(connection, tournament):
            yield tournament.id, starts.follow_deadlines
    for tournament_id in tournaments.queued(connection):
        yield tournament_id, lifecycle.advance


def _supersede(connection: Connection, trial: TournamentRow) -> None:
    if trial.state != "finished":
        lifecycle.cancel(
            connection,
            trial,
            Message(
                "trial_superseded",
                "It was not tried, since a later upload of the bot had already passed. To use it, "
                "submit it again.",
            ),
        )


def _retry(connection: Connection, tournament: TournamentRow) -> None:
    if tournament.id in tournaments.due_for_retry(connection):  # unless another worker was first
        lifecycle.retry(connection, tournament)


def _take_step(tournament_id: int, step: _Step, connection: Connection) -> None:
    step(connection, tournaments.get(connection, tournament_id, lock=True))


def _unchecked(connection: Connection) -> list[int]:
    return [] if load_config(connection).coach_in_bots else bots.unchecked_for_coach(connection)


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


def pair(tournament_id: int) -> None:
    """Unless another process is at it. The search holds no transaction, so nothing waits for it."""
    with locks.leading(f"pair {tournament_id}") as is_mine:
        if is_mine:
            _pair(tournament_id)


def _pair(tournament_id: int) -> None:
    with transaction() as connection:
        before = tournaments.get(connection, tournament_id)
        field = field_of(before, entrants.of_tournament(connection, tournament_id))
        results = stage_results(before, matches.planned(connection, tournament_id))
    stage = failure = None
    try:
        stage = KINDS[before.kind].format(before).next_stage(field, results)
    except Exception as error:
        _log.exception("Tournament %d cannot be paired", tournament_id)
        failure = Message(
            "not_plannable", "It could not be planned: {cause}", cause=cause_of(error)
        )
    with transaction() as connection:
        tournament = tournaments.get(connection, tournament_id, lock=True)
        if tournament.open and tournament.stages == before.stages:
            if failure:
                lifecycle.end(connection, tournament, "failed", failure)
            else:
                lifecycle.advance(connection, tournament, paired=stage)
