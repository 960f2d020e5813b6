"""The rankings of a tournament and of the ladder, kept until a game or a bot changes them."""

import threading
from collections.abc import Hashable, Sequence

from cachetools import LRUCache, cached

from arena.ratings import RankingRow
from arena.ratings.shapes import SecondLegs
from arena.service.bots import find_bot
from arena.service.ladder import LadderState, fitted_ladder, read_state
from arena.service.placings import placed_rankings
from arena.service.progress import find_share
from arena.service.reading import Share
from arena.shapes.tournaments import PlacedRankings, ShownRankings
from arena.store import entrants, matches, tournaments
from arena.store.database import Connection, transaction
from arena.store.entrants import EntrantRow
from arena.store.tournaments import TournamentRow

_OF_OWN_GAMES = {
    *("bot", "version", "owner", "games", "wins", "score", "faults"),
    *("points_for", "points_against", "seconds_per_move", "against"),
    *SecondLegs.model_fields,
}


def show_rankings(tournament_id: int | None = None) -> ShownRankings:
    with transaction() as connection:
        if tournament_id is not None:
            return _of_tournament(connection, find_share(connection, tournament_id), [])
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
                return _of_tournament(connection, Share(latest, None), list(now.placing))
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
) -> PlacedRankings:
    return placed_rankings(tournament, field, matches.planned(connection, tournament.id))


def tournament_rankings(connection: Connection, tournament: TournamentRow) -> PlacedRankings:
    return _placed(connection, tournament, entrants.of_tournament(connection, tournament.id))


def rankings_within(connection: Connection, share: Share) -> PlacedRankings:
    """One's own lines have no rank, place or rating, which would tell of the others' results."""
    whole = tournament_rankings(connection, share.tournament)
    if share.own is None:
        return whole
    field = entrants.of_tournament(connection, share.tournament.id)
    own = {(field[at].bot, field[at].version) for at in share.own}
    lines = [
        RankingRow(**line.model_dump(include=_OF_OWN_GAMES))
        for line in whole.rankings
        if (line.bot, line.version) in own
    ]
    return PlacedRankings(games=sum(line.games for line in lines), groups=0, rankings=lines)


def _of_tournament(connection: Connection, share: Share, placing: list[str]) -> ShownRankings:
    row = share.tournament
    return ShownRankings(
        **dict(rankings_within(connection, share)),
        source="tournament",
        tournament=row.id,
        tournament_name=row.name,
        seeded=row.seeded,
        placing=placing,
    )
