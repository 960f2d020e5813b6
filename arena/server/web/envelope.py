"""What holds for every request: a cap on its body, its language, and a mark on its answer."""

from importlib.metadata import version

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as Event

from arena.i18n import LANGUAGES, reader_language
from referee.messages import Message

PREFIX = "/api/v1"
RELEASE = version("escoba-arena")
DEFAULT_BODY_BYTES = 256 * 1024
_LIMIT = "arena.body_limit"


class BodyTooLarge(HTTPException):
    """FastAPI turns any other error that is raised while it reads a body into a 400."""

    def __init__(self, limit: int) -> None:
        super().__init__(413)
        self.message = Message(
            "request_too_large", "The request is over the limit of {limit:,} bytes.", limit=limit
        )


def first_known(accept_language: str) -> str:
    """Of the languages that an Accept-Language header lists, the first that the arena has."""
    listed = (each.strip().lower()[:2] for each in accept_language.split(","))
    return next((language for language in listed if language in LANGUAGES), "en")


def allow_body(request: Request, size: int) -> None:
    """Raise the cap for this request, before its body is read."""
    request.scope[_LIMIT][0] = size


class Envelope:
    """Starlette's own limit is fixed for each route; an upload's depends on a stored setting."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        limit = scope[_LIMIT] = [DEFAULT_BODY_BYTES]  # a list, as routers may copy the scope
        received = 0
        reader_language.set(first_known(Headers(scope=scope).get("accept-language", "")))

        async def receive_capped() -> Event:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit[0]:
                raise BodyTooLarge(limit[0])
            return message

        async def send_marked(message: Event) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["arena-release"] = RELEASE
                # Or a download of someone's code could be had from the cache after they sign out.
                headers.setdefault("cache-control", "no-store")
            await send(message)

        await self.app(scope, receive_capped, send_marked)
