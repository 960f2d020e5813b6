"""Who is looking at a page, and in which language."""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.datastructures import URL

from arena.server.core.errors import UnauthenticatedError, UnavailableError
from arena.server.people import sign_in
from arena.server.people.auth import MEMBERS_ONLY, token_hash
from arena.server.people.schemas import Caller
from arena.server.web.envelope import first_known
from arena.server.web.forms import Outcome, kept

_COOKIE_SECONDS = 180 * 24 * 3600
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@dataclass
class PageRequest:
    http: Request
    language: str
    caller: Caller | None
    session: str
    nonce: str
    """This browser's secret, which outlasts its sign-ins."""

    @property
    def browser(self) -> str:
        """What the arena may store to know this browser again."""
        return token_hash(self.nonce).hex()

    @property
    def form_key(self) -> str:
        """Other sites cannot know it, and one person's old tab cannot act as the next person."""
        return token_hash(f"{self.nonce} {self.caller and self.caller.id}").hex()

    @property
    def is_organiser(self) -> bool:
        return self.caller is not None and self.caller.is_organiser

    @property
    def is_staff(self) -> bool:
        return self.caller is not None and self.caller.is_staff

    @property
    def address(self) -> str:
        """Where this page can be fetched again. For a form, that is the page that it was on."""
        if self.http.method != "GET":
            return self.previous_page or "/"
        scope = self.http.scope
        return str((scope["raw_path"] + b"?" + scope["query_string"]).decode("latin-1").rstrip("?"))

    @property
    def previous_page(self) -> str | None:
        """The page of this site from which the request came, if the browser says."""
        origin = re.escape(self.http.headers.get("host", ""))
        found = re.fullmatch(f"https?://{origin}(/.*)", self.http.headers.get("referer", ""))
        if found is None or not _OWN_PATH.fullmatch(found[1]):
            return None
        return str(URL(found[1]).remove_query_params("sent"))

    @cached_property
    def sent(self) -> Outcome:
        """The outcome of the form that led to this page. It is empty if none did."""
        outcome = kept(f"{self.nonce} {self.http.query_params.get('sent')}")
        return outcome if outcome and outcome.session == self.session else Outcome()

    def signed_in(self) -> Caller:
        """The caller. A stranger is sent to sign in, and then back here."""
        if self.caller is None:
            # Asked again, so that a database that is down is not taken for a sign-out.
            self.caller = sign_in.session_owner(self.session)
        if self.caller is None:
            raise UnauthenticatedError(MEMBERS_ONLY)
        return self.caller

    def organiser(self) -> Caller:
        """The caller, who must be the organiser."""
        caller = self.signed_in()
        caller.require_organiser()
        return caller

    def change_session(self, session: str) -> None:
        """From a form, whose answer sets the cookie. The old one ends; "" only signs out."""
        sign_in.end(self.session)
        self.caller, self.session = sign_in.session_owner(session), session


def page_request(http: Request) -> PageRequest:
    """The same object for all who handle one request."""
    if not hasattr(http.state, "request"):
        caller = None
        if session := cookie(http, "session"):
            with suppress(UnavailableError):
                caller = sign_in.session_owner(session)
        nonce = cookie(http, "nonce") or secrets.token_hex(16)
        http.state.request = PageRequest(http, language_of(http), caller, session, nonce)
    request: PageRequest = http.state.request
    return request


Requested = Annotated[PageRequest, Depends(page_request)]


def own_path(path: str, otherwise: str = "/") -> str:
    """An address that a request asked to be sent to, unless it leads to another site."""
    return path if _OWN_PATH.fullmatch(path) else otherwise


def language_of(request: Request) -> str:
    """The one chosen with the switch, else the first that the browser lists and the site has."""
    listed = request.headers.get("accept-language", "")
    return first_known(f"{cookie(request, 'language')},{listed}")


def cookie(request: Request, name: str) -> str:
    return request.cookies.get(_cookie_name(request, name), "")


def set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    """An empty value deletes it. A session's goes when the browser is closed."""
    seconds = None if name == "session" else _COOKIE_SECONDS
    response.set_cookie(
        _cookie_name(request, name),
        value,
        max_age=seconds if value else 0,
        httponly=True,
        samesite="lax",
        secure=request.scope["scheme"] == "https",
    )


def _cookie_name(request: Request, name: str) -> str:
    """Browsers share cookies between the ports of a host, and two arenas may share one."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"arena_{name}_{port}" if port.isascii() and port.isdigit() else f"arena_{name}"
