"""Challenges: unrated matches that a participant starts, and that no other participant sees."""

from arena.server.bots.actions import find_bot, find_entrant
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.samples import find_bot_or_sample
from arena.server.core import doorbell
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import ConflictError, ForbiddenError, TooManyError
from arena.server.core.schemas import Page, Window
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.server.play import queries
from arena.server.play.schemas import NewChallenge
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import field, lifecycle
from arena.server.tournaments.kinds.kind import Draft
from arena.server.tournaments.queries.tournaments import Options
from arena.server.tournaments.schemas import TournamentWithRankings
from arena.server.tournaments.visibility import find_tournament
from referee.messages import Message
from referee.plan.matches import even_games


def challenge(caller: Caller, wanted: NewChallenge) -> TournamentWithRankings:
    """No deadline binds it, since it changes no entry."""
    with transaction() as connection:
        config = load_config(connection)
        users.lock(connection, caller.id)
        _refuse_over_the_rate(connection, caller, config.challenges_per_hour)
        mine, rival = (
            find_entrant(connection, wanted.mine),
            _rival(connection, caller, wanted.rival),
        )
        if not caller.may_manage(find_bot(connection, mine.bot).owner_id):
            raise ForbiddenError(
                "challenger_not_own",
                "{name} is not your bot. Name yours first, and then the rival.",
                name=mine.bot,
            )
        if mine.version_id == rival.version_id:
            raise ConflictError(
                "challenge_of_itself",
                "{name} cannot challenge itself. Name another bot, or another version of it.",
                name=mine.bot,
            )
        for each in (mine, rival):
            if not each.online:
                raise ConflictError(
                    "challenged_offline",
                    "{name} is a remote bot, and is not connected now.",
                    name=each.bot,
                )
        options, rules = Options(private=True, challenger_id=caller.id), config.rules
        entries = field.of_challenge(mine, rival, config)
        games = even_games(wanted.games, rules)
        draft = Draft("challenge", "Challenge", rules, config.clock, games, entries, None, options)
        made = lifecycle.create(connection, draft)
    doorbell.ring(doorbell.PLAN)
    return tournaments.show(made.id)


def list_challenges(caller: Caller, window: Window) -> Page[TournamentWithRankings]:
    """The caller's own, newest first."""
    with transaction() as connection:
        ids = queries.challenges_of(connection, caller.id, *window)
        total = queries.count_challenges(connection, caller.id)
    return window.page([tournaments.show(each) for each in ids], total)


def cancel(caller: Caller, tournament_id: int) -> TournamentWithRankings:
    """Finished matches are kept."""
    with transaction() as connection:
        row = find_tournament(connection, tournament_id, lock=True)
        if row.challenger_id != caller.id:
            caller.require_organiser()
        lifecycle.cancel(connection, row)
    return tournaments.show(tournament_id)


def _refuse_over_the_rate(connection: Connection, caller: Caller, limit: int) -> None:
    if caller.is_organiser:
        return
    if not limit:
        raise ForbiddenError("challenges_are_off", "The organiser has turned challenges off.")
    if wait := queries.seconds_until_challenge(connection, caller.id, limit):
        message = Message(
            "too_many_challenges",
            "The limit is {limit} challenges an hour. Try again in {minutes} min. "
            "<command>`arena compare` tests a bot on your own machine.",
            limit=limit,
            minutes=wait // 60 + 1,
        )
        raise TooManyError(message, wait)


def _rival(connection: Connection, caller: Caller, text: str) -> EntrantRow:
    rival = find_bot_or_sample(connection, text)
    is_open = rival.active or rival.kind == "house"
    if not (is_open or caller.may_manage(find_bot(connection, rival.bot).owner_id)):
        raise ForbiddenError(
            "rival_not_active",
            "Only the active version of {name} can be challenged. Leave the version out.",
            name=rival.bot,
        )
    return rival
