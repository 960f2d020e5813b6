"""The coach, which works in two background processes and stores nothing; and bots' own notes."""

import asyncio
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from arena.coach import judge
from arena.coach.review import review_game
from arena.coach.summary import Summary
from arena.machine.background import Background
from arena.replay.reviews import Hint, ReviewedBot, ReviewedGame, reviewed_game, valued_moves
from arena.replay.schemas import Note, Notes
from arena.server.bots.actions import find_bot
from arena.server.bots.queries.bots import BotRow
from arena.server.core.config.queries import load_config
from arena.server.core.database import transaction
from arena.server.core.errors import ForbiddenError, NotFoundError, TooManyError
from arena.server.people.schemas import Caller
from arena.server.tournaments import games
from arena.server.tournaments.queries import games as stored_games
from arena.server.watch import queries
from referee.messages import Message
from referee.plan.ids import GameId
from referee.records.format import Record, parse_record
from referee.rules import Turn

_Result = TypeVar("_Result")
_GAMES_OF_A_BOT = 120
_ROUNDS_OF_A_BOT = 800  # which only games to a high target reach
_WAIT_SECONDS = 20
_RETRY_SECONDS = 5
# Apart, so that nobody's hint waits for the review of a bot.
_for_games = Background(most_waiting=64, most_kept=100, kept_seconds=3600)
_for_bots = Background(most_waiting=32, most_kept=1000, kept_seconds=600)


def is_on() -> bool:
    """Whether the organiser has left the coach on."""
    with transaction() as connection:
        return load_config(connection).coach


async def of_game(record: Record) -> ReviewedGame:
    """Of a record that the caller has been allowed to read."""
    key = record.id, record.deal and record.deal.commitment
    return await _ask(_for_games, key, partial(_review_game, record))


async def hint(turn: Turn) -> Hint:
    """With the review's effort, so that the review never marks a hint as a mistake."""
    key = turn.game_id, turn.round, len(turn.history)
    return Hint(moves=valued_moves(await _ask(_for_games, key, partial(judge, turn))))


async def of_bot(name: str) -> ReviewedBot:
    """Its losses beside its rivals'. While its sample is full, it is renewed now and then."""
    bot, version, sample = await asyncio.to_thread(_sample, name)
    key = bot.id, version, len(sample)
    own, field = await _ask(_for_bots, key, partial(_review_sides, sample))
    return ReviewedBot(bot=bot.name, version=version, own=own.findings(), field=field.findings())


async def _ask(coach: Background, key: Hashable, job: Callable[[], _Result]) -> _Result:
    if not await asyncio.to_thread(is_on):
        raise ForbiddenError("coach_off", "The organiser has turned the coach off.")
    if future := await asyncio.to_thread(coach.submit, key, job):
        with suppress(TimeoutError, BrokenExecutor):
            # Shielded, since the job goes on for whoever asks next.
            answer = asyncio.shield(asyncio.wrap_future(future))
            return await asyncio.wait_for(answer, _WAIT_SECONDS)
    raise TooManyError(
        Message("coach_busy", "The coach is busy. Try again in a moment."), _RETRY_SECONDS
    )


def _sample(name: str) -> tuple[BotRow, int | None, list[queries.Seated]]:
    with transaction() as connection:
        bot = find_bot(connection, name)
        return bot, *queries.recent_games(connection, bot.id, _GAMES_OF_A_BOT)


def _review_game(record: Record) -> ReviewedGame:
    return reviewed_game(review_game(record))


def _review_sides(sample: list[queries.Seated]) -> tuple[Summary, Summary]:
    """Every visitor is shown the result, so it holds only games that any of them may read."""
    own, field = Summary(), Summary()
    for game, side in sample:
        with suppress(NotFoundError, ForbiddenError):
            # The decks are in the record, and need not be derived again from its secret.
            record = parse_record({**games.read_record(game), "deal": None})
            review = review_game(record)
            seats = range(len(record.seats))
            own.add(review, seats[side :: review.sides])
            field.add(review, [seat for seat in seats if seat % review.sides != side])
        if own.points.count >= _ROUNDS_OF_A_BOT:
            break
    return own, field


def read_notes(caller: Caller | None, record: Record) -> Notes:
    """Of one of the arena's games, whose record the caller has been allowed to read."""
    if caller is None:
        return Notes(notes=[])
    game = GameId.parse(record.id)
    owner_ids = None if caller.is_organiser else [*caller.team_ids, *caller.charges_teams]
    assert game
    with transaction() as connection:
        found = stored_games.notes_of_game(connection, game, owner_ids)
    return Notes(notes=[Note(**note._asdict()) for note in found])
