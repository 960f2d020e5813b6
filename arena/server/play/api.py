"""Routes for a person's games against a bot, and for challenges, which are read as tournaments."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.concurrency import run_in_threadpool

from arena.replay.reviews import Hint, ReviewedGame
from arena.server.core.schemas import Page
from arena.server.play import challenges, friendlies
from arena.server.play.queries import Visitor
from arena.server.play.schemas import ChosenMove, Friendlies, Friendly, NewChallenge, NewFriendly
from arena.server.tournaments.schemas import TournamentWithRankings
from arena.server.watch import reviews
from arena.server.watch.api import COACHED
from arena.server.web.auth import SignedIn
from arena.server.web.errors import refusals
from arena.server.web.parameters import Id, Paged
from referee.records.format import Record
from referee.rules import Turn

router = APIRouter(tags=["Play"])

Since = Annotated[int, Query(ge=0, le=10**6, description="Frames that the caller already has.")]
_PAUSES = (0.01, 0.015, 0.025, 0.05, 0.05, 0.1, 0.25, 0.5, 0.5, 0.5)


async def once_answered(id: str, since: int) -> Friendly:
    """The game when the bot has replied, or after about two seconds. Waiting holds no thread."""
    for pause in _PAUSES:
        if not await run_in_threadpool(friendlies.is_waiting, id):
            break
        await asyncio.sleep(pause)
    return await run_in_threadpool(friendlies.show, id, since)


@router.get("/play", responses=refusals(401, 404))
def list_friendlies(caller: SignedIn) -> Friendlies:
    return friendlies.list_friendlies(Visitor(caller.id))


@router.post("/play", status_code=201, responses=refusals(401, 404, 409, 429))
def start_friendly(caller: SignedIn, body: NewFriendly) -> Friendly:
    """An unrated game, in which the caller has seat 0."""
    return friendlies.show(friendlies.start(Visitor(caller.id), body))


@router.get("/play/{id}", responses=refusals(404))
async def show_friendly(id: str, since: Since = 0) -> Friendly:
    """If the bot is to play, it waits up to two seconds for that."""
    return await once_answered(id, since)


@router.post("/play/{id}/moves", responses=refusals(404, 409))
async def play_move(id: str, body: ChosenMove, since: Since = 0) -> Friendly:
    """Answers with the bot's replies, or after two seconds with the state `waiting`."""
    await run_in_threadpool(friendlies.play, id, body)
    return await once_answered(id, since)


@router.delete("/play/{id}", status_code=204, responses=refusals(404))
def give_up_friendly(id: str) -> None:
    friendlies.give_up(id)


@router.get("/play/{id}/record", responses=refusals(404, 409))
def read_friendly_record(id: str) -> Record:
    """Once the game is over."""
    return friendlies.read_record(id)


def _friendlys_record(id: str) -> Record:
    return friendlies.read_record(id)


def _persons_turn(id: str) -> Turn:
    return friendlies.persons_turn(id)


FriendlysRecord = Annotated[Record, Depends(_friendlys_record)]


@router.get("/play/{id}/hint", responses=COACHED | refusals(404, 409))
async def hint_at_move(turn: Annotated[Turn, Depends(_persons_turn)]) -> Hint:
    return await reviews.hint(turn)


@router.get("/play/{id}/review", responses=COACHED | refusals(404, 409))
async def review_friendly(record: FriendlysRecord) -> ReviewedGame:
    """Once the game is over."""
    return await reviews.of_game(record)


@router.post("/challenges", status_code=201, responses=refusals(403, 404, 409, 429))
def start_challenge(caller: SignedIn, body: NewChallenge) -> TournamentWithRankings:
    """It is unrated, and only the caller and the organiser can see it."""
    return challenges.challenge(caller, body)


@router.get("/challenges", responses=refusals(403))
def list_challenges(caller: SignedIn, window: Paged) -> Page[TournamentWithRankings]:
    """The caller's own, newest first."""
    return challenges.list_challenges(caller, window)


@router.post("/challenges/{id}/cancel", responses=refusals(403, 404, 409))
def cancel_challenge(caller: SignedIn, id: Id) -> TournamentWithRankings:
    return challenges.cancel(caller, id)
