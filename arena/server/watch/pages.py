"""The projector view: a page that asks for one scene after another."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from arena.api.parameters import Id
from arena.replay.page import felt, narrator_of, shown_game, tally
from arena.service import games, progress, reviews
from arena.service.story import tell_story
from arena.shapes.scenes import DecidingGame, Scene
from arena.web.rendering import page
from arena.web.visit import Visiting
from referee.records.format import parse_record

router = APIRouter()
_Number = Annotated[int, Query(ge=0, description="Past the last scene, it is the last.")]


@router.get("/tournaments/{id}/projector")
def projector_page(visit: Visiting, id: Id, scene: _Number = 0) -> Response:
    return page(visit, "projector.html", 200, **_scene(id, scene, visit.language))


@router.get("/live/tournaments/{id}/projector")
def projector_scene(visit: Visiting, id: Id, scene: _Number = 0) -> Response:
    return page(visit, "_scene.html", 200, **_scene(id, scene, visit.language))


def _scene(tournament: int, number: int, language: str) -> dict[str, Any]:
    # The state is read first: one that says "finished" must not come with a story that is not.
    now, story = progress.show_progress(tournament), tell_story(tournament)
    number = min(number, len(story) - 1)
    scene, starts = story[number], _starts_of_parts(story)
    return {
        "t": now,
        "scene": scene,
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
