"""A grading: one entry meets an assignment's baselines, on that assignment's deals."""

from collections.abc import Iterable, Sequence

from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import Connection
from arena.server.tournaments.formats.format import Format, Stage
from arena.server.tournaments.formats.one_stage import RoundRobin
from arena.server.tournaments.kinds.kind import Kind, back_off
from arena.server.tournaments.queries.policy import Urgency
from arena.server.tournaments.queries.tournaments import TournamentRow
from referee.messages import Message
from referee.plan.matches import MatchPlan, plan_matches

_LONGEST_WAIT_SECONDS = 60


class Grading(Kind):
    urgency = Urgency.AWAITED
    for_first_entrant = True

    def format(self, tournament: TournamentRow) -> Format:
        return RoundRobin()  # the baselines are its gauntlet

    def plan(
        self, tournament: TournamentRow, entrants: Sequence[EntrantRow], stage: Stage
    ) -> Iterable[MatchPlan]:
        """In few matches: the rest of the class keeps the other workers busy."""
        return plan_matches(stage.tables, stage.games, tournament.rules, True, matches_wanted=1)

    def ended(
        self, connection: Connection, tournament: TournamentRow, objection: Message | None
    ) -> float | None:
        failed = tournament.state == "failed"
        return back_off(tournament.retries, _LONGEST_WAIT_SECONDS) if failed else None
