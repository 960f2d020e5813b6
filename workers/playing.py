"""Plays a leased match and stores its result, in a worker or in the public referee."""

import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from arena.bots.errors import BotError
from arena.server.bots.queries import entrants
from arena.server.core import doorbell
from arena.server.core.config.queries import load_config
from arena.server.core.database import UnavailableError, transaction
from arena.server.similarity import queries as questions
from arena.server.tournaments import attempts, upkeep
from arena.server.tournaments.kinds import KINDS
from arena.server.tournaments.queries import leases, tournaments
from arena.server.tournaments.queries.leases import Lease
from arena.words.errors import cause_of
from referee.links.lobby import Remote
from referee.play.match import ChooseSlice, play_match
from workers.heartbeat import Abandoned, Heartbeat
from workers.host import Host

_log = logging.getLogger(__name__)


def play(
    lease: Lease, host: Host, stopping: Callable[[], bool], guests: Mapping[int, Remote]
) -> None:
    """`guests` are the table's remote bots, by id. Whatever goes wrong, this does not raise."""
    _log.info("Playing %s: %d games", lease, lease.games)
    failure, cause = 0, None
    try:
        with Heartbeat(lease, host.lease_seconds, stopping) as heartbeat:
            if _play(lease, host, heartbeat, guests):
                _log.info("Finished %s", lease)
                return
    except (Abandoned, UnavailableError):
        pass
    except Exception as error:
        _log.exception("Failed at %s", lease)
        failure, cause = 1, cause_of(error)
    _log.info("Gave up %s", lease)
    with suppress(UnavailableError):  # then the lease runs out by itself
        attempts.put_back(lease, failure, cause)


def _play(lease: Lease, host: Host, heartbeat: Heartbeat, guests: Mapping[int, Remote]) -> bool:
    with transaction() as connection:
        tournament = tournaments.get(connection, lease.tournament_id)
        config = load_config(connection)
        config.coach_in_bots = tournament.coach_in_bots
        field = entrants.of_tournament(connection, tournament.id)
        if tournament.same_deals:  # so that its play is compared by the time that marks are read
            graded = field[lease.entrants[0]].version_id
            questions.add(connection, [graded], tournament, awaited=False)
    seated, kind = [field[each] for each in lease.entrants], KINDS[tournament.kind]
    # Once it has begun, a match counts whoever leaves, so that leaving cannot improve a rating.
    if kind.skips_absent and any(guest.trouble() for guest in guests.values()):
        attempts.drop(lease)
        return True
    warm = not kind.tries_bots  # a trial sees a bot's whole life, with what it prints as it exits
    hosted = partial(host.hosted, private_to=tournament.id if tournament.private else None)
    try:
        table = [guests.get(each.bot_id) or hosted(each, config, warm) for each in seated]
    except BotError as error:
        if not kind.tries_bots:
            raise
        attempts.drop(lease, objection=error.message)
        return True

    attempt = lease.attempt if guests else None
    spec = tournament.spec(lease.number, lease.match_games, attempt, lease.deals_of)
    choose: ChooseSlice = min if spec.deals_of is None else partial(_free_slice, lease, host)
    log_bytes = config.log_kb * 1024 * lease.games // lease.match_games
    part = lease.numbers if lease.is_part else None
    result = play_match(spec, table, heartbeat.watch, kind.restarts, log_bytes, choose, part)
    version_ids = [each.version_id for each in seated]
    while True:
        heartbeat.watch(lease.games)
        with suppress(UnavailableError):
            saved = attempts.save(lease, version_ids, result, log_bytes)
            break
        time.sleep(0.5)
    if kind.tries_bots:  # other trials may now be needless, a placement due, or a field complete
        upkeep.keep_up()
        doorbell.ring(doorbell.PLAY, host.name)
    return saved


def _free_slice(lease: Lease, host: Host, left: list[int]) -> int | None:
    with suppress(UnavailableError), transaction() as connection:
        return leases.next_slice(connection, lease, host.machine, left)
    return None
