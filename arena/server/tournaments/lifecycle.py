"""Each change of a tournament's state, once.

    queued ──advance──▶ running ──advance──▶ finished
       └──────────┬────────┘
                  ├──cancel──▶ cancelled
                  └───end────▶ failed ──retry──▶ queued or running

Each takes a row that its caller has locked, so that no two of them interleave. An ending may then
lock the bots: see `core.locks`.
"""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from arena.server.bots.queries import bots, entrants
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, is_outage
from arena.server.tournaments import starts
from arena.server.tournaments.field import Entries
from arena.server.tournaments.formats.format import Stage
from arena.server.tournaments.kinds import KINDS
from arena.server.tournaments.kinds.kind import Draft
from arena.server.tournaments.kinds.trial import draft_trial
from arena.server.tournaments.queries import matches, tournaments
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.schemas import State
from arena.server.tournaments.stages import field_of, stage_results
from arena.words.errors import ConflictError, cause_of
from referee.messages import Message
from referee.plan import deals
from referee.plan.matches import even_games

_log = logging.getLogger(__name__)
_STATES = {
    "queued": Message("state_queued", "queued"),
    "running": Message("state_running", "running"),
    "finished": Message("state_finished", "finished"),
    "cancelled": Message("state_cancelled", "cancelled"),
}


def create(connection: Connection, draft: Draft) -> TournamentRow:
    """Queue a tournament. A worker plans it when it hears the doorbell, or at its next sweep."""
    tournament = tournaments.insert(
        connection,
        draft.rules,
        kind=draft.kind,
        name=draft.name,
        urgency=int(KINDS[draft.kind].urgency),
        move_time=draft.clock.move_time,
        bank=draft.clock.bank,
        games_per_table=draft.games_per_table,
        every_table=True,
        games_planned=0,
        entries_until=draft.entries_until,
        secret=draft.secret or deals.new_secret(draft.seed),
        seeded=draft.seed is not None,
        ladder_key=draft.ladder_key,
        **vars(draft.options),
    )
    # A field that is ready is fixed here, so that whoever asked hears what is wrong with it.
    entries = draft.entries or _entries(connection, tournament)
    return _fix_field(connection, tournament, entries) if entries else tournament


def advance(
    connection: Connection,
    tournament: TournamentRow,
    objection: Message | None = None,
    paired: Stage | None = None,
) -> None:
    """If no match is left, plan the next stage; if there is none, the tournament has finished.

    One that cannot be planned fails, and takes nothing else with it. `objection` is for its kind.
    A stage that needs pairing is left for `pairing`, which brings it as `paired`.
    """
    if not tournament.open or matches.any_unfinished(connection, tournament.id):
        return
    try:
        with connection.transaction():
            over = _plan_next_stage(connection, tournament, paired)
    except Exception as error:
        if is_outage(error):
            raise
        _log.exception("Tournament %d cannot be planned", tournament.id)
        end(
            connection,
            tournament,
            "failed",
            Message("not_plannable", "It could not be planned: {cause}", cause=cause_of(error)),
        )
    else:
        if over:
            end(connection, tournament, "finished", objection)


def drop(
    connection: Connection,
    tournament: TournamentRow,
    match_ids: Sequence[int],
    objection: Message | None = None,
) -> None:
    """Go on without these matches, if they are unfinished."""
    if tournament.open:
        games = matches.drop(connection, tournament.id, match_ids)
        tournament = tournaments.count_games(connection, tournament.id, dropped=games)
        advance(connection, tournament, objection)


def end(
    connection: Connection, tournament: TournamentRow, state: State, cause: Message | None = None
) -> None:
    """The one way out of play. A failed tournament keeps its matches, so that it can resume."""
    if state != "failed":
        matches.drop(connection, tournament.id)
    ended = tournaments.end(connection, tournament.id, state, cause if state == "failed" else None)
    if seconds := KINDS[ended.kind].ended(connection, ended, cause):
        tournaments.retry_in(connection, ended.id, seconds)


