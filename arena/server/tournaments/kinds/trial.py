"""A trial: a new upload plays itself, and becomes active if it forfeits no game.

A stored version that could read the coach's networks has one more, to see whether it needs them.
"""

from arena.server.bots.queries import bots, entrants, verdicts
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection
from arena.server.people.deadline import deadline_of, is_late
from arena.server.tournaments.field import Entries
from arena.server.tournaments.formats.format import Format
from arena.server.tournaments.formats.one_stage import AgainstItself
from arena.server.tournaments.kinds.kind import Draft, Kind, back_off
from arena.server.tournaments.queries.policy import Urgency
from arena.server.tournaments.queries.tournaments import Options, TournamentRow
from referee.messages import Message, lines
from referee.play.advice import located_error, wanted_the_coach
from referee.results import KIND_OF_FAULT, MatchResult

_GAMES = 4
_LONGEST_WAIT_SECONDS = 30


def draft_trial(name: str, version_id: int, config: Config) -> Draft:
    """The trial of a version, by the arena's own rules and clock."""
    sides = config.rules.sides
    games = -(-_GAMES // sides) * sides
    terms = config.rules, config.clock, games
    entries = Entries([version_id], coach_in_bots=config.coach_in_bots)
    return Draft("trial", name, *terms, entries, options=Options(fresh_deals=True))


class Trial(Kind):
    urgency = Urgency.TRIAL
    restarts = 1  # enough to find the turn that fails
    for_first_entrant = True
    tries_bots = True

    def format(self, tournament: TournamentRow) -> Format:
        return AgainstItself()

    def objection(self, result: MatchResult) -> Message | None:
        fault = next((fault for game in result.games for fault in game.faults), None)
        if fault is None:
            return None
        has_moved = any(tally.decisions for tally in result.tallies)  # else it failed to start
        forfeited = Message(
            "trial_forfeited", "It forfeited a trial game ({kind}).", kind=KIND_OF_FAULT[fault.kind]
        )
        position = fault.position if has_moved else None
        return lines(located_error(fault.cause), forfeited, position, fault.cause)

    def ended(
        self, connection: Connection, tournament: TournamentRow, objection: Message | None
    ) -> float | None:
        submission = verdicts.lock_of_trial(connection, tournament.id)
        if submission and submission.state != "pending":
            return None
        if tournament.state == "failed":  # the arena's own failure rejects nobody
            return back_off(tournament.retries, _LONGEST_WAIT_SECONDS)
        [tried] = entrants.of_tournament(connection, tournament.id)
        if submission is None and tournament.state == "cancelled":  # it is tried again
            bots.note_coach_use(connection, tried.version_id, "unknown")
            return None
        if submission is None:
            needed = objection and wanted_the_coach(repr(objection))
            bots.note_coach_use(connection, tried.version_id, "needed" if needed else "unused")
            return None
        if tournament.state == "cancelled":
            objection = objection or Message(
                "trial_cancelled", "The organiser cancelled its trial. Submit it again."
            )
        verdicts.settle(connection, submission.id, objection)
        if objection is None:
            could_read = tournament.coach_in_bots and tried.needs_sandbox
            bots.note_coach_use(connection, tried.version_id, "unknown" if could_read else "unused")
            bots.note_speed(connection, submission.version_id, tournament.id)
            # An assignment takes entries after closing, but the ladder and tournaments do not.
            deadline = deadline_of(connection, submission.owner_id) if submission.is_entry else None
            if not is_late(deadline, submission.arrived_at):
                chosen = submission.version_id, submission.arrived_at
                bots.activate(connection, submission.bot_id, *chosen)
        return None
