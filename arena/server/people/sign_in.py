"""Signing in to the site. A link works once, to choose a password; each sign-in is a session.

A link stays in a browser's history, so nothing that it holds may work a second time.
"""

import secrets
import unicodedata
from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from math import ceil

from werkzeug.security import check_password_hash, generate_password_hash

from arena.server.core import locks
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import ForbiddenError, InvalidError, TooManyError
from arena.server.people.auth import new_token, token_hash
from arena.server.people.queries import sign_ins, users
from arena.server.people.schemas import Caller, Enrolled, Link, Person, SignInCard
from arena.words.names import name_key
from referee.messages import Message

SHORTEST_PASSWORD = 8
MOST_ATTEMPTS = 10
_ATTEMPTS_WINDOW = timedelta(minutes=10)
_LONGEST_SESSION = timedelta(days=30)


def new_link(connection: Connection, user_id: int) -> str:
    """Its path. Their earlier link, their password and their sessions end."""
    secret = new_token("link")
    sign_ins.set_link(connection, user_id, token_hash(secret))
    return f"/sign-in#{secret}"


def enrol(connection: Connection, person: Person) -> Enrolled:
    """Add someone whose name and id are free, with a token and a link."""
    token = new_token("user")
    link = new_link(connection, users.add_person(connection, person, token_hash(token)))
    return Enrolled(**dict(person), token=token, link=link)


def own_link(caller: Caller) -> Link:
    """For one who has their token, and has forgotten their password."""
    with transaction() as connection:
        users.lock(connection, caller.id)
        return Link(name=caller.name, link=new_link(connection, caller.id))


def renew_unused_links(caller: Caller) -> list[SignInCard]:
    """New links for all who have not chosen a password. Their tokens stay."""
    caller.require_organiser()
    with transaction() as connection:
        locks.alone(connection)
        return [
            SignInCard(
                **dict(users.find_person(connection, user_id)), link=new_link(connection, user_id)
            )
            for user_id in sign_ins.without_password(connection)
        ]


def still_unused(links: Sequence[str]) -> set[str]:
    with transaction() as connection:
        unused = sign_ins.unused_links(connection, [_link_hash(link) for link in links])
    return {link for link in links if _link_hash(link) in unused}


def link_owner(link: str) -> Caller | None:
    """None if the link is wrong or used."""
    with transaction() as connection:
        return sign_ins.by_link(connection, _link_hash(link))


def check_new_password(password: str) -> None:
    if len(password) < SHORTEST_PASSWORD:
        raise InvalidError(
            "password_short",
            "A password needs at least {least} characters.",
            least=SHORTEST_PASSWORD,
        )


def with_link(link: str, password: str, browser: str) -> str:
    """Use up a link to choose a password. Returns the new session."""
    hashed = _hashed(password)
    with transaction() as connection:
        if user := sign_ins.by_link(connection, _link_hash(link)):
            users.lock(connection, user.id)
        if user is None or sign_ins.by_link(connection, _link_hash(link)) is None:  # used meanwhile
            raise ForbiddenError(
                "link_wrong",
                "This link is wrong, used or replaced. Sign in with your password, or get a new "
                "link from the organiser or with `arena new-link`.",
            )
        sign_ins.set_password(connection, user.id, hashed)
        return _start(connection, user, browser)


def with_password(name: str, password: str, browser: str, address: str, new: str = "") -> str:
    """Returns the new session. With `new`, that becomes the password."""
    name = name.replace("\0", "").encode(errors="replace").decode()
    with transaction() as connection:
        user = sign_ins.by_name_or_id(connection, name_key(name), name)
        hashed = sign_ins.password_hash(connection, user.id) if user else None
        # A class shares an address. So that a classmate's guesses cannot shut someone out, each
        # browser in which they have signed in has attempts of its own.
        is_theirs = user is not None and sign_ins.has_used(connection, user.id, browser)
        whose = f"user {user.id}" if user else f"name {name_key(name)}"
        source = token_hash(f"{whose} {browser if is_theirs else address}")
        attempts, seconds = sign_ins.count_attempt(connection, source, _ATTEMPTS_WINDOW)
    if attempts > MOST_ATTEMPTS:
        raise TooManyError(
            Message(
                "password_attempts",
                "There have been too many wrong passwords for this name. Try again in {minutes} "
                "min, or in a browser where you have signed in before. A new link from the "
                "organiser works at once.",
                minutes=ceil(seconds / 60),
            ),
            seconds,
        )
    # An unknown name takes as long and gets the same answer, since names are private.
    is_right = check_password_hash(hashed or _nobodys_hash(), _normal(password))
    replacement = _hashed(new) if is_right and new else None
    with transaction() as connection:
        is_right = is_right and user is not None and users.lock(connection, user.id)
        if not (user and is_right and sign_ins.password_hash(connection, user.id) == hashed):
            raise ForbiddenError(
                "password_wrong",
                "The name or the password is wrong. If you have forgotten it, get a new link from "
                "the organiser or with `arena new-link`.",
            )
        sign_ins.forget_attempts(connection, source)
        if replacement:
            sign_ins.set_password(connection, user.id, replacement)
        return _start(connection, user, browser)


def session_owner(session: str) -> Caller | None:
    with transaction() as connection:
        return sign_ins.by_session(connection, token_hash(session), _LONGEST_SESSION)


def end(session: str) -> None:
    with transaction() as connection:
        sign_ins.end_session(connection, token_hash(session))


def _start(connection: Connection, user: Caller, browser: str) -> str:
    session = new_token("session")
    sign_ins.start_session(connection, user.id, browser, token_hash(session))
    sign_ins.adopt_guest_games(connection, browser, user.id)
    return session


def _link_hash(link: str) -> bytes:
    return token_hash(link.rpartition("#")[2])


def _hashed(password: str) -> str:
    check_new_password(password)
    return generate_password_hash(_normal(password), "scrypt")


def _normal(password: str) -> str:
    """Keyboards differ in whether they type ñ as one character or as two."""
    return unicodedata.normalize("NFKC", password.encode(errors="replace").decode())


@cache
def _nobodys_hash() -> str:
    return _hashed(secrets.token_hex())
