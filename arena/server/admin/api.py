"""Routes for the arena itself: its health, its settings, pruning and erasure."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from arena.server.admin import actions, erasure, settings
from arena.server.admin.schemas import Erased, ErasedMany, Erasing, Health, Pruned, Pruning, Title
from arena.server.core.config.schemas import ShownConfig
from arena.server.core.schemas import Named
from arena.server.web.auth import Organiser
from arena.server.web.errors import refusals
from arena.server.web.parameters import BYTES, FILE_BODY, Id, WaitingChoice

router = APIRouter(tags=["Arena"])


@router.get("/health")
def show_health(authorization: Annotated[str, Header(include_in_schema=False)] = "") -> Health:
    """It needs no token. With the organiser's, `problem` names the folder and the worker."""
    return actions.health(authorization.partition(" ")[2])


@router.get("/config")
def read_config() -> ShownConfig:
    return settings.read_config()


@router.patch("/config", responses=refusals(401, 403, 409))
def change_config(
    caller: Organiser,
    changes: Annotated[dict[str, Any], Body(examples=[{"target": 15}])],
    waiting: WaitingChoice = None,
) -> ShownConfig:
    """The body holds the settings to change, by the names that `GET` shows."""
    return settings.change_config(caller, changes, waiting)


@router.delete("/users/{name}", responses=refusals(403, 404, 409))
def erase_user(caller: Organiser, name: str) -> Erased:
    """Their name, id, code and logs go for good. Their games stay, under placeholders."""
    return erasure.erase_user(caller, name)


@router.post("/erasures", responses=refusals(403, 409))
def erase_many(caller: Organiser, body: Erasing) -> ErasedMany:
    """The end of a year. All of them are erased, or if any is refused none."""
    return erasure.erase_many(caller, body)


@router.post("/tournaments/{id}/rename", responses=refusals(403, 404, 409))
def rename_tournament(caller: Organiser, id: Id, body: Named) -> Title:
    return erasure.rename_tournament(caller, id, body.name)


@router.post("/prune", responses=refusals(403))
def prune(caller: Organiser, body: Pruning) -> Pruned:
    return actions.prune(caller, body)


@router.get(
    "/config.toml",
    response_class=Response,
    responses=refusals(403) | {200: {"content": {"application/toml": BYTES}}},
)
def export_config() -> Response:
    headers = {"Content-Disposition": 'attachment; filename="config.toml"'}
    return Response(settings.export_config(), headers=headers, media_type="application/toml")


@router.post("/config.toml", responses=refusals(403, 409), openapi_extra=FILE_BODY)
async def import_config(
    request: Request, caller: Organiser, waiting: WaitingChoice = None
) -> ShownConfig:
    """The body is the file. Settings that it leaves out stay as they are."""
    return await run_in_threadpool(settings.import_config, caller, await request.body(), waiting)
