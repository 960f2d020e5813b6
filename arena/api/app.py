"""The application with the JSON routes. `arena.web` adds the site to it."""

from collections.abc import Awaitable, Callable

from fastapi import Depends, FastAPI, Request

from arena.api import (
    bots,
    challenges,
    course,
    friendlies,
    languages,
    marks,
    operation,
    people,
    reviews,
    tournaments,
)
from arena.api.envelope import RELEASE, Envelope
from arena.api.errors import refusals

PREFIX = "/api/v1"
ROUTERS = (
    operation.router,
    languages.router,
    people.router,
    bots.router,
    tournaments.router,
    marks.router,
    challenges.router,
    course.router,
    friendlies.router,
    reviews.router,
)


def build_api(gate: Callable[[Request], Awaitable[None]]) -> FastAPI:
    """`gate` runs before every route, those that are added later too."""
    app = FastAPI(
        title="Escoba Arena",
        summary="Submit bots, run tournaments and read rankings.",
        version=RELEASE,
        dependencies=[Depends(gate)],
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # both of FastAPI's pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Envelope)
    for router in ROUTERS:
        app.include_router(router, prefix=PREFIX, responses=refusals(400, 401, 422, 503))
    return app
