"""One shape for every failure: {"error": {"code": ..., "message": ...}}."""

import errno
import json
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from arena.i18n import word
from arena.server.core import errors
from arena.server.web.envelope import BodyTooLarge
from arena.words.errors import ArenaError
from referee.messages import Message, sentences

_STATUSES: dict[type[ArenaError], int] = {
    errors.UnauthenticatedError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.TooManyError: 429,
    errors.UnavailableError: 503,
    ArenaError: 422,
}
_CODES = {
    400: ("malformed", "The body cannot be read."),
    401: ("unauthenticated", "The token is missing, wrong or revoked."),
    403: ("forbidden", "The caller may not do this."),
    404: ("not_found", "There is no such thing."),
    405: ("method_not_allowed", "The route does not take this method."),
    409: ("conflict", "It cannot be done as things stand."),
    413: ("too_large", "The body is over the size limit."),
    422: ("invalid", "A value is not acceptable."),
    429: ("too_many", "The caller is over a rate limit, or the arena is busy; see Retry-After."),
    500: ("internal", "The arena itself failed. Its log has the cause."),
    503: ("unavailable", "The database is not answering; try again."),
}
_HTTP_FAILURES = {
    400: Message("http_400", "The request cannot be read: {detail}"),
    404: Message("http_404", "Nothing is at this address."),
    405: Message("http_405", "This address does not take that method."),
}


class Cause(BaseModel):
    code: str = Field(description="For programs: one word for each status.")
    message: str = Field(description="For people: the cause and the way out, by Accept-Language.")
    detail: dict[str, Any] = Field(description="The message's own `code` and `arguments`.")


class ErrorBody(BaseModel):
    error: Cause


class Failure(NamedTuple):
    status: int
    code: str
    message: Message
    headers: Mapping[str, str]


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for its OpenAPI description."""
    return {status: {"model": ErrorBody, "description": _CODES[status][1]} for status in statuses}


def describe(error: Exception) -> Failure:
    status, message, headers = (
        500,
        Message("arena_failed", "The arena itself failed. Its log has the cause."),
        {},
    )
    if isinstance(error, ArenaError):
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        message = error.message
    elif isinstance(error, RequestValidationError):
        status, message = 422, sentences(*map(invalid_parameter, error.errors()[:5]))
    elif isinstance(error, BodyTooLarge):
        status, message = error.status_code, error.message
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
        message = _HTTP_FAILURES[status if status in (404, 405) else 400].having(
            detail=error.detail
        )
    elif isinstance(error, ClientDisconnect):
        status, message = 400, Message("request_cut_off", "The request was cut off.")
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        status, message = (
            503,
            Message(
                "web_disk_full",
                "The disk of the arena's web server is full. Tell the organiser, and try again.",
            ),
        )

    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, errors.TooManyError):
        headers["Retry-After"] = str(error.retry_after)
    return Failure(status, _CODES.get(status, _CODES[400])[0], message, headers)


def invalid_parameter(problem: Mapping[str, Any]) -> Message:
    where = ".".join(str(part) for part in problem["loc"][1:] if isinstance(part, str))
    return errors.invalid_value(where or problem["loc"][0], problem)


def handle_errors(app: FastAPI, page: Callable[[Request, Failure], Response] | None = None) -> None:
    """Answer failures in JSON; outside /api/, with `page` if there is one."""

    def answer(request: Request, error: Exception) -> Response:
        failure = describe(error)
        if page is not None and not request.scope["path"].startswith("/api/"):
            return page(request, failure)
        # json.dumps escapes the lone surrogates that a message may quote.
        said = {"message": word(failure.message), "detail": failure.message.as_json()}
        body = json.dumps({"error": {"code": failure.code, **said}})
        return Response(body, failure.status, failure.headers, "application/json")

    for kind in (ArenaError, RequestValidationError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, answer)
