"""A tournament's rankings, with the places and the ties that its format gives them."""

from collections.abc import Collection, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from arena.ratings import Entrant, Fit, RankingRow
from arena.ratings.rankings import Rivals
from arena.ratings.schemas import labels
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.tournaments.charts import in_crosstable
from arena.server.tournaments.formats.adaptive import WIDER
from arena.server.tournaments.formats.format import Tie
from arena.server.tournaments.formats.ties import confidence
from arena.server.tournaments.kept import Kept
from arena.server.tournaments.kinds import KINDS
from arena.server.tournaments.queries.matches import PlannedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.schemas import ShownRankings, ShownStage, ShownTie
from arena.server.tournaments.stages import field_of, stage_results


class Placed(NamedTuple):
    folded: ShownRankings
    """For pages. Its rows have only the rivals that a crosstable shows, and any baselines."""
    rivals: Rivals
    overall: dict[int, tuple[float, ...]]
    """By position, as `Fit.overall` gives it."""

    def whole(self, bots: Collection[str] | None = None) -> ShownRankings:
        """With every rival in the rows of these bots, or of all."""
        position = {(each.bot, each.version): at for at, each in enumerate(self.rivals.entrants)}
        rows = [
            row.model_copy(update={"against": self.rivals.of(position[row.bot, row.version])})
            if bots is None or row.bot in bots
            else row
            for row in self.folded.rankings
        ]
        return self.folded.model_copy(update={"rankings": rows})


def placed_rankings(
    tournament: TournamentRow, entrants: Sequence[EntrantRow], matches: Sequence[PlannedMatch]
) -> Placed:
    """`rank` follows the ratings, and `place` the format."""
    finished = [(match.entrants, match.summary) for match in matches if match.summary]
    wider = WIDER if tournament.format == "adaptive" else 1
    fit = Fit([Entrant(row.bot, row.version, row.owner) for row in entrants], finished, wider)
    shown, field = (
        ShownRankings(**dict(fit.rankings(with_rivals=False))),
        field_of(tournament, entrants),
    )
    names = labels([(row.bot, row.version) for row in entrants])
    position = {(row.bot, row.version): at for at, row in enumerate(entrants)}

    format = KINDS[tournament.kind].format(tournament)
    has_places = entrants and not format.placed_by_ratings
    if has_places and (placings := format.placings(field, stage_results(tournament, matches))):
        _reorder(
            shown.rankings,
            [placings.places[position[r.bot, r.version or 0]] for r in shown.rankings],
        )
        shown.stages = [
            ShownStage(
                name=draw.name,
                knockout=draw.knockout,
                ties=[_shown(tie, names, matches) for tie in draw.ties],
            )
            for draw in placings.draws
        ]
    if tournament.kind == "named":
        _leave_unplaced(shown.rankings, {(e.bot, e.version) for e in entrants if e.gauntlet})
    first = [row for row in shown.rankings if row.place == 1]
    is_contest = tournament.kind == "named" and not field.gauntlet
    if is_contest and tournament.state == "finished" and len(first) == 1:
        shown.champion = names[position[first[0].bot, first[0].version or 0]]

    in_order = [position[row.bot, row.version or 0] for row in shown.rankings]
    crossed = in_crosstable(in_order, field.gauntlet)
    for at, row in zip(in_order, shown.rankings, strict=True):
        row.against = fit.rivals.of(at, crossed if at in crossed else field.gauntlet)
    return Placed(shown, fit.rivals, fit.overall())


placed_now = Kept(placed_rankings, most_tournaments=32).get
NOT_YET = Placed(ShownRankings(games=0, groups=0, rankings=[]), Fit([], []).rivals, {})


def _leave_unplaced(rows: Sequence[RankingRow], baselines: Set[tuple[str, int]]) -> None:
    """Baselines do not compete, so they have no place and cost nobody one."""
    aside = [row for row in rows if (row.bot, row.version) in baselines]
    taken = [(row.group, row.place) for row in aside if row.place]
    for row in rows:
        if row.place:
            row.place -= sum(group == row.group and place < row.place for group, place in taken)
    for row in aside:
        row.place = None


def _reorder(rows: list[RankingRow], places: Sequence[int]) -> None:
    """Put rows that are in the order of their ranks into that of their places."""
    next_by_rank = {id(row): after for row, after in pairwise(rows)}
    for row, place in zip(rows, places, strict=True):
        row.place = place
    rows.sort(key=lambda row: row.place or 0)
    next_by_place = {id(row): after for row, after in pairwise(rows)}
    for row in rows:
        row.close_to_next &= next_by_place.get(id(row)) is next_by_rank.get(id(row))


def _shown(tie: Tie, names: Sequence[str], matches: Sequence[PlannedMatch]) -> ShownTie:
    sure = confidence(tie)
    return ShownTie(
        bots=[names[entrant] for entrant in tie.entrants],
        seeds=[seed + 1 for seed in tie.seeds],
        wins=tie.wins,
        points=tie.points,
        winner=None if tie.winner is None else names[tie.winner],
        decided_by=tie.decided_by,
        confidence=sure and round(sure, 3),
        matches=[
            match.number
            for match in matches
            if match.summary and match.stage in tie.stages and tuple(match.entrants) == tie.entrants
        ],
    )
