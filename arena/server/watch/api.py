"""Routes for the coach's reviews, and for the bots' own notes."""

from typing import Annotated

from fastapi import APIRouter, Depends

from arena.replay.reviews import ReviewedBot, ReviewedGame
from arena.replay.schemas import Notes
from arena.server.tournaments import games
from arena.server.watch import reviews
from arena.server.web.auth import SignedIn
from arena.server.web.errors import refusals
from referee.records.format import Record, parse_record

router = APIRouter(tags=["Coach"], responses=refusals(404))

COACHED = refusals(403, 429)


def _record(id: str) -> Record:
    return parse_record(games.read_record(id))


GamesRecord = Annotated[Record, Depends(_record)]


@router.get("/games/{id}/review", responses=COACHED)
async def review_game(record: GamesRecord) -> ReviewedGame:
    """Each play's alternatives, judged from what its seat could see."""
    return await reviews.of_game(record)


@router.get("/games/{id}/notes", responses=refusals(401))
def read_notes(caller: SignedIn, record: GamesRecord) -> Notes:
    return reviews.read_notes(caller, record)


@router.get("/bots/{name}/review", responses=COACHED)
async def review_bot(name: str) -> ReviewedBot:
    return await reviews.of_bot(name)
