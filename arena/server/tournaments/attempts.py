"""What becomes of an attempt at a match: it is stored once, put back, or dropped."""

import logging
from collections.abc import Sequence

from arena.i18n import word
from arena.ratings import added_up, summarise
from arena.server.bots.queries import logs
from arena.server.core import doorbell
from arena.server.core.database import Connection, transaction
from arena.server.tournaments import lifecycle
from arena.server.tournaments.kinds import KINDS
from arena.server.tournaments.queries import games, leases, parts, tournaments
from arena.server.tournaments.queries.leases import Lease
from referee.messages import Message
from referee.results import MatchResult, log_of

MOST_FAILURES = 5
OUTAGE = 0.25
"""What a lease that ran out counts as: it is more often the machine's fault than the match's."""
_BACK_OFF_SECONDS = 0.25
_log = logging.getLogger(__name__)


def save(lease: Lease, version_ids: Sequence[int], result: MatchResult, log_limit: int) -> bool:
    """False, with nothing written, unless this is still the match's current attempt."""
    summary = summarise(result)
    seats = list(zip(version_ids, result.tallies, strict=True))
    outputs = {
        version_id: log_of([tally for each, tally in seats if each == version_id], log_limit)
        for version_id in version_ids
    }
    with transaction() as connection:
        if not leases.hold(connection, lease):
            return False
        # The bulk comes first, so that a tournament's results wait for each other only briefly.
        games.insert(connection, lease.match_id, result.games, version_ids)
        games.insert_notes(connection, lease.match_id, result.games, version_ids)
        tournament = tournaments.get(connection, lease.tournament_id, lock=True)
        if not (tournament.open and leases.finish(connection, lease, summary)):
            connection.rollback()
            return False
        logs.insert(connection, lease.match_id, outputs)
        if lease.is_part and not _join_parts(connection, lease):
            return True
        tournament = tournaments.count_games(connection, tournament.id, played=lease.match_games)
        lifecycle.advance(connection, tournament, KINDS[tournament.kind].objection(result))
        unpaired = tournament.format != "round-robin" and tournaments.unpaired(connection)
    if unpaired:
        doorbell.ring(doorbell.PLAN)
    return True


def _join_parts(connection: Connection, lease: Lease) -> bool:
    """Finish its match, unless another part is still to be played."""
    summaries = parts.summaries(connection, lease)
    if all(summaries):
        parts.join(connection, lease, added_up([each for each in summaries if each]))
    return all(summaries)


def put_back(lease: Lease, failure: float = 0, cause: Message | None = None) -> None:
    """Too many failures of the arena's own fail the tournament. No bot is charged for them."""
    with transaction() as connection:
        tournament = tournaments.get(connection, lease.tournament_id, lock=True)
        back_off = _BACK_OFF_SECONDS if failure >= 1 else 0
        failures = leases.release(connection, lease, failure, back_off)
        if tournament.open and failures is not None and failures >= MOST_FAILURES:
            cause = Message(
                "kept_failing",
                "The arena failed again and again at match {id}-{match}: {cause}",
                id=tournament.id,
                match=lease.number,
                cause=cause,
            )
            _log.error("%s", word(cause))
            lifecycle.end(connection, tournament, "failed", cause)


def drop(lease: Lease, objection: Message | None = None) -> None:
    """Go on without a match that cannot be played, if this is still its current attempt."""
    with transaction() as connection:
        tournament = tournaments.get(connection, lease.tournament_id, lock=True)
        if leases.release(connection, lease) is not None:
            lifecycle.drop(connection, tournament, [lease.match_id], objection)
