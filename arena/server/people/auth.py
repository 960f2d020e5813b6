"""Tokens, and whose they are."""

import hashlib
import secrets
from typing import Literal

from arena.service.errors import UnauthenticatedError
from arena.shapes.people import Caller
from arena.store import sign_ins, users
from arena.store.database import transaction
from referee.messages import Message


def new_token(kind: Literal["user", "bot", "invitation", "link", "session"]) -> str:
    """160 random bits. The prefix tells a person who holds several tokens which is which."""
    return f"{kind}_{secrets.token_hex(20)}"


def token_hash(token: str) -> bytes:
    """All that is stored of a token. A token cannot be guessed, so a fast hash is enough."""
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()


def authenticate(token: str | None) -> Caller:
    if not token:
        raise UnauthenticatedError(Message("token_needed"))
    with transaction() as connection:
        caller = users.by_token(connection, token_hash(token))
    if caller is not None:
        return caller
    if token.startswith("bot_"):
        raise UnauthenticatedError(Message("token_of_a_bot"))
    if token.startswith("link_"):
        raise UnauthenticatedError(Message("link_is_no_token"))
    raise UnauthenticatedError(Message("token_wrong"))


def set_organiser_token(token: str) -> None:
    """A new one also serves once in place of a sign-in link, since nobody can give them one."""
    with transaction() as connection:
        if users.by_token(connection, token_hash(token)) is None:
            users.set_token(connection, users.ORGANISER_ID, token_hash(token))
            sign_ins.set_link(connection, users.ORGANISER_ID, token_hash(token))
