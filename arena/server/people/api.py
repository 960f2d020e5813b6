"""Routes for people, their tokens and their teams."""

from fastapi import APIRouter

from arena.server.core.schemas import Page
from arena.server.people import actions, sign_in, teams
from arena.server.people.schemas import (
    Access,
    Enrolled,
    Invitation,
    Joining,
    Link,
    Me,
    Member,
    NewTeam,
    PersonChange,
    Revoked,
    SignInCard,
    Team,
    User,
)
from arena.server.web.auth import Organiser, SignedIn, Staff
from arena.server.web.errors import refusals
from arena.server.web.parameters import Paged

router = APIRouter(tags=["People"], responses=refusals(403))


@router.get("/me")
def show_caller(caller: SignedIn) -> Me:
    return actions.show_self(caller)


@router.post("/me/reset", responses=refusals(409))
def reset_own_token(caller: SignedIn) -> Access:
    """A participant's new token and link. Their old token and their password stop working."""
    return actions.reset_own_token(caller)


@router.post("/me/link")
def make_own_link(caller: SignedIn) -> Link:
    """A new sign-in link, with which to choose another password. The token stays."""
    return sign_in.own_link(caller)


@router.get("/users")
def list_users(caller: Staff, window: Paged) -> Page[User]:
    """An assistant gets only the people of their groups."""
    return actions.list_users(caller, window)


@router.post("/users", status_code=201, responses=refusals(409))
def add_user(caller: Organiser, body: Member) -> Enrolled:
    return actions.add_user(caller, body)


@router.post("/users/{name}/reset", responses=refusals(404, 409))
def reset_user(caller: Organiser, name: str) -> Access:
    return actions.reset_user(caller, name)


@router.post("/users/{name}/revoke", responses=refusals(404, 409))
def revoke_user(caller: Organiser, name: str) -> Revoked:
    return actions.revoke_user(caller, name)


@router.post("/links")
def renew_unused_links(caller: Organiser) -> list[SignInCard]:
    """New sign-in links for all who have not chosen a password. Their tokens stay."""
    return sign_in.renew_unused_links(caller)


@router.post("/invitation", status_code=201)
def make_invitation(caller: Organiser) -> Invitation:
    return actions.set_invitation(caller, True)


@router.delete("/invitation")
def withdraw_invitation(caller: Organiser) -> Invitation:
    return actions.set_invitation(caller, False)


@router.post("/join", status_code=201, responses=refusals(409))
def join(body: Joining) -> Access:
    return actions.join(body.invitation, body.name)


@router.patch("/users/{name}", responses=refusals(404, 409))
def change_user(caller: Organiser, name: str, body: PersonChange) -> Member:
    return actions.change_user(caller, name, body)


@router.get("/teams")
def list_teams(caller: SignedIn, window: Paged) -> Page[Team]:
    """A participant gets their own, and an assistant those of their people."""
    return window.cut(teams.list_teams(caller))


@router.post("/teams", status_code=201, responses=refusals(404, 409))
def add_team(caller: Organiser, body: NewTeam) -> Team:
    return teams.add_team(caller, body)


@router.delete("/teams/{name:path}", responses=refusals(404))
def remove_team(caller: Organiser, name: str) -> Team:
    """Each bot stays with whoever first handed it in."""
    return teams.remove_team(caller, name)
