"""The commands' side of the HTTP API: which arena, with which token, and what went wrong."""

import json
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from arena.i18n import reader_language
from arena.machine.home import Home
from arena.machine.ports import is_loopback, reachable
from arena.server.core.schemas import Page
from arena.words.errors import ArenaError, UsageError
from referee.messages import Message, verbatim

Reply = TypeVar("Reply", bound=BaseModel)
PAGE = 1000
_TIMEOUT = httpx.Timeout(120, connect=10)


class UnreachableError(ArenaError):
    """The arena or its database is not answering. One who waits may try again."""

    def __init__(self, message: Message, answered: bool = False) -> None:
        super().__init__(message)
        self.answered = answered


class RefusedError(ArenaError):
    """The arena answered, and said no."""

    def __init__(self, message: Message, status: int) -> None:
        super().__init__(message)
        self.status = status


class InvalidRequestError(RefusedError, UsageError):
    """The arena could make no sense of what was asked."""


class Client:
    """Paths are below /api/v1. Parameters that are None are left out.

    A reply is read as the schema that is named, as in `get(Tournament, "/tournaments/7")`.
    `authority` is the file of the one authority to trust, if the arena has its own.
    """

    def __init__(self, url: str, token: str | None = None, authority: Path | None = None) -> None:
        self.url = dialled = clean_url(url)
        self.authority = authority
        own = Home().serving() if self.url.startswith("https:") else None
        if own and own.tls and own.inner_url and clean_url(own.url) == self.url:
            dialled = own.inner_url
            self.authority = Path(own.tls.authority) if own.tls.authority else None
        token = self.token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise UsageError(
                "token_characters", "The token holds characters that no token has. Copy it again."
            )
        address = httpx.URL(dialled)
        headers = {"Accept-Language": reader_language.get()}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        # Redirects are not followed, so plain HTTP never needs the slow certificates.
        verify = address.scheme == "https" and (
            _trusting(authority) if authority else httpx.create_ssl_context()
        )
        try:
            self._http = httpx.Client(
                base_url=f"{dialled}/api/v1",
                headers=headers,
                timeout=_TIMEOUT,
                trust_env=not is_loopback(reachable(address.host)),  # no proxy can reach it
                verify=verify,
            )
        except (ValueError, httpx.InvalidURL):  # as for GNOME's ALL_PROXY=socks://...
            raise UsageError(
                "proxy_unreadable",
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Make it begin "
                "with http://, https:// or socks5://, or unset it.",
            ) from None

    def get(self, schema: type[Reply], path: str, /, **params: Any) -> Reply:
        return read_reply(schema, self.request("GET", path, params=params))

    def post(self, schema: type[Reply], path: str, body: object = None) -> Reply:
        return self.send(schema, "POST", path, body)

    def send(
        self, schema: type[Reply], method: str, path: str, body: object = None, /, **params: Any
    ) -> Reply:
        """Send `body` as JSON."""
        content = None if body is None else json.dumps(body)
        headers = {} if body is None else {"Content-Type": "application/json"}
        return read_reply(
            schema, self.request(method, path, params=params, content=content, headers=headers)
        )

    def upload(self, schema: type[Reply], path: str, content: bytes, /, **params: Any) -> Reply:
        """Post a file as the request's body."""
        return read_reply(schema, self.request("POST", path, params=params, content=content))

    def items(self, schema: type[Reply], path: str, /, **params: Any) -> Iterator[Reply]:
        """Every item of a paged list."""
        offset = 0
        while True:
            page = self.get(Page[schema], path, **params, limit=PAGE, offset=offset)  # type: ignore[valid-type]
            yield from page.items
            offset += len(page.items)
            if offset >= page.total or not page.items:
                return

    def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self.stream(method, path, **options) as response:
            response.read()
        return response

    @contextmanager
    def stream(
        self, method: str, path: str, params: dict[str, Any] | None = None, **options: Any
    ) -> Iterator[httpx.Response]:
        """A successful response whose body is still to be read."""
        given = {key: value for key, value in (params or {}).items() if value is not None}
        try:
            with self._http.stream(method, path, params=given, **options) as response:
                self._check(response)
                yield response
        except httpx.ConnectError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise ArenaError(
                    "certificate_not_trusted",
                    "The certificate of {url} is not trusted here ({cause}). If the arena has its "
                    "own authority, get that file from the organiser or from the site's Learn "
                    "page, and run `arena login {url} --authority FILE`.",
                    url=self.url,
                    cause=str(error).partition("failed: ")[2].partition(" (_ssl")[0],
                ) from None
            refused = Message(
                "no_arena_answers",
                "No arena answers at {url} ({cause}). Check that it is up, and the address, "
                "which begins with https:// if the arena uses TLS.",
                url=self.url,
                cause=str(error),
            )
            raise UnreachableError(refused) from None
        except httpx.RequestError as error:
            cause = str(error) or type(error).__name__
            raise UnreachableError(
                Message(
                    "answer_cut_off",
                    "No whole answer came from {url} ({cause}).",
                    url=self.url,
                    cause=cause,
                )
            ) from None
        except (UnicodeEncodeError, httpx.InvalidURL):
            raise UsageError(
                "cannot_be_sent", "A name or value is too long, or is not valid text."
            ) from None

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        ours = "arena-release" in response.headers
        if ours and response.is_success:
            return
        response.read()
        try:
            message = verbatim(str(response.json()["error"]["message"]))
        except (ValueError, LookupError, TypeError):
            message = None
        if status in (502, 503, 504):
            cause = message or Message(
                "arena_not_ready",
                "The arena at {url} is not ready ({status}).",
                url=self.url,
                status=status,
            )
            raise UnreachableError(cause, answered=ours)
        if message is not None and (ours or status == 500):
            raise (InvalidRequestError if status == 422 else RefusedError)(message, status)
        if response.has_redirect_location:
            target = response.headers["location"].partition("/api/v1")[0]
            raise ArenaError(
                "arena_redirects",
                "{url} redirects to {target}. If that is the arena, use it.",
                url=self.url,
                target=target,
            )
        if status == 413:
            raise RefusedError(
                Message(
                    "proxy_refuses_size",
                    "A proxy at {url} refuses an upload of this size.",
                    url=self.url,
                ),
                status,
            )
        raise ArenaError(
            "not_an_arena",
            "{url} answers, but not as an Escoba arena. Check the address, which begins with "
            "https:// if the arena uses TLS.",
            url=self.url,
        )


