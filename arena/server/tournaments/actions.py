"""Named tournaments: starting, showing, cancelling and retrying them."""

import sys
from datetime import UTC, datetime

from arena.server.bots.queries import bots, entrants
from arena.server.core import doorbell
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Terms
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import InvalidError
from arena.server.core.schemas import Page, Window
from arena.server.people.auth import read_by, reader
from arena.server.people.schemas import Caller
from arena.server.tournaments import field, lifecycle
from arena.server.tournaments.formats import format_named
from arena.server.tournaments.formats.format import Field
from arena.server.tournaments.games import pruning
from arena.server.tournaments.kinds.kind import Draft
from arena.server.tournaments.progress import progress_of
from arena.server.tournaments.queries import tournaments, workers
from arena.server.tournaments.queries.tournaments import Options, TournamentRow
from arena.server.tournaments.rankings import rankings_within
from arena.server.tournaments.schemas import (
    ADAPTIVE_GIVES_NO_MARKS,
    FORMAT_TITLES,
    GAUNTLET_TITLE,
    NewTournament,
    Tournament,
    TournamentWithRankings,
)
from arena.server.tournaments.starts import NEVER, start_of
from arena.server.tournaments.visibility import find_share, find_tournament, sees
from arena.words.names import check_name
from referee.plan import deals
from referee.plan.errors import PlanError, checked_rules
from referee.plan.matches import TimeControl, even_games, slowest_seconds
from referee.rules.options import TEAM_PLAYERS, Rules, with_implied

_TERMS = set(Terms.model_fields)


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


def show(tournament_id: int, for_page: bool = False) -> TournamentWithRankings:
    """For a page, a large one lacks most pairs' results, and may lag while it plays."""
    with transaction() as connection:
        share = find_share(connection, tournament_id)
        row = share.tournament
        ranked = rankings_within(connection, share, () if for_page else None)
        shown = {**dict(_described(connection, row)), **dict(ranked)}
        shown["pruned"] = pruning(connection, row.id)
        if row.open and not row.minutes:
            slots = workers.count_slots(connection)
            left = slowest_seconds(row.games_planned - row.games_played, row.rules, row.clock)
            shown["slowest_seconds"] = round(left / max(slots, 1))
        field, left_out = (
            entrants.of_tournament(connection, row.id),
            tournaments.left_out(connection, row.id),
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
        budget=row.budget,
        minutes=row.minutes,
        same_deals=row.same_deals,
        private=row.private,
        only_own=not sees(row),
        group=row.group_name,
        starts_at=start if row.open and start and datetime.now(UTC) < start < NEVER else None,
        created_at=row.created_at,
        ended_at=row.ended_at,
    )


def draft_named(connection: Connection, wanted: NewTournament) -> Draft:
    """Whatever can be refused now is, so that a tournament set for later does not fail then."""
    name = GAUNTLET_TITLE if wanted.gauntlet else FORMAT_TITLES[wanted.format]
    if wanted.name is not None:
        name = check_name(wanted.name, "tournament", reserved="", longest=80)
    config = load_config(connection)
    rules, clock = chosen_terms(wanted, config)
    games = even_games(wanted.games, rules)
    _refuse_clashing_options(wanted)

    options = Options(
        format=wanted.format,
        swiss_stages=wanted.stages,
        playoff=wanted.playoff,
        budget=wanted.budget,
        minutes=wanted.minutes,
        same_deals=wanted.same_deals,
        private=wanted.same_deals if wanted.private is None else wanted.private,
        at_closing=(wanted.at or "").strip().lower() == "closing",
    )
    options, size = field.choose(connection, wanted, rules, options)
    format = format_named(
        wanted.format, wanted.stages, wanted.playoff, wanted.budget, wanted.minutes
    )
    format.check(Field(size or sys.maxsize, rules.sides, games))
    until = start_of(connection, wanted, options, config)
    return Draft("named", name, rules, clock, games, None, until, options, seed=wanted.seed)


def _refuse_clashing_options(wanted: NewTournament) -> None:
    if wanted.format == "adaptive" and (wanted.gauntlet or wanted.same_deals):
        raise InvalidError(ADAPTIVE_GIVES_NO_MARKS)
    if wanted.gauntlet and (wanted.format != "round-robin" or wanted.playoff):
        raise InvalidError(
            "gauntlet_is_a_format",
            "In a gauntlet the bots meet only the baselines, so it cannot be a knockout or a "
            "Swiss, or have a play-off.",
        )
    if wanted.same_deals and not wanted.gauntlet:
        raise InvalidError(
            "same_deals_need_gauntlet",
            "The same deals are for grading against baselines, and none is named. "
            "<command>Add one, as in --gauntlet greedy. "
            "<page>Tick at least one.",
        )
    if wanted.bots and wanted.group is not None:
        raise InvalidError("group_or_bots", "Choose either a group or bots by name, not both.")


def chosen_terms(wanted: Terms, usual: Terms) -> tuple[Rules, TimeControl]:
    """The usual rules and clock, but for what was chosen."""
    chosen = with_implied(wanted.model_dump(include=wanted.model_fields_set & _TERMS))
    if chosen.get("players", TEAM_PLAYERS) != TEAM_PLAYERS:
        chosen.setdefault("teams", False)
    terms = usual.model_dump(include=_TERMS) | chosen
    clock = TimeControl(terms.pop("move_time"), terms.pop("bank"))
    return checked_rules(terms), clock
