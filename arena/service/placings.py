"""A tournament's rankings, with its places, stages and champion."""

from collections.abc import Sequence, Set
from itertools import pairwise

from arena.ratings import Entrant, RankingRow, rank
from arena.ratings.shapes import labels
from arena.shapes.stages import ShownStage, ShownTie
from arena.shapes.tournaments import PlacedRankings
from arena.store.entrants import EntrantRow
from arena.store.matches import PlannedMatch
from arena.store.tournaments import TournamentRow
from arena.tournaments.formats.format import Tie
from arena.tournaments.formats.ties import confidence
from arena.tournaments.kinds import KINDS
from arena.tournaments.stages import field_of, stage_results


def placed_rankings(
    tournament: TournamentRow, entrants: Sequence[EntrantRow], matches: Sequence[PlannedMatch]
) -> PlacedRankings:
    """`rank` follows the ratings, and `place` the format."""
    finished = [(match.entrants, match.summary) for match in matches if match.summary]
    rated = rank([Entrant(row.bot, row.version, row.owner) for row in entrants], finished)
    shown, field = PlacedRankings(**dict(rated)), field_of(tournament, entrants)
    names = labels([(row.bot, row.version) for row in entrants])
    position = {(row.bot, row.version): at for at, row in enumerate(entrants)}

    format = KINDS[tournament.kind].format(tournament)
    if entrants and (placings := format.placings(field, stage_results(tournament, matches))):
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
    return shown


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
