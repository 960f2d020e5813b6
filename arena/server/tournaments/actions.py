"""Named tournaments: starting, showing, cancelling and retrying them."""

from datetime import UTC, datetime

from arena.broker import doorbell
from arena.service.drafts import draft_named
from arena.service.errors import InvalidError
from arena.service.games import pruning
from arena.service.progress import find_share, find_tournament, progress_of
from arena.service.rankings import rankings_within
from arena.service.reading import read_by, reader, sees
from arena.shapes.paging import Page, Window
from arena.shapes.people import Caller
from arena.shapes.tournaments import NewTournament, Tournament, TournamentWithRankings
from arena.store import bots, entrants, tournaments, workers
from arena.store.database import Connection, transaction
from arena.store.tournaments import TournamentRow
from arena.tournaments import lifecycle
from arena.tournaments.closing import NEVER
from referee.plan import deals
from referee.plan.errors import PlanError
from referee.plan.matches import slowest_seconds


def start(caller: Caller, wanted: NewTournament) -> TournamentWithRankings:
    caller.require_organiser()
    try:
        with transaction() as connection:
            tournament = lifecycle.create(connection, draft_named(connection, wanted))
    except PlanError as error:
        raise InvalidError(error.message) from None
    doorbell.ring(doorbell.PLAN)
    with read_by(caller):
        return show(tournament.id)


def list_tournaments(window: Window) -> Page[Tournament]:
    """Newest first, without trials and placements."""
    with transaction() as connection:
        rows = tournaments.named(connection, reader.get(), *window)
        listed = [_described(connection, row) for row in rows]
        return window.page(listed, tournaments.count_named(connection, reader.get()))


def show(tournament_id: int) -> TournamentWithRankings:
    with transaction() as connection:
        share = find_share(connection, tournament_id)
        row = share.tournament
        shown = {**dict(_described(connection, row)), **dict(rankings_within(connection, share))}
        shown["pruned"] = pruning(connection, row.id)
        if row.open:
            slots = workers.count_slots(connection)
            left = slowest_seconds(row.games_planned - row.games_played, row.rules, row.clock)
            shown["slowest_seconds"] = round(left / max(slots, 1))
        field, left_out = (
            entrants.of_tournament(connection, row.id),
            entrants.left_out(connection, row.id),
        )
        if share.own is not None and (caller := reader.get()):
            own_bots = {bot.name for bot in bots.owned_by(connection, caller.id)}
            left_out = [each for each in left_out if each.bot in own_bots]
            shown["games_planned"] = shown["games_done"] = shown["games"]
        gauntlet = [each for each in field if each.gauntlet]
        if not field:  # it has not started
            gauntlet = entrants.with_ids(connection, row.baselines)
    baselines = [f"{each.bot}@{each.version}" for each in gauntlet]
    samples = [each.bot for each in field if each.kind == "house"]
    return TournamentWithRankings(**shown, left_out=left_out, samples=samples, baselines=baselines)


def cancel(caller: Caller, tournament_id: int) -> TournamentWithRankings:
    """Finished matches are kept. Cancelling a trial rejects its upload."""
    caller.require_organiser()
    with transaction() as connection:
        lifecycle.cancel(connection, find_tournament(connection, tournament_id, lock=True))
    doorbell.ring(doorbell.PLAN)
    return show(tournament_id)


def retry(caller: Caller, tournament_id: int) -> TournamentWithRankings:
    caller.require_organiser()
    with transaction() as connection:
        lifecycle.retry(connection, find_tournament(connection, tournament_id, lock=True))
    doorbell.ring(doorbell.PLAN)
    return show(tournament_id)


def _described(connection: Connection, row: TournamentRow) -> Tournament:
    """Field by field, so that the row's secret cannot slip in."""
    start = row.entries_until
    return Tournament(
        **dict(progress_of(connection, row)),
        rules=row.rules,
        move_time=row.move_time,
        bank=row.bank,
        games=row.games_played,
        games_per_table=row.games_per_table,
        every_table=row.every_table,
        seeded=row.seeded,
        commitment=deals.commitment(row.secret),
        secret=row.secret.hex() if row.revealed else None,
        format=row.format,
        playoff=row.playoff,
        same_deals=row.same_deals,
        private=row.private,
        only_own=not sees(row),
        group=row.group_name,
        starts_at=start if row.open and start and datetime.now(UTC) < start < NEVER else None,
        created_at=row.created_at,
        ended_at=row.ended_at,
    )
