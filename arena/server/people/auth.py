"""Tokens, and who is reading. An action that takes no caller shows what the reader may see."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import transaction
from arena.server.core.errors import UnauthenticatedError
from arena.server.people.queries import sign_ins, users
from arena.server.people.schemas import Caller
from referee.messages import Message

reader: ContextVar[Caller | None] = ContextVar("reader", default=None)
"""Of the request that is being answered. Unless it is set, everything is read as by a stranger."""
MEMBERS_ONLY = Message(
    "members_only",
    "Only members may read this arena. Ask the organiser for a sign-in link. "
    "<command>Then run `arena login URL`.",
)
TOKEN_WRONG = Message(
    "token_wrong",
    "The token is wrong, or has been revoked. Make a new one on the site, under Account, or ask "
    "the organiser.",
)


def new_token(kind: Literal["user", "bot", "invitation", "link", "session"]) -> str:
    """160 random bits. The prefix tells a person who holds several tokens which is which."""
    return f"{kind}_{secrets.token_hex(20)}"


def token_hash(token: str) -> bytes:
    """All that is stored of a token. A token cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()


def authenticate(token: str | None) -> Caller:
    if not token:
        raise UnauthenticatedError(
            "token_needed",
            "This needs a token. Ask the organiser for one. <command>Then run `arena login URL`.",
        )
    with transaction() as connection:
        caller = users.by_token(connection, token_hash(token))
    if caller is not None:
        return caller
    if token.startswith("bot_"):
        raise UnauthenticatedError(
            "token_of_a_bot",
            "That is a remote bot's token, for REFEREE_TOKEN. Sign in with your own token.",
        )
    if token.startswith("link_"):
        raise UnauthenticatedError(
            "link_is_no_token",
            "That is a sign-in link, and not a token. Open it in a browser, choose a password, "
            "and make a token under Account.",
        )
    raise UnauthenticatedError(TOKEN_WRONG)


def set_organiser_token(token: str) -> None:
    """A new one also serves once in place of a sign-in link, since nobody can give them one."""
    with transaction() as connection:
        if users.by_token(connection, token_hash(token)) is None:
            users.set_token(connection, users.ORGANISER_ID, token_hash(token))
            sign_ins.set_link(connection, users.ORGANISER_ID, token_hash(token))


@contextmanager
def read_by(caller: Caller) -> Iterator[None]:
    """For an operation that shows its caller what it has done."""
    before = reader.set(caller)
    try:
        yield
    finally:
        reader.reset(before)


def sees_private() -> bool:
    """Whether private tournaments exist for this reader."""
    caller = reader.get()
    return caller is not None and caller.is_organiser


def identify(token: str) -> tuple[Caller | None, Config]:
    """Whose token this is, if anyone's, and the config by which to admit them."""
    with transaction() as connection:
        caller = users.by_token(connection, token_hash(token)) if token else None
        return caller, load_config(connection)
