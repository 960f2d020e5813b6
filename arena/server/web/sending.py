"""Refuses forms from elsewhere, and makes every form safe to send twice, and to reload.

A form carries a random `once`. That and the form's content name a receipt. The first request with
a receipt is acted on, and any other is given the first one's outcome. Every outcome is a redirect:
onward if all went well, and else back to the form, with the refusal and all that was typed.
"""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from io import BufferedReader
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from starlette.datastructures import URL, FormData

from arena.server.core import errors
from arena.server.core.database import transaction
from arena.server.people.auth import token_hash
from arena.server.web import queries
from arena.server.web.errors import invalid_parameter
from arena.server.web.forms import FieldError, Onward, Outcome, as_for_the_api, keep, kept
from arena.server.web.request import PageRequest, Requested, cookie, page_request, set_cookie
from arena.words.errors import ArenaError
from referee.messages import Message

_Handler = Callable[[Request], Coroutine[Any, Any, Response]]
_Admit = Callable[[PageRequest], Awaitable[None]]
_Endpoint = TypeVar("_Endpoint", bound=Callable[..., Any])
_LONGEST_KEPT, _LONGEST_FROM_A_STRANGER = 2_000_000, 4000
_LIMITS = {"max_files": 1, "max_fields": 5000}
_SECRET_FIELDS = ("link", "password", "new_password", "repeated")
_OUT_OF_DATE = Message(
    "form_out_of_date",
    "This form was out of date, or came from another site, so nothing was done. Check it and send "
    "it again.",
)
_SENT_BEFORE = Message(
    "form_outcome_unknown",
    "This form had already been sent, and may have taken effect. Check that before you send it "
    "again.",
)
_admissions: dict[Callable[..., Any], _Admit] = {}
_being_answered: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


def page_router() -> APIRouter:
    """A router for pages. Its POST routes answer with `go_to`, or raise an `ArenaError`.

    One that is tagged "script" is checked likewise, but neither remembered nor redirected.
    """
    return APIRouter(route_class=_FormRoute, dependencies=[Depends(_check_key)])


async def _check_key(request: Requested) -> None:
    if request.http.method == "POST":
        key = str(request.http.state.form.get("key"))
        if not secrets.compare_digest(key.encode(errors="replace"), request.form_key.encode()):
            if request.session:
                await run_in_threadpool(request.signed_in)  # it may have ended
            raise errors.ForbiddenError(_OUT_OF_DATE)


def before_reading(admit: _Admit) -> Callable[[_Endpoint], _Endpoint]:
    """For a form with a file: `admit` may refuse it unread, or raise the cap on its size."""

    def register(endpoint: _Endpoint) -> _Endpoint:
        _admissions[endpoint] = admit
        return endpoint

    return register


class _AsForTheApi(Request):
    """What FastAPI reads a route's `Posted` values from."""

    async def form(self, **limits: float) -> FormData:  # type: ignore[override]
        return cast(FormData, self.state.values)


class _FormRoute(APIRoute):
    def get_route_handler(self) -> _Handler:
        handle = super().get_route_handler()

        async def act(http: Request) -> Response:
            form = http.state.form = await http.form(**_LIMITS)
            http.state.values = as_for_the_api(form, form if self.body_field else ())
            try:
                return await handle(_AsForTheApi(http.scope, http.receive))
            except RequestValidationError as error:
                raise errors.InvalidError(invalid_parameter(error.errors()[0])) from None

        async def answer(http: Request) -> Response:
            if http.method != "POST":
                return await handle(http)
            if http.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
                raise errors.ForbiddenError(_OUT_OF_DATE)
            request = await run_in_threadpool(page_request, http)
            try:
                if "script" in self.tags:
                    return await act(http)
                return await _answer_once(request, act, _admissions.get(self.endpoint))
            finally:
                await http.close()

        return answer


async def _answer_once(request: PageRequest, handle: _Handler, admit: _Admit | None) -> Response:
    try:
        if admit:
            await admit(request)
    except ArenaError as error:
        return _refuse(request, error, FormData())

    form = await request.http.form(**_LIMITS)
    number = await run_in_threadpool(_receipt_number, request, form)
    receipt = f"{request.nonce} {number}"
    async with _being_answered.setdefault(receipt, asyncio.Lock()):
        if earlier := kept(receipt):
            return _redirect(request, number, earlier)
        if not await run_in_threadpool(_claim, receipt):  # the arena has restarted since
            return _refuse(request, errors.ConflictError(_SENT_BEFORE), form)
        try:
            response = await handle(request.http)
        except ArenaError as error:
            await run_in_threadpool(_release, receipt)
            return _refuse(request, error, form)
        if isinstance(response, Onward):
            return _keep(request, number, response.outcome)
        await run_in_threadpool(_release, receipt)
        return response


def _receipt_number(request: PageRequest, form: FormData) -> str:
    """The same for two requests only if they send one form with the same content."""
    if not form.get("once"):
        return secrets.token_hex(16)
    content = [(request.http.url.path, "")]
    for name, value in form.multi_items():
        if isinstance(value, str):
            content.append((name, value))
        elif value.filename:
            digest = hashlib.file_digest(cast(BufferedReader, value.file), "sha256").hexdigest()
            content.append((name, f"{value.filename} {digest}"))
            value.file.seek(0)
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:32]


def _refuse(request: PageRequest, error: ArenaError, form: FormData) -> Response:
    """Back to the form. Where that cannot be, the error is raised again, for the error page."""
    page = request.previous_page
    cannot_show = errors.UnavailableError | errors.UnauthenticatedError
    if page is None or not cookie(request.http, "nonce") or isinstance(error, cannot_show):
        raise error
    typed: dict[str, list[str]] = {}
    for name, value in form.multi_items():
        if isinstance(value, str) and name not in _SECRET_FIELDS:
            typed.setdefault(name, []).append(value)
    if len(str(typed)) > (_LONGEST_KEPT if request.caller else _LONGEST_FROM_A_STRANGER):
        typed = {}
    said, field = error.message, error.field if isinstance(error, FieldError) else None
    if said.code == "invalid_value" and said.arguments["name"] in form:
        field, said = str(said.arguments["name"]), cast(Message, said.arguments["rule"])
    outcome = Outcome(page, refusal=said, refused_field=field, typed=typed)
    return _keep(request, secrets.token_hex(16), outcome)


def _keep(request: PageRequest, number: str, outcome: Outcome) -> Response:
    outcome.session = request.session
    outcome.sets_session |= request.session != cookie(request.http, "session")
    keep(f"{request.nonce} {number}", outcome)
    return _redirect(request, number, outcome)


def _redirect(request: PageRequest, number: str, outcome: Outcome) -> Response:
    address = URL(outcome.location)
    if outcome.is_shown:
        address = address.include_query_params(sent=number)
    response = RedirectResponse(address, 303)
    if outcome.sets_session:
        set_cookie(request.http, response, "session", outcome.session)
        set_cookie(request.http, response, "token", "")  # of a release before passwords
    return response


def _claim(receipt: str) -> bool:
    """True only the first time."""
    with transaction() as connection:
        return queries.add_sent_form(connection, token_hash(receipt))


def _release(receipt: str) -> None:
    """Let the form be sent again."""
    with transaction() as connection:
        queries.remove_sent_form(connection, token_hash(receipt))
