"""A game's replay, the coach's reviews, and the projector, which asks for scene after scene."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.concurrency import run_in_threadpool

from arena.replay.narration import side_names
from arena.replay.page import CARD_NAMES, VIEWER_FILES, felt, narrator_of, shown_game, tally, viewer
from arena.replay.reviews import THEME_WORDS
from arena.server.bots.actions import present_name
from arena.server.core.errors import ForbiddenError, TooManyError
from arena.server.tournaments import games, progress
from arena.server.watch import reviews
from arena.server.watch.api import GamesRecord
from arena.server.watch.projector import owners_in, scenes_of
from arena.server.watch.scenes import DecidingGame, Scene
from arena.server.web.parameters import Id
from arena.server.web.rendering import json_response, page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router
from referee.records.format import Record, parse_record

router = page_router()

_Number = Annotated[int, Query(ge=0, description="Past the last scene, it is the last.")]


@router.get("/games/{id}")
def replay_page(request: Requested, id: str) -> Response:
    record = parse_record(games.read_record(id))
    review = f"/games/{record.id}/coach" if reviews.is_on() else None
    noted = reviews.read_notes(request.caller, record).notes
    return page(
        request,
        "replay.html",
        record=record,
        sides=side_names(record),
        seatings=other_seatings(record),
        viewer=viewer(record, request.language, review, noted),
        files=VIEWER_FILES,
    )


def other_seatings(record: Record) -> list[tuple[str, str]]:
    """The other games of its block: each one's id, and who leads in it."""
    if record.deal is None or record.deal.attempt is not None:  # no deal is played twice
        return []
    names = side_names(record)
    rotation = record.game % len(names)
    match, first = record.id.rpartition("-")[0], record.game - rotation
    return [
        (f"{match}-{first + other}", names[(other - rotation) % len(names)])
        for other in range(len(names))
        if other != rotation
    ]


@router.get("/games/{id}/coach")
async def game_review(record: GamesRecord) -> Response:
    return json_response(await reviews.of_game(record))


@router.get("/live/bots/{name}/coach")
async def bot_review(request: Requested, name: str) -> Response:
    try:
        review = await reviews.of_bot(await run_in_threadpool(present_name, name))
    except TooManyError:
        review = None
    except ForbiddenError:  # turned off since the page was opened
        return Response(" ", media_type="text/html")
    values = {
        "name": name,
        "review": review,
        "themes": THEME_WORDS,
        "card_names": CARD_NAMES,
        "every": 5,
    }
    return await run_in_threadpool(lambda: page(request, "_bot_review.html", 200, **values))


@router.get("/tournaments/{id}/projector")
def projector_page(request: Requested, id: Id, scene: _Number = 0) -> Response:
    return page(request, "projector.html", 200, **_scene(id, scene, request.language))


@router.get("/live/tournaments/{id}/projector")
def projector_scene(request: Requested, id: Id, scene: _Number = 0) -> Response:
    return page(request, "_scene.html", 200, **_scene(id, scene, request.language))


def _scene(tournament: int, number: int, language: str) -> dict[str, Any]:
    # The state is read first: one that says "finished" must not come with a story that is not.
    now, story = progress.show_progress(tournament), scenes_of(tournament, not number)
    number = min(number, len(story) - 1)
    scene, starts = story[number], _starts_of_parts(story)
    return {
        "t": now,
        "scene": scene,
        "owners": owners_in(tournament),
        "number": number,
        "last": len(story) - 1,
        "part_before": max((start for start in starts if start < number), default=0),
        "part_after": min((start for start in starts if start > number), default=len(story) - 1),
        "game": _game(tournament, scene, language) if isinstance(scene, DecidingGame) else None,
    }


def _starts_of_parts(story: Sequence[Scene]) -> list[int]:
    """A part is a run of scenes of one kind with one title."""
    parts = [(scene.kind, scene.title) for scene in story]
    return [at for at in range(1, len(parts)) if parts[at] != parts[at - 1]]


def _game(tournament: int, scene: DecidingGame, language: str) -> dict[str, object] | None:
    if not (id := games.deciding_game(tournament, scene.tie)):
        return None
    record = parse_record(games.read_record(id))
    return {
        "id": id,
        "shown": shown_game(record, language),
        "felt": felt(language),
        "tally": tally(narrator_of(record, language), language),
        "review": f"/games/{id}/coach" if reviews.is_on() else None,
    }
