"""Routes for bots."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from arena.machine.environment import Environment
from arena.server.assignments import entering
from arena.server.assignments.api import ToAssignment
from arena.server.assignments.schemas import Activated
from arena.server.bots import actions
from arena.server.bots.schemas import Bot, BotWithVersions, Logs, RemoteBot
from arena.server.core.schemas import Named, Page
from arena.server.web.auth import SignedIn
from arena.server.web.errors import refusals
from arena.server.web.parameters import BYTES, Id, Paged

router = APIRouter(tags=["Bots"])

OWNERS = refusals(401, 403, 404)


@router.get("/bots")
def list_bots(window: Paged) -> Page[Bot]:
    return actions.list_bots(window)


@router.get("/bots/{name}", responses=refusals(404))
def show_bot(name: str) -> BotWithVersions:
    return actions.show_bot(name)


@router.post("/bots/{name}/retire", responses=OWNERS)
def retire_bot(caller: SignedIn, name: str) -> Bot:
    return actions.retire(caller, name)


@router.post("/bots/{name}/activate", responses=OWNERS | refusals(409))
def activate_version(caller: SignedIn, name: str, to: ToAssignment = None) -> Activated:
    """`name` is `name@version`, or a name alone for the version that was active last."""
    return entering.activate(caller, name, to)


@router.get("/bots/{name}/logs", responses=OWNERS)
def read_logs(caller: SignedIn, name: str) -> Logs:
    """`name` may be `name@version`."""
    return actions.read_logs(caller, name)


@router.get(
    "/bots/{name}/versions/{version}/archive",
    response_class=Response,
    responses={**OWNERS, 200: {"content": {"application/zip": BYTES}}},
)
def read_archive(caller: SignedIn, name: str, version: Id) -> Response:
    return StreamingResponse(actions.read_code(caller, name, version), media_type="application/zip")


@router.post("/remote-bots", status_code=201, responses=refusals(401, 403, 409))
def register_remote_bot(request: Request, caller: SignedIn, body: Named) -> RemoteBot:
    """Registering a bot again replaces its token."""
    bot = actions.register_remote(caller, body.name)
    if address := Environment().referee_address:
        # A referee that listens everywhere is wherever the caller found this server.
        host = request.url.netloc.removesuffix(f":{request.url.port}")
        bot.referee = address.replace("0.0.0.0", host).replace("[::]", host)
    return bot


@router.post("/bots/{name}/rename", responses=refusals(403, 404, 409))
def rename_bot(caller: SignedIn, name: str, body: Named) -> Bot:
    return actions.rename(caller, name, body.name)