def cancel(connection: Connection, tournament: TournamentRow, why: Message | None = None) -> None:
    """Finished matches are kept. Those in play stop at their next heartbeat."""
    if tournament.state == "finished":
        raise ConflictError(
            "already_finished", "Tournament {id} has already finished.", id=tournament.id
        )
    if tournament.state != "cancelled":
        end(connection, tournament, "cancelled", why)


def retry(connection: Connection, tournament: TournamentRow) -> None:
    """Resume a failed tournament, or replace one that its kind wants tried again."""
    if tournament.state == "failed":
        matches.forget_failures(connection, tournament.id)
        advance(connection, tournaments.reopen(connection, tournament.id))
    elif tournament.retry_at:
        tournaments.retry_in(connection, tournament.id, None)
        KINDS[tournament.kind].replace(connection, tournament)
    else:
        state = _STATES[tournament.state]
        raise ConflictError(
            "not_failed",
            "Tournament {id} is {state}. Only a failed one can be retried.",
            id=tournament.id,
            state=state,
        )


def try_without_coach(connection: Connection, version_ids: Sequence[int]) -> None:
    """Queue a trial of each stored version that has none yet, with the networks withheld."""
    config = load_config(connection).model_copy(update={"coach_in_bots": False})
    for row in entrants.with_ids(connection, bots.begin_coach_checks(connection, version_ids)):
        create(connection, draft_trial(f"{row.bot}@{row.version}", row.version_id, config))


def _entries(connection: Connection, tournament: TournamentRow) -> Entries | None:
    """The field of one that was created without it, once its time has come and its kind agrees."""
    assert tournament.entries_until
    moved = starts.follow_deadlines(connection, tournament)
    if moved or tournament.entries_until > datetime.now(UTC):
        return None
    entries = KINDS[tournament.kind].entries(connection, tournament)
    if entries and entries.unchecked:
        try_without_coach(connection, entries.unchecked)
        return None
    return entries


def _fix_field(
    connection: Connection, tournament: TournamentRow, entries: Entries
) -> TournamentRow:
    tournaments.add_entrants(connection, tournament.id, entries.version_ids, entries.gauntlet)
    if tournament.entries_until:
        entrants.settle_who_counts(connection, tournament.id, tournament.entries_until)
    tournaments.leave_out(connection, tournament.id, entries.left_out)
    rows, kind = entrants.of_tournament(connection, tournament.id), KINDS[tournament.kind]
    field, format = field_of(tournament, rows), kind.format(tournament)
    format.check(field)
    opening = None if format.needs_pairing(field, []) else format.next_stage(field, [])
    games = format.expected_games(field)
    even_games(games, tournament.rules)  # refuses too many
    every_table = opening is None or opening.every_table
    bot_id = rows[0].bot_id if kind.for_first_entrant else None
    fixed = every_table, games, bot_id, entries.coach_in_bots
    return tournaments.fix_field(connection, tournament.id, *fixed)


def _plan_next_stage(
    connection: Connection, tournament: TournamentRow, paired: Stage | None
) -> bool:
    """Returns whether the tournament is over."""
    if tournament.entries_until:
        entries = _entries(connection, tournament)
        if entries is None:
            return False
        tournament = _fix_field(connection, tournament, entries)
    rows = entrants.of_tournament(connection, tournament.id)
    results = stage_results(tournament, matches.planned(connection, tournament.id))
    kind = KINDS[tournament.kind]
    field, format = field_of(tournament, rows), kind.format(tournament)
    if not paired and format.needs_pairing(field, results):
        return False
    stage = paired or format.next_stage(field, results)
    if stage is None:
        return True
    # A match's deals derive from its number, so the numbers must depend only on the results.
    first = matches.next_number(connection, tournament.id)
    plans = [
        plan._replace(number=first + plan.number) for plan in kind.plan(tournament, rows, stage)
    ]
    if not plans:  # nothing would ever advance it
        raise ValueError("A stage has no match.")
    matches.insert(connection, tournament.id, tournament.stages, rows, plans)
    tournaments.begin_stage(connection, tournament.id, sum(plan.games for plan in plans))
    _log.info("Planned tournament %d (%s): %d matches", tournament.id, tournament.kind, len(plans))
    return False
