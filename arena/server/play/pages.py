"""What the scripts at the table ask for: a friendly's moves, and the coach's reviews.

These are the API's operations, for a browser, which signs in with a cookie.
"""

from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from arena.api.friendlies import Since, once_answered
from arena.api.reviews import FriendlysRecord, GamesRecord
from arena.service import friendlies, reviews
from arena.service.errors import ConflictError, ForbiddenError, InvalidError, TooManyError
from arena.service.former_names import present_name
from arena.shapes.friendlies import ChosenMove, Friendly
from arena.shapes.reviews import THEME_WORDS
from arena.shapes.shape import Shape, Worded
from arena.web.fields import filled_in, validated
from arena.web.rendering import HEADERS, page
from arena.web.visit import Posted, Visiting
from referee.messages import Message

router = APIRouter()


class _Reply(Shape):
    """An illegal choice is part of learning the game, and so no HTTP error."""

    game: Friendly | None = None
    refusal: Worded | None = None


@router.get("/play/{id}/state")
async def friendly_state(id: str, since: Since = 0) -> Response:
    return _json(_Reply(game=await once_answered(id, since)))


@router.post("/play/{id}/moves")
async def play_move(id: str, form: Posted, since: Since = 0) -> Response:
    chosen = validated(ChosenMove, filled_in(form, ChosenMove))
    refusal: Message | None = None
    try:
        with suppress(ConflictError):  # sent twice, or from an old tab: the page must catch up
            await run_in_threadpool(friendlies.play, id, chosen)
    except InvalidError as error:
        refusal = error.message
    return _json(_Reply(game=await once_answered(id, since), refusal=refusal))


@router.get("/play/{id}/hint")
async def hint_at_move(id: str) -> Response:
    try:
        return _json(await reviews.hint(await run_in_threadpool(friendlies.persons_turn, id)))
    except (ConflictError, ForbiddenError, TooManyError) as error:
        return _json(_Reply(refusal=error.message))


@router.get("/play/{id}/coach")
async def friendly_review(record: FriendlysRecord) -> Response:
    return _json(await reviews.of_game(record))


@router.get("/games/{id}/coach")
async def game_review(record: GamesRecord) -> Response:
    return _json(await reviews.of_game(record))


@router.get("/live/bots/{name}/coach")
async def bot_review(visit: Visiting, name: str) -> Response:
    try:
        review = await reviews.of_bot(await run_in_threadpool(present_name, name))
    except TooManyError:
        review = None
    except ForbiddenError:  # turned off since the page was opened
        return Response(" ", media_type="text/html")
    values = {"name": name, "review": review, "themes": THEME_WORDS, "every": 5}
    return await run_in_threadpool(lambda: page(visit, "_bot_review.html", 200, **values))


def _json(shape: Shape) -> Response:
    return Response(shape.model_dump_json(), headers=HEADERS, media_type="application/json")
