"""Erasing a person: their name, id, code and logs go, and the games that they played stay."""

from datetime import UTC, datetime

from arena.broker import doorbell
from arena.service import titles
from arena.service.errors import ConflictError
from arena.service.people import find_participant
from arena.shapes.people import Caller, Erased
from arena.store import (
    bots,
    entrants,
    erasure,
    locks,
    renaming,
    rewriting,
    roster,
    storage,
    tournaments,
)
from arena.store.database import Connection, transaction
from arena.store.tournaments import TournamentRow
from arena.tournaments import lifecycle
from referee.messages import Message


@locks.retried
def erase_user(caller: Caller, name: str) -> Erased:
    """Refused while a named tournament may yet play a bot of theirs, since it must end whole."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)  # an upload on its way lands before this, or never
        user = find_participant(connection, name)
        ids = erasure.unsettled_tournaments(connection, user.id)
        unsettled = [tournaments.get(connection, each) for each in ids]
        if named := [row.id for row in unsettled if row.kind == "named" and not row.revealed]:
            raise ConflictError(Message("erasure_must_wait", name=user.name, id=named[0]))

        own, person = bots.owned_by(connection, user.id), roster.find(connection, user.id)
        for bot in own:
            bots.activate(connection, bot.id, None, datetime.now(UTC))
        for tournament in unsettled:
            _withdraw(connection, tournament, {bot.id for bot in own})
        named_in = titles.naming(connection, user.id, person)
        erasure.erase(connection, user.id)
        for bot in own:
            renaming.rename_bot(connection, bot.id, f"erased#{bot.id}")
        storage.ask_for_eviction(connection)
        tables = rewriting.after_erasure(connection)
    doorbell.ring(doorbell.PLAN)
    return Erased(
        name=user.name,
        placeholder=f"erased#{user.id}",
        bots=[bot.name for bot in own],
        titles=named_in,
        warning=None if rewriting.rewrite(tables) else Message("erasure_left_in_files"),
    )


def _withdraw(connection: Connection, tournament: TournamentRow, bot_ids: set[int]) -> None:
    """Another bot's placement goes on without them. Anything else is called off."""
    field = entrants.of_tournament(connection, tournament.id)
    positions = [at for at, row in enumerate(field) if row.bot_id in bot_ids]
    if tournament.kind == "placement" and 0 not in positions:
        match_ids = erasure.unfinished_matches(connection, tournament.id, positions)
        lifecycle.drop(connection, tournament, match_ids)
    elif not tournament.revealed:
        lifecycle.cancel(connection, tournament)
