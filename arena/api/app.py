"""The web application: the JSON routes and the site."""

from fastapi import APIRouter, FastAPI

from arena.api.envelope import RELEASE, Envelope
from arena.api.errors import handle_errors, refusals
from arena.service.callers import set_organiser_token
from arena.settings import organiser_token, server_urls
from arena.store.migrate import migrate

PREFIX = "/api/v1"
ROUTERS: list[APIRouter] = []


def create_app() -> FastAPI:
    """Make the database ready, and return the application to serve."""
    migrate(server_urls()[0])
    set_organiser_token(organiser_token())
    return build_app()


def build_app() -> FastAPI:
    app = FastAPI(
        title="Escoba Arena",
        summary="Submit bots, run tournaments and read rankings.",
        version=RELEASE,
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # both of FastAPI's pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Envelope)
    for router in ROUTERS:
        app.include_router(router, prefix=PREFIX, responses=refusals(422, 503))
    handle_errors(app)
    return app
