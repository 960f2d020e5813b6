"""Routes for friendlies: games between a person and a bot."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool

from arena.api.auth import SignedIn
from arena.api.errors import refusals
from arena.service import friendlies
from arena.service.friendlies import Visitor
from arena.shapes.friendlies import ChosenMove, Friendlies, Friendly, NewFriendly
from referee.records.format import Record

router = APIRouter(tags=["Play"], responses=refusals(404))
Since = Annotated[int, Query(ge=0, le=10**6, description="Frames that the caller already has.")]
_PAUSES = (0.01, 0.015, 0.025, 0.05, 0.05, 0.1, 0.25, 0.5, 0.5, 0.5)


async def once_answered(id: str, since: int) -> Friendly:
    """The game when the bot has replied, or after about two seconds. Waiting holds no thread."""
    for pause in _PAUSES:
        if not await run_in_threadpool(friendlies.is_waiting, id):
            break
        await asyncio.sleep(pause)
    return await run_in_threadpool(friendlies.show, id, since)


@router.get("/play", responses=refusals(401))
def list_friendlies(caller: SignedIn) -> Friendlies:
    return friendlies.list_friendlies(Visitor(caller.id))


@router.post("/play", status_code=201, responses=refusals(401, 409, 429))
def start_friendly(caller: SignedIn, body: NewFriendly) -> Friendly:
    """An unrated game, in which the caller has seat 0."""
    return friendlies.show(friendlies.start(Visitor(caller.id), body))


@router.get("/play/{id}")
async def show_friendly(id: str, since: Since = 0) -> Friendly:
    """If the bot is to play, it waits up to two seconds for that."""
    return await once_answered(id, since)


@router.post("/play/{id}/moves", responses=refusals(409))
async def play_move(id: str, body: ChosenMove, since: Since = 0) -> Friendly:
    """Answers with the bot's replies, or after two seconds with the state `waiting`."""
    await run_in_threadpool(friendlies.play, id, body)
    return await once_answered(id, since)


@router.delete("/play/{id}", status_code=204)
def give_up_friendly(id: str) -> None:
    friendlies.give_up(id)


@router.get("/play/{id}/record", responses=refusals(409))
def read_friendly_record(id: str) -> Record:
    """Once the game is over."""
    return friendlies.read_record(id)
