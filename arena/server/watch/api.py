"""Routes for the coach's reviews, and for the bots' own notes."""

from typing import Annotated

from fastapi import APIRouter, Depends

from arena.api.auth import SignedIn
from arena.api.errors import refusals
from arena.service import friendlies, games, notes, reviews
from arena.shapes.notes import Notes
from arena.shapes.reviews import Hint, ReviewedBot, ReviewedGame
from referee.records.format import Record, parse_record
from referee.rules import Turn

router = APIRouter(tags=["Coach"], responses=refusals(404))
_COACHED = refusals(403, 429)


def _record(id: str) -> Record:
    return parse_record(games.read_record(id))


def _friendlys_record(id: str) -> Record:
    return friendlies.read_record(id)


def _persons_turn(id: str) -> Turn:
    return friendlies.persons_turn(id)


GamesRecord = Annotated[Record, Depends(_record)]
FriendlysRecord = Annotated[Record, Depends(_friendlys_record)]


@router.get("/games/{id}/review", responses=_COACHED)
async def review_game(record: GamesRecord) -> ReviewedGame:
    """Each play's alternatives, judged from what its seat could see."""
    return await reviews.of_game(record)


@router.get("/games/{id}/notes", responses=refusals(401))
def read_notes(caller: SignedIn, record: GamesRecord) -> Notes:
    return notes.read_notes(caller, record)


@router.get("/bots/{name}/review", responses=_COACHED)
async def review_bot(name: str) -> ReviewedBot:
    return await reviews.of_bot(name)


@router.get("/play/{id}/hint", responses=_COACHED | refusals(409))
async def hint_at_move(turn: Annotated[Turn, Depends(_persons_turn)]) -> Hint:
    return await reviews.hint(turn)


@router.get("/play/{id}/review", responses=_COACHED | refusals(409))
async def review_friendly(record: FriendlysRecord) -> ReviewedGame:
    """Once the game is over."""
    return await reviews.of_game(record)
