"""Joining, signing in and out, one's own password and token, and the choice of language."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import FormData

from arena.service import people, sign_in
from arena.service.errors import ConflictError, InvalidError
from arena.web.fields import text
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visit, Visiting, cookie, own_path, set_cookie
from arena.words.wording import LANGUAGES
from referee.messages import Message, sentences

router = page_router()
# A password is slow to hash on purpose. A flood of guesses must not hold up pages and uploads.
_hashing = ThreadPoolExecutor(2, "passwords")


@router.get("/sign-in")
def sign_in_page(visit: Visiting, back: str = "", unsent: bool = False) -> Response:
    """A sign-in link is /sign-in#SECRET. What follows a # reaches no server's log."""
    old = _old_cookie(visit)
    owner = sign_in.link_owner(old) if old else None
    return page(visit, "sign_in.html", back=back, unsent=unsent, owner=owner)


@router.post("/sign-in")
async def sign_in_with_password(visit: Visiting, form: Posted) -> Response:
    name, password = text(form, "name"), text(form, "password")
    await _enter(visit, lambda: sign_in.with_password(name, password, *_source(visit)))
    return go_to(own_path(text(form, "back"), "/organiser" if visit.is_organiser else "/account"))


@router.post("/sign-in/owner")
def link_owner(form: Posted) -> Response:
    """For sign-in.js: whose link this is, or null if it is used."""
    owner = sign_in.link_owner(text(form, "link"))
    return JSONResponse(owner and owner.name)


@router.post("/sign-in/link")
async def sign_in_with_link(visit: Visiting, form: Posted) -> Response:
    link, password = text(form, "link") or _old_cookie(visit), _new_password(form)
    await _enter(visit, lambda: sign_in.with_link(link, password, visit.browser))
    onward = own_path(text(form, "back"), "/organiser" if visit.is_organiser else "/account")
    is_token = link.rpartition("#")[2].startswith("user_")  # a link from before passwords
    chosen = Message("password_chosen", name=visit.signed_in().name)
    return go_to(onward, sentences(chosen, Message("old_link_holds_token") if is_token else None))


@router.post("/sign-out")
def sign_out(visit: Visiting, form: Posted) -> Response:
    visit.change_session("")
    onward = go_to(own_path(text(form, "back"), "/sign-in"), signed_out=True)
    onward.outcome.sets_session = True
    return onward


@router.get("/join")
def join_page(visit: Visiting) -> Response:
    """An invitation is /join#TOKEN."""
    return page(visit, "join.html")


@router.post("/join")
async def join(visit: Visiting, form: Posted) -> Response:
    if visit.caller:
        raise ConflictError(Message("already_signed_in", name=visit.caller.name))
    invitation, password = text(form, "invitation").rpartition("#")[2], _new_password(form)

    def join_and_sign_in() -> str:
        joined = people.join(invitation, text(form, "name"))
        return sign_in.with_link(joined.link, password, visit.browser)

    await _enter(visit, join_and_sign_in)
    return go_to("/account", Message("password_chosen", name=visit.signed_in().name))


@router.get("/account")
def account_page(visit: Visiting) -> Response:
    visit.signed_in()
    return page(visit, "account.html")


@router.post("/account/password")
async def change_password(visit: Visiting, form: Posted) -> Response:
    name, old, new = visit.signed_in().name, text(form, "password"), _new_password(form)
    await _enter(visit, lambda: sign_in.with_password(name, old, *_source(visit), new))
    return go_to("/account", Message("password_chosen", name=name))


@router.post("/account/token")
def make_token(visit: Visiting, form: Posted) -> Response:
    return go_to("/account", token=people.replace_own_token(visit.signed_in()))


@router.get("/language/{language}")
def choose_language(request: Request, language: str, back: str = "/") -> Response:
    response = go_to(own_path(back))
    set_cookie(request, response, "language", language if language in LANGUAGES else "")
    return response


async def _enter(visit: Visit, start_session: Callable[[], str]) -> None:
    await asyncio.wrap_future(_hashing.submit(lambda: visit.change_session(start_session())))


def _new_password(form: FormData) -> str:
    password = text(form, "new_password")
    sign_in.check_new_password(password)
    if password != text(form, "repeated"):
        raise InvalidError(Message("passwords_differ"))
    return password


def _source(visit: Visit) -> tuple[str, str]:
    return visit.browser, visit.request.client.host if visit.request.client else ""


def _old_cookie(visit: Visit) -> str:
    """Before passwords, the cookie held the same as the link. It may be all that its owner has."""
    return cookie(visit.request, "token")
