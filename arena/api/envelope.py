"""What holds for every request: its body is capped, and its answer says that this is an arena."""

from importlib.metadata import version

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

RELEASE = version("escoba-arena")
DEFAULT_BODY_BYTES = 256 * 1024
_LIMIT = "arena.body_limit"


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

        async def receive_capped() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit[0]:
                raise HTTPException(413, f"The request is over the limit of {limit[0]:,} bytes.")
            return message

        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"arena-release", RELEASE.encode())]
            await send(message)

        await self.app(scope, receive_capped, send_marked)
