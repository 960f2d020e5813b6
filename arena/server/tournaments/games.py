"""Finished games, as lists and as records. Nothing here can show a deck that is still to come."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from arena.ratings.schemas import labels
from arena.server.bots.actions import find_bot
from arena.server.bots.queries import bots, entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import NotFoundError
from arena.server.core.schemas import Page, Window
from arena.server.tournaments.queries import games, matches
from arena.server.tournaments.queries.matches import FinishedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow
from arena.server.tournaments.schemas import Game, ShownTie
from arena.server.tournaments.visibility import Share, find_share, find_tournament
from arena.words.names import name_key, split_version
from referee.messages import Message
from referee.plan.ids import GameId
from referee.records.write import Planned, Recorder

RECENT_MATCHES = 100
_MATCHES_AT_A_TIME = 100


def list_games(
    tournament_id: int, bots: Sequence[str], window: Window, match_numbers: Sequence[int] = ()
) -> Page[Game]:
    """A tournament's games in which all of these bots played: any, or those of some matches."""
    with transaction() as connection:
        share = find_share(connection, tournament_id)
        field = entrants.of_tournament(connection, tournament_id)
        known = {at: row for at, row in enumerate(field) if row.gauntlet or share.has([at])}
        positions = [_position(known, bot, tournament_id) for bot in bots]
        rows, total = games.listed(
            connection, tournament_id, positions, match_numbers, share.own, *window
        )
    return window.page(rows, total)


def deciding_game(tournament_id: int, tie: ShownTie) -> str | None:
    """The win that put a tie's winner out of reach or, if wins did not decide it, its last.

    None if it won no game, or the games have been pruned.
    """
    assert tie.winner
    needed = min(tie.wins[tie.bots.index(tie.winner)], sum(tie.wins) // 2 + 1)
    with transaction() as connection:
        find_tournament(connection, tournament_id)
        field = entrants.of_tournament(connection, tournament_id)
        winner = labels([(row.bot, row.version) for row in field]).index(tie.winner)
        return games.nth_win(connection, tournament_id, tie.matches, winner, max(needed, 1))


def worst_losses(name: str, version: int, limit: int) -> list[Game]:
    """Of one version, in its latest `RECENT_MATCHES`."""
    with transaction() as connection:
        versions = bots.versions(connection, find_bot(connection, name).id)
        ids = {each.version: each.id for each in versions}
        return games.worst_losses(connection, ids[version], RECENT_MATCHES, limit)


def read_record(game_id: str) -> dict[str, Any]:
    """It tells no plan: one game is not meant to be all of them."""
    if (parsed := GameId.parse(game_id)) and isinstance(parsed.tournament, int):
        tournament_id, match_number, game_number = parsed.tournament, parsed.match, parsed.game
        with transaction() as connection:
            share = find_share(connection, tournament_id)
            for match in matches.finished(connection, tournament_id, match_number, 1):
                found = games.of_match(connection, match.id, game_number)
                if found and match.number == match_number and share.has(match.entrants):
                    field = entrants.of_tournament(connection, tournament_id)
                    return _recorder(share.tournament, field, match).record(found[0])
            _refuse_if_pruned(connection, tournament_id)
    raise NotFoundError(
        "no_such_game",
        "There is no finished game {id}. An id is tournament-match-game, such as 7-0-12.",
        id=game_id,
    )


def export(tournament_id: int) -> Iterator[str]:
    """A tournament's records, a match at a time. A slow reader holds no transaction open."""
    with transaction() as connection:
        share = find_share(connection, tournament_id)
        _refuse_if_pruned(connection, tournament_id)
        field = entrants.of_tournament(connection, tournament_id)
        plan_of = _plans(connection, share)

    def lines() -> Iterator[str]:
        first = 0
        while True:
            with transaction() as connection:
                some = matches.finished(connection, tournament_id, first, _MATCHES_AT_A_TIME)
            if not some:
                return
            for match in (each for each in some if share.has(each.entrants)):
                with transaction() as connection:
                    played = games.of_match(connection, match.id)
                recorder = _recorder(share.tournament, field, match, plan_of(match))
                yield "".join(map(recorder.line, played))
            first = some[-1].number + 1

    return lines()


def pruning(connection: Connection, tournament_id: int) -> Message | None:
    """Says that its games were removed, if they were."""
    for at in matches.pruned_at(connection, tournament_id):
        if at is None:
            return Message(
                "games_pruned",
                "The games of tournament {id} were removed to free space. Its results stay.",
                id=tournament_id,
            )
        return Message(
            "games_pruned_at",
            "The games of tournament {id} were removed at {at}, to free space. Its results stay.",
            id=tournament_id,
            at=load_config(connection).in_zone(at),
        )
    return None


def _refuse_if_pruned(connection: Connection, tournament_id: int) -> None:
    if why := pruning(connection, tournament_id):
        raise NotFoundError(why)


def _recorder(
    tournament: TournamentRow,
    field: list[EntrantRow],
    match: FinishedMatch,
    planned: Planned | None = None,
) -> Recorder:
    table = [(field[each].bot, field[each].version) for each in match.entrants]
    spec = tournament.spec(match.number, match.games, match.attempt, match.deals_of)
    return Recorder(spec, table, tournament.seeded, tournament.revealed, planned)


def _plans(connection: Connection, share: Share) -> Callable[[FinishedMatch], Planned]:
    """The plan that an export tells is of the reader's share, so that all of that is complete."""
    tournament = share.tournament
    by_table = matches.games_by_table(connection, tournament.id)
    own = sum(count for table, count in by_table.items() if share.has(list(table)))
    finished = tournament.state == "finished"
    # Cancelling drops the matches that were still to come.
    least, in_all = (0, own) if finished else (tournament.games_per_table, tournament.games_planned)
    if tournament.format == "adaptive":  # no table is due any number of games
        least = 0
    return lambda match: Planned(max(by_table[frozenset(match.entrants)], least), in_all, finished)


def _position(field: Mapping[int, EntrantRow], bot: str, tournament_id: int) -> int:
    name, version = split_version(bot)
    for position, each in field.items():
        if name_key(each.bot) == name_key(name) and version in (None, each.version):
            return position
    raise NotFoundError(
        "did_not_play", "{bot} did not play in tournament {id}.", bot=bot, id=tournament_id
    )
