"""The web server: the JSON API and the site in one application."""

import asyncio
import logging
import resource
import socket
from importlib import import_module
from importlib.util import find_spec

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope
from uvicorn.protocols.http.h11_impl import H11Protocol

from arena.machine.environment import Environment, server_urls
from arena.machine.home import Home
from arena.machine.ports import address, listen
from arena.server.core import doorbell
from arena.server.core.migrate import migrate
from arena.server.people.auth import set_organiser_token
from arena.server.web.auth import admit_reader
from arena.server.web.envelope import PREFIX, RELEASE, Envelope
from arena.server.web.errors import handle_errors, refusals
from arena.server.web.intake import Intake
from arena.server.web.rendering import STATIC_PACKAGES, error_page

FEATURES = (
    "admin",
    "languages",
    "people",
    "class_lists",
    "bots",
    "submissions",
    "tournaments",
    "assignments",
    "grading",
    "gradebooks",
    "similarity",
    "play",
    "watch",
    "manual",
)
"""In the order in which the API's description lists their routes."""


class _Assets(StaticFiles):
    """An address with a query is from `asset`, and changes when its file does."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if scope["query_string"]:
            response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


class _Http(H11Protocol):
    """Gives each request its socket, which knows when the last byte arrived."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = {**self.app_state, "socket": transport.get_extra_info("socket")}


def _routers(module: str) -> list[APIRouter]:
    """Those in each feature's module of this name, if it has one."""
    names = [f"arena.server.{feature}.{module}" for feature in FEATURES]
    found = [vars(import_module(name)) for name in names if find_spec(name)]
    return [each for held in found for each in held.values() if isinstance(each, APIRouter)]


def build_app(server: str | None = None) -> FastAPI:
    app = FastAPI(
        title="Escoba Arena",
        summary="Submit bots, run tournaments and read rankings.",
        version=RELEASE,
        dependencies=[Depends(admit_reader)],
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # both of FastAPI's pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Envelope)
    for router in _routers("api"):
        app.include_router(router, prefix=PREFIX, responses=refusals(400, 401, 422, 503))
    for router in _routers("pages"):
        app.include_router(router, include_in_schema=False)
    app.mount("/static", _Assets(packages=[(name, "static") for name in STATIC_PACKAGES]))
    app.add_middleware(Intake, server)
    handle_errors(app, error_page)
    return app


def serve(host: str, port: int) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.INFO)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)  # a class's rush passes 1,024
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    listener = listen(host, port, "--port")
    migrate(server_urls()[0])
    set_organiser_token(Home().organiser_token())
    doorbell.sender()
    logging.getLogger(__name__).info("Serving http://%s", address(host, listener.getsockname()[1]))
    config = uvicorn.Config(
        build_app(address(socket.gethostname(), listener.getsockname()[1])),
        http=_Http,
        log_config=None,
        access_log=False,  # spectators would drown the log
        server_header=False,
        forwarded_allow_ips=Environment().trusted_proxies,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])
