"""A stored tournament as its format sees it."""

from collections.abc import Sequence

from arena.server.bots.queries.entrants import EntrantRow
from arena.server.tournaments.formats.format import Field, StageResult
from arena.server.tournaments.queries.matches import PlannedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow


def field_of(tournament: TournamentRow, entrants: Sequence[EntrantRow]) -> Field:
    gauntlet = tuple(position for position, row in enumerate(entrants) if row.gauntlet)
    return Field(len(entrants), tournament.rules.sides, tournament.games_per_table, gauntlet)


def stage_results(tournament: TournamentRow, matches: Sequence[PlannedMatch]) -> list[StageResult]:
    """Cancelling drops the unfinished matches, so the last stage of such a one is never whole."""
    # Not from its start, which a retry moves: a stage must always read the same.
    first = min((match.finished_at for match in matches if match.finished_at), default=None)
    results = []
    for stage in range(tournament.stages):
        own = [match for match in matches if match.stage == stage]
        tables = list(dict.fromkeys(tuple(match.entrants) for match in own))
        finished = [(match.entrants, match.summary) for match in own if match.summary]
        cut_short = tournament.state == "cancelled" and stage == tournament.stages - 1
        whole = len(finished) == len(own) and not cut_short
        times = [(m.finished_at - first).total_seconds() for m in own if m.finished_at and first]
        results.append(StageResult(tables, finished, whole, max(times, default=0)))
    return results
