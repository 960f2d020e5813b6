"""The rankings of a tournament and of the ladder, kept until a game or a bot changes them."""

from collections.abc import Collection

from arena.ratings import RankingRow
from arena.ratings.schemas import SecondLegs
from arena.server.bots.actions import find_bot
from arena.server.bots.queries import entrants
from arena.server.core.database import Connection, transaction
from arena.server.people.queries import users
from arena.server.tournaments.ladder import LadderState, fitted_ladder, read_state
from arena.server.tournaments.placed import NOT_YET, placed_now
from arena.server.tournaments.queries import tournaments
from arena.server.tournaments.schemas import ShownRankings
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
    return _of_ladder(now, None)


def ladder_for_page() -> ShownRankings:
    with transaction() as connection:
        now = read_state(connection)
    return _of_ladder(now, ())


def bot_rankings(name: str) -> tuple[ShownRankings, dict[int, RankingRow]]:
    """The rankings, and a bot's row for each version that has played on the ladder.

    Only the version that is active, or was so last, has `against`.
    """
    with transaction() as connection:
        bot, now = find_bot(connection, name), read_state(connection)
    versions = {row.version or 0: row for row in fitted_ladder(now).rows_of(bot.id)}
    return _of_ladder(now, [bot.name]), versions


def _of_ladder(now: LadderState, rivals_of: Collection[str] | None) -> ShownRankings:
    if not now.games:
        with transaction() as connection:
            if latest := tournaments.latest_finished(connection):
                stand_in = rankings_within(connection, Share(latest, None), rivals_of)
                return stand_in.model_copy(update={"placing": list(now.placing)})
    then, shown = fitted_ladder(now)[:2]
    if then != now:  # the last fit: it has nobody who has left, and others' games are to come
        rows = [row for row in shown.rankings if (row.bot, row.version, row.owner) in now.active]
        shown = shown.model_copy(update={"rankings": rows})
    unfitted = [
        each[0] for each in now.active if each[0] in then.placing or each not in then.active
    ]
    placing = list(dict.fromkeys([*now.placing, *unfitted]))
    with transaction() as connection:
        authors = entrants.team_authors(connection, None)
    return ShownRankings(**dict(shown), source="ladder", placing=placing, authors=authors)


def rankings_within(
    connection: Connection, share: Share, rivals_of: Collection[str] | None = None
) -> ShownRankings:
    """One's own lines have no rank, place or rating, which would tell of the others' results.

    A page names the bots whose every rival it needs, and may get the rankings of a moment ago,
    or none yet.
    """
    row = share.tournament
    placed = placed_now(connection, row, may_lag=rivals_of is not None, meanwhile=NOT_YET)
    which = {"tournament": row.id, "tournament_name": row.name, "seeded": row.seeded}
    authors = entrants.team_authors(connection, row.id)
    if share.own is None:
        return placed.whole(rivals_of).model_copy(update={**which, "authors": authors})
    field = entrants.of_tournament(connection, row.id)
    own = {(field[at].bot, field[at].version) for at in share.own}
    lines = [
        RankingRow(**line.model_dump(include=_OF_OWN_GAMES))
        for line in placed.whole({bot for bot, _ in own}).rankings
        if (line.bot, line.version) in own
    ]
    shown = ShownRankings(games=sum(line.games for line in lines), groups=0, rankings=lines)
    authors = {bot: authors[bot] for bot, _ in own if bot in authors}
    return shown.model_copy(update={**which, "authors": authors})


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