def read_reply(schema: type[Reply], response: httpx.Response) -> Reply:
    """Keys that this release does not know, as a newer arena may send, are left out."""
    try:
        return schema.model_validate(response.json(), extra="ignore")
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        release = response.headers["arena-release"]
        raise ArenaError(
            "reply_not_understood",
            "This command cannot read {key} in the arena's reply. The arena runs release "
            "{release} of escoba-arena: install that one.",
            key=key,
            release=release,
        ) from None


def connect() -> Client:
    """The arena of ARENA_URL, else of `arena login`, else of the home.

    A stored token goes only to the arena that it was stored for.
    """
    login_url, login_token = _remembered() or (None, None)
    url = clean_url(os.environ.get("ARENA_URL") or login_url or _home_url())
    if token := os.environ.get("ARENA_TOKEN"):
        return Client(url, token, remembered_authority(url))
    if url == login_url:
        return Client(url, login_token, remembered_authority(url))
    running = Home().url()
    return Client(url, Home().organiser_token() if running and clean_url(running) == url else None)


def connect_home() -> Client:
    """The arena of the home, as its organiser, whatever other arena is configured."""
    return Client(_home_url(), Home().organiser_token())


def segment(name: str) -> str:
    """A name as one part of a path."""
    if not name.strip(". ") or "/" in name:
        raise UsageError("not_a_name", "{name} is not a name.", name=repr(name))
    return quote(name, safe="", errors="replace")


def clean_url(text: str) -> str:
    """One spelling for one arena, from an address as people type it."""
    text = text.strip()
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536:
            path = url.path.rstrip("/").removesuffix("/api/v1")
            return f"{url.scheme}://{url.netloc.decode()}{path}"
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise UsageError(
        "not_an_arena_address",
        "{text} is not an arena's address. One looks like http://host:8000.",
        text=repr(text),
    )


def remember(client: Client) -> None:
    path = _login_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if client.authority:  # a copy, since what was downloaded gets deleted
        trusted = _trusting(client.authority).get_ca_certs(binary_form=True)
        Home().write(_authority_file(), "".join(map(ssl.DER_cert_to_PEM_cert, trusted)))
    else:
        _authority_file().unlink(missing_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps({"url": client.url, "token": client.token}), encoding="utf-8")
    draft.replace(path)


def remembered_authority(url: str) -> Path | None:
    """That of `arena login`, for that arena's site or referee and for no other host."""
    if not (url.startswith("https://") and _authority_file().exists() and (login := _remembered())):
        return None
    is_its = httpx.URL(clean_url(url)).host == httpx.URL(login[0]).host
    return _authority_file() if is_its else None


def is_logged_in(client: Client) -> bool:
    """Whether this client's arena and token are those of `arena login`."""
    return _remembered() == (client.url, client.token)


def forget() -> bool:
    """False if there was no login to forget."""
    _authority_file().unlink(missing_ok=True)
    try:
        _login_file().unlink()
    except FileNotFoundError:
        return False
    return True


def _remembered() -> tuple[str, str] | None:
    path = _login_file()
    try:
        login = json.loads(path.read_bytes())
        return str(login["url"]), str(login["token"])
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError):
        raise ArenaError(
            "login_damaged",
            "{path} is damaged. <command>Run `arena login URL` or `arena logout`.",
            path=str(path),
        ) from None


def _login_file() -> Path:
    return Home().path / "login.json"


def _authority_file() -> Path:
    return Home().path / "login-authority.pem"


def _trusting(authority: Path) -> ssl.SSLContext:
    """The file may be as a browser exports it, or as an editor saves it."""
    content = authority.read_bytes()
    text = content.replace(b"\0", b"").decode("ascii", "ignore")
    with suppress(ssl.SSLError, ValueError):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=text if "-----BEGIN" in text else content)
        if context.get_ca_certs():
            return context
    raise UsageError(
        "not_an_authority",
        "{file} holds no authority's certificate. Get the file again from the organiser, or from "
        "the site's Learn page.",
        file=str(authority),
    )


def _home_url() -> str:
    url = Home().url()
    if url is None:
        raise UnreachableError(
            Message(
                "no_arena_running",
                "No arena is running. "
                "<command>To use your class's, run `arena login URL`. To host your own, run "
                "`arena up --detach`.",
            )
        )
    return url
