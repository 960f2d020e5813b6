"""Routes for the arena itself: its health, its settings and its queue."""

from typing import Annotated, Any

from fastapi import APIRouter, Body

from arena.api.auth import Organiser
from arena.api.errors import refusals
from arena.api.parameters import WaitingChoice
from arena.service import config, progress
from arena.shapes.config import ShownConfig
from arena.shapes.operation import Health, Queue

router = APIRouter(tags=["Arena"])


@router.get("/health")
def show_health() -> Health:
    return progress.health()


@router.get("/config")
def read_config() -> ShownConfig:
    return config.read_config()


@router.patch("/config", responses=refusals(401, 403, 409))
def change_config(
    caller: Organiser,
    changes: Annotated[dict[str, Any], Body(examples=[{"target": 15}])],
    waiting: WaitingChoice = None,
) -> ShownConfig:
    """The body holds the settings to change, by the names that `GET` shows."""
    return config.change_config(caller, changes, waiting)


@router.get("/queue", responses=refusals(401, 403))
def show_queue(caller: Organiser) -> Queue:
    return progress.show_queue(caller)
