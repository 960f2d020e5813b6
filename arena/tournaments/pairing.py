"""Pairs a Swiss's next stage. The search holds no transaction, so that nothing waits for it."""

import logging

from arena.store import entrants, locks, matches, tournaments
from arena.store.database import transaction
from arena.tournaments import lifecycle
from arena.tournaments.kinds import KINDS
from arena.tournaments.stages import field_of, stage_results
from arena.words.errors import cause_of
from referee.messages import Message

_log = logging.getLogger(__name__)


def pair(tournament_id: int) -> None:
    """Does nothing if another process is at it."""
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
        failure = Message("not_plannable", cause=cause_of(error))
    with transaction() as connection:
        tournament = tournaments.get(connection, tournament_id, lock=True)
        if tournament.open and tournament.stages == before.stages:
            if failure:
                lifecycle.end(connection, tournament, "failed", failure)
            else:
                lifecycle.advance(connection, tournament, paired=stage)
