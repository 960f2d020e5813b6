"""Routes for participants and their tokens."""

from fastapi import APIRouter

from arena.api.auth import Organiser, SignedIn
from arena.api.errors import refusals
from arena.api.parameters import Paged
from arena.service import people, sign_in
from arena.shapes.paging import Page
from arena.shapes.people import Invitation, Me, Person, Revoked, User
from arena.shapes.shape import Shape
from arena.shapes.sign_in import Access, Enrolled, Link, Slip

router = APIRouter(tags=["People"], responses=refusals(401, 403))


class Named(Shape):
    name: str


class Joining(Named):
    invitation: str


@router.get("/me")
def show_caller(caller: SignedIn) -> Me:
    return people.show_self(caller)


@router.post("/me/reset", responses=refusals(409))
def reset_own_token(caller: SignedIn) -> Access:
    """A participant's new token and link. Their old token and their password stop working."""
    return people.reset_own_token(caller)


@router.post("/me/link")
def make_own_link(caller: SignedIn) -> Link:
    """A new sign-in link, with which to choose another password. The token stays."""
    return sign_in.own_link(caller)


@router.get("/users")
def list_users(caller: Organiser, window: Paged) -> Page[User]:
    return people.list_users(caller, window)


@router.post("/users", status_code=201, responses=refusals(409))
def add_user(caller: Organiser, body: Person) -> Enrolled:
    return people.add_user(caller, body)


@router.post("/users/{name}/reset", responses=refusals(404, 409))
def reset_user(caller: Organiser, name: str) -> Access:
    return people.reset_user(caller, name)


@router.post("/users/{name}/revoke", responses=refusals(404, 409))
def revoke_user(caller: Organiser, name: str) -> Revoked:
    return people.revoke_user(caller, name)


@router.post("/links")
def renew_unused_links(caller: Organiser) -> list[Slip]:
    """New sign-in links for all who have not chosen a password. Their tokens stay."""
    return sign_in.renew_unused_links(caller)


@router.post("/invitation", status_code=201)
def make_invitation(caller: Organiser) -> Invitation:
    return people.set_invitation(caller, True)


@router.delete("/invitation")
def withdraw_invitation(caller: Organiser) -> Invitation:
    return people.set_invitation(caller, False)


@router.post("/join", status_code=201, responses=refusals(409))
def join(body: Joining) -> Access:
    return people.join(body.invitation, body.name)
