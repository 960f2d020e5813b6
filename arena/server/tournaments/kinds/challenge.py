"""A challenge: a participant's unrated match against a rival of their choice."""

from collections.abc import Iterable, Sequence

from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import Connection
from arena.server.tournaments.formats.format import Format, Stage
from arena.server.tournaments.formats.one_stage import RoundRobin
from arena.server.tournaments.kinds.kind import Kind, back_off, short_matches
from arena.server.tournaments.queries.policy import Urgency
from arena.server.tournaments.queries.tournaments import TournamentRow
from referee.messages import Message
from referee.plan.matches import MatchPlan

_LONGEST_WAIT_SECONDS = 600


class Challenge(Kind):
    urgency = Urgency.CHALLENGE
    for_first_entrant = True

    def format(self, tournament: TournamentRow) -> Format:
        return RoundRobin()  # the rival is its gauntlet, and so fills every other seat

    def plan(
        self, tournament: TournamentRow, entrants: Sequence[EntrantRow], stage: Stage
    ) -> Iterable[MatchPlan]:
        return short_matches(stage, entrants, tournament.rules)

    def ended(
        self, connection: Connection, tournament: TournamentRow, objection: Message | None
    ) -> float | None:
        failed = tournament.state == "failed"
        return back_off(tournament.retries, _LONGEST_WAIT_SECONDS) if failed else None
