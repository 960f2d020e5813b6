"""The rankings of a tournament and of the ladder, kept until a game or a bot changes them."""

import threading
from collections.abc import Hashable, Sequence, Set
from itertools import pairwise

from cachetools import LRUCache, cached

from arena.ratings import Entrant, RankingRow, rank
from arena.ratings.schemas import SecondLegs, labels
from arena.server.bots.actions import find_bot
from arena.server.bots.queries import entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import Connection, transaction
from arena.server.people.queries import users
from arena.server.tournaments.formats.format import Tie
from arena.server.tournaments.formats.ties import confidence
from arena.server.tournaments.kinds import KINDS
from arena.server.tournaments.ladder import LadderState, fitted_ladder, read_state
from arena.server.tournaments.queries import matches, tournaments
from arena.server.tournaments.queries.matches import PlannedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.schemas import ShownRankings, ShownStage, ShownTie
from arena.server.tournaments.stages import field_of, stage_results
from arena.server.tournaments.visibility import Share, find_share

_OF_OWN_GAMES = {
    *("bot", "version", "owner", "games", "wins", "score", "faults"),
    *("points_for", "points_against", "seconds_per_move", "against"),
    *SecondLegs.model_fields,
}


def show_rankings(tournament_id: int | None = None) -> ShownRankings:
    with transaction() as connection:
        if tournament_id is not None:
            return rankings_within(connection, find_share(connection, tournament_id))
        now = read_state(connection)
    return _of_ladder(now)


def bot_rankings(name: str) -> tuple[ShownRankings, dict[int, RankingRow]]:
    """The rankings, and a bot's row for each version that has played on the ladder.

    Only the version that is active, or was so last, has `against`.
    """
    with transaction() as connection:
        bot_id, now = find_bot(connection, name).id, read_state(connection)
    return _of_ladder(now), {row.version or 0: row for row in fitted_ladder(now).rows_of(bot_id)}


def _of_ladder(now: LadderState) -> ShownRankings:
    if not now.games:
        with transaction() as connection:
            if latest := tournaments.latest_finished(connection):
                stand_in = rankings_within(connection, Share(latest, None))
                return stand_in.model_copy(update={"placing": list(now.placing)})
    then, shown = fitted_ladder(now)[:2]
    if then != now:  # the last fit: it has nobody who has left, and others' games are to come
        rows = [row for row in shown.rankings if (row.bot, row.version, row.owner) in now.active]
        shown = shown.model_copy(update={"rankings": rows})
    unfitted = [
        each[0] for each in now.active if each[0] in then.placing or each not in then.active
    ]
    placing = list(dict.fromkeys([*now.placing, *unfitted]))
    return ShownRankings(**dict(shown), source="ladder", placing=placing)


def what_changes_them(
    connection: Connection, tournament: TournamentRow, field: Sequence[EntrantRow]
) -> Hashable:
    """A key under which to keep a tournament's rankings, or whatever follows from them."""
    progress = tournament.state, tournament.stages, tournament.games_played
    names = tuple((row.bot, row.owner) for row in field)
    return tournament.id, tournament.created_at, progress, names


# With a condition, a hundred spectators wait for one fit, and do not start a hundred.
@cached(LRUCache(32), key=what_changes_them, condition=threading.Condition())
def _placed(
    connection: Connection, tournament: TournamentRow, field: Sequence[EntrantRow]
) -> ShownRankings:
    return placed_rankings(tournament, field, matches.planned(connection, tournament.id))


def tournament_rankings(connection: Connection, tournament: TournamentRow) -> ShownRankings:
    return _placed(connection, tournament, entrants.of_tournament(connection, tournament.id))


def rankings_within(connection: Connection, share: Share) -> ShownRankings:
    """One's own lines have no rank, place or rating, which would tell of the others' results."""
    row = share.tournament
    whole = tournament_rankings(connection, row)
    which = {"tournament": row.id, "tournament_name": row.name, "seeded": row.seeded}
    if share.own is None:
        return whole.model_copy(update=which)
    field = entrants.of_tournament(connection, row.id)
    own = {(field[at].bot, field[at].version) for at in share.own}
    lines = [
        RankingRow(**line.model_dump(include=_OF_OWN_GAMES))
        for line in whole.rankings
        if (line.bot, line.version) in own
    ]
    shown = ShownRankings(games=sum(line.games for line in lines), groups=0, rankings=lines)
    return shown.model_copy(update=which)


def of_group(shown: ShownRankings, group: str | None) -> ShownRankings:
    """Only the lines of a group's bots, with the ranks and ratings that they have among all."""
    if not group:
        return shown
    with transaction() as connection:
        own = set(users.bots_of_group(connection, users.find_group(connection, group)))
    following = [*(line.bot for line in shown.rankings[1:]), None]
    lines = [
        line.model_copy(update={"close_to_next": line.close_to_next and next_bot in own})
        for line, next_bot in zip(shown.rankings, following, strict=False)
        if line.bot in own
    ]
    placing = [bot for bot in shown.placing if bot in own]
    return shown.model_copy(update={"rankings": lines, "placing": placing})


def placed_rankings(
    tournament: TournamentRow, entrants: Sequence[EntrantRow], matches: Sequence[PlannedMatch]
) -> ShownRankings:
    """`rank` follows the ratings, and `place` the format."""
    finished = [(match.entrants, match.summary) for match in matches if match.summary]
    rated = rank([Entrant(row.bot, row.version, row.owner) for row in entrants], finished)
    shown, field = ShownRankings(**dict(rated)), field_of(tournament, entrants)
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
