"""Who may pass. Every route is closed by default, so that privacy holds on a new one by itself."""

import re
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param

from arena.server.core.config.schemas import Config
from arena.server.core.errors import UnauthenticatedError
from arena.server.people.auth import MEMBERS_ONLY, authenticate, identify, reader
from arena.server.people.schemas import Caller
from arena.server.play.friendlies import admit_to_game
from arena.server.play.queries import Visitor
from arena.server.web.envelope import PREFIX
from arena.server.web.request import page_request

_bearer = HTTPBearer(scheme_name="token", description="A user's token.", auto_error=False)
# The ways in, and what tools fetch with no token. None of them shows a person, a bot or a game.
_OPEN = {
    f"{PREFIX}/config",  # `arena login` checks the address with it
    f"{PREFIX}/health",
    f"{PREFIX}/join",
    "/join",
    "/referee.proto",
    "/sign-in",
    "/sign-in/link",
    "/sign-in/owner",
    "/sign-out",
}
_OPEN_BELOW = ("/language/", "/learn/sdk/")
_FRIENDLY = re.compile(rf"(?:{PREFIX})?/play/([0-9a-f]+)")


_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def _signed_in(http: Request, bearer: _Bearer) -> Caller:
    """By a token in the API, and by the cookie on the site."""
    if not http.scope["path"].startswith(PREFIX):
        return page_request(http).signed_in()
    return authenticate(bearer.credentials if bearer else None)


SignedIn = Annotated[Caller, Depends(_signed_in)]


def _organiser(caller: SignedIn) -> Caller:
    caller.require_organiser()
    return caller


Organiser = Annotated[Caller, Depends(_organiser)]


def _staff(caller: SignedIn) -> Caller:
    caller.require_staff()
    return caller


Staff = Annotated[Caller, Depends(_staff)]


async def admit_reader(request: Request) -> None:
    """Note who reads, and in which zone. Where only members may read, refuse anyone else."""
    path = request.scope["path"]
    if (path in _OPEN or path.startswith(_OPEN_BELOW)) and request.method in ("GET", "POST"):
        return
    caller, config = await run_in_threadpool(_admit, request)
    reader.set(caller)  # here, on the request's own task, so that its threads inherit it
    request.state.arena_zone = config.zone


def _admit(http: Request) -> tuple[Caller | None, Config]:
    """A cookie counts in the API too, since pages link to its downloads, but only to read."""
    path, only_reads = http.scope["path"], http.method in ("GET", "HEAD")
    is_api, request = path.startswith(PREFIX), page_request(http)
    token = get_authorization_scheme_param(http.headers.get("authorization"))[1] * is_api
    by_cookie = not token and (only_reads or not is_api)
    holder, config = identify(token)
    caller = request.caller if by_cookie else holder
    if caller is None and config.readers == "members":
        if not token:
            raise UnauthenticatedError(MEMBERS_ONLY)
        authenticate(token)  # which raises the cause
    if game := _FRIENDLY.match(path):
        guest = Visitor(None, request.browser if by_cookie else None)
        admit_to_game(game[1], Visitor(caller.id) if caller else guest, only_reads)
    return caller, config
