"""Joining, signing in and one's own account; and the staff's pages of people and teams."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, cast
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from arena.i18n import LANGUAGES
from arena.schema import Schema
from arena.server.admin.settings import who_reads
from arena.server.assignments.actions import unreleased_names
from arena.server.bots import actions as bots
from arena.server.core.errors import ConflictError, InvalidError, checked
from arena.server.grading import extensions
from arena.server.people import actions, sign_in, teams
from arena.server.people.schemas import Member, MemberRole, NewTeam, PersonChange, split_groups
from arena.server.web.auth import Organiser, SignedIn, Staff
from arena.server.web.forms import Edited, Posted, go_to
from arena.server.web.parameters import EVERYTHING
from arena.server.web.rendering import page
from arena.server.web.request import PageRequest, Requested, cookie, own_path, set_cookie
from arena.server.web.sending import page_router
from referee.messages import Message, sentences

router = page_router()

# A password is slow to hash on purpose. A flood of guesses must not hold up pages and uploads.
_hashing = ThreadPoolExecutor(2, "passwords")
PEOPLE_PAGE = "/organiser/people"
_TEAMS_PAGE = "/organiser/teams"


class _Entering(Schema):
    """The fields of the forms that sign someone in."""

    name: str = ""
    password: str = ""
    link: str = ""
    invitation: str = ""
    new_password: str = ""
    repeated: str = ""
    back: str = ""

    def chosen_password(self) -> str:
        sign_in.check_new_password(self.new_password)
        if self.new_password != self.repeated:
            raise InvalidError("passwords_differ", "The two passwords differ. Type them again.")
        return self.new_password


@router.get("/sign-in")
def sign_in_page(request: Requested, back: str = "", unsent: bool = False) -> Response:
    """A sign-in link is /sign-in#SECRET. What follows a # reaches no server's log."""
    old = _old_cookie(request)
    owner = sign_in.link_owner(old) if old else None
    return page(request, "sign_in.html", back=back, unsent=unsent, owner=owner)


@router.post("/sign-in")
async def sign_in_with_password(request: Requested, form: Posted[_Entering]) -> Response:
    source = _source(request)
    await _enter(request, lambda: sign_in.with_password(form.name, form.password, *source))
    return go_to(own_path(form.back, "/organiser" if request.is_organiser else "/account"))


@router.post("/sign-in/owner")
def link_owner(link: Posted[str] = "") -> Response:
    """For sign-in.js: whose link this is, or null if it is used."""
    owner = sign_in.link_owner(link)
    return JSONResponse(owner and owner.name)


@router.post("/sign-in/link")
async def sign_in_with_link(request: Requested, form: Posted[_Entering]) -> Response:
    link, password = form.link or _old_cookie(request), form.chosen_password()
    await _enter(request, lambda: sign_in.with_link(link, password, request.browser))
    onward = own_path(form.back, "/organiser" if request.is_organiser else "/account")
    is_token = link.rpartition("#")[2].startswith("user_")  # a link from before passwords
    return go_to(
        onward,
        sentences(
            _password_chosen(request),
            Message(
                "old_link_holds_token",
                "Your old link no longer opens the site, but it is still your token for the "
                "command. If it is on a shared computer, make a new token under Account.",
            )
            if is_token
            else None,
        ),
    )


@router.post("/sign-out")
def sign_out(request: Requested, back: Posted[str] = "") -> Response:
    request.change_session("")
    onward = go_to(own_path(back, "/sign-in"), signed_out=True)
    onward.outcome.sets_session = True
    return onward


@router.get("/join")
def join_page(request: Requested) -> Response:
    """An invitation is /join#TOKEN."""
    return page(request, "join.html")


@router.post("/join")
async def join(request: Requested, form: Posted[_Entering]) -> Response:
    if request.caller:
        raise ConflictError(
            "already_signed_in",
            "You are already in this arena, as {name}. Sign out first to join as someone else.",
            name=request.caller.name,
        )
    invitation, password = form.invitation.rpartition("#")[2], form.chosen_password()

    def join_and_sign_in() -> str:
        joined = actions.join(invitation, form.name)
        return sign_in.with_link(joined.link, password, request.browser)

    await _enter(request, join_and_sign_in)
    return go_to("/account", _password_chosen(request))


@router.get("/account")
def account_page(request: Requested) -> Response:
    caller = request.signed_in()
    own = [team for team in teams.list_teams(caller) if caller.name in team.members]
    return page(request, "account.html", team=next(iter(own), None))


@router.post("/account/password")
async def change_password(request: Requested, form: Posted[_Entering]) -> Response:
    name, old, new = request.signed_in().name, form.password, form.chosen_password()
    await _enter(request, lambda: sign_in.with_password(name, old, *_source(request), new))
    return go_to("/account", _password_chosen(request))


@router.post("/account/token")
def make_token(caller: SignedIn) -> Response:
    return go_to("/account", token=actions.replace_own_token(caller))


@router.get("/language/{language}")
def choose_language(request: Request, language: str, back: str = "/") -> Response:
    response = go_to(own_path(back))
    set_cookie(request, response, "language", language if language in LANGUAGES else "")
    return response


async def _enter(request: PageRequest, start_session: Callable[[], str]) -> None:
    await asyncio.wrap_future(_hashing.submit(lambda: request.change_session(start_session())))


def _password_chosen(request: PageRequest) -> Message:
    name = request.signed_in().name
    return Message(
        "password_chosen", "From now on, sign in as {name}, with this password.", name=name
    )


def _source(request: PageRequest) -> tuple[str, str]:
    return request.browser, request.http.client.host if request.http.client else ""


def _old_cookie(request: PageRequest) -> str:
    """Before passwords, the cookie held the same as the link. It may be all that its owner has."""
    return cookie(request.http, "token")


@router.get("/organiser/people")
def people_page(request: Requested, caller: Staff) -> Response:
    users = actions.list_users(caller, EVERYTHING)
    invited_at = actions.invited_at(caller) if caller.is_organiser else None
    groups, owned = extensions.list_groups(caller), bots.bots_by_owner()
    follows = {e.group: extensions.if_removed(caller, group=e.group) for e in groups if e.until}
    return page(
        request,
        "people.html",
        users=users,
        closes=who_reads(),
        invited_at=invited_at,
        groups=groups,
        owned=owned,
        follows=follows,
    )


@router.post("/organiser/people")
def act_on_people(
    caller: Organiser,
    action: Posted[Literal["add", "reset", "invite", "withdraw", "revoke"]],
    person: Posted[str] = "",
    name: Posted[str] = "",
    id: Posted[str] = "",
    group: Posted[str] = "",
    role: Posted[MemberRole] = "participant",
) -> Response:
    if action == "add":
        new = Member(name=name, id=id, groups=split_groups(group), role=role)
        return go_to(PEOPLE_PAGE, credential=actions.add_user(caller, new))
    if action == "reset":
        return go_to(PEOPLE_PAGE, credential=actions.reset_user(caller, person))
    if action == "invite":
        return go_to(PEOPLE_PAGE, invitation=actions.set_invitation(caller, True).token)
    if action == "withdraw":
        actions.set_invitation(caller, False)
    elif action == "revoke":
        actions.revoke_user(caller, person)
    return go_to(PEOPLE_PAGE)


@router.get("/organiser/people/{name}")
def person_page(request: Requested, caller: Staff, name: str) -> Response:
    user = actions.show_user(caller, name)
    owned = bots.bots_by_owner().get(user.name, [])
    is_extended = user.extended_until and user.role == "participant"
    follows = is_extended and extensions.if_removed(caller, name=user.name)
    shown = {"user": user, "owned": owned, "follows": follows, "assignments": unreleased_names()}
    return page(request, "person.html", 200, **shown)


@router.post("/organiser/people/{name}")
def change_person(caller: Organiser, name: str, edited: Edited) -> Response:
    groups = split_groups(edited.pop("group")) if "group" in edited else None
    person = actions.change_user(caller, name, checked(PersonChange, edited | {"groups": groups}))
    return go_to(person_url(person.name), Message("saved", "Saved."))


def person_url(name: str) -> str:
    return f"{PEOPLE_PAGE}/{quote(name, safe='')}"


@router.get(_TEAMS_PAGE)
def teams_page(request: Requested, caller: Staff) -> Response:
    users = actions.list_users(caller, EVERYTHING).items
    alone = [user.name for user in users if user.role == "participant" and not user.team]
    return page(request, "teams.html", teams=teams.list_teams(caller), alone=alone)


@router.post(_TEAMS_PAGE)
def add_team(caller: Organiser, wanted: Posted[NewTeam]) -> Response:
    return go_to(_TEAMS_PAGE, teams.add_team(caller, wanted).made)


@router.post(f"{_TEAMS_PAGE}/remove")
def remove_team(caller: Organiser, team: Posted[str]) -> Response:
    return go_to(_TEAMS_PAGE, teams.remove_team(caller, team).removed)


@router.get("/organiser/class-list")
def sign_in_cards_page(request: Requested) -> Response:
    """The links of the form that led here, less those that have since been used or erased."""
    request.organiser()
    made = cast(list[dict[str, str]], request.sent.news.get("people", []))
    unused = sign_in.still_unused([each["link"] for each in made])
    people = [each for each in made if each["link"] in unused]
    return page(request, "sign_in_cards.html", people=people, closes=who_reads())


@router.post("/organiser/links")
def renew_unused_links(caller: Organiser) -> Response:
    if cards := sign_in.renew_unused_links(caller):
        return go_to("/organiser/class-list", people=cards)
    return go_to("/organiser/people", Message("no_unused_links", "Everyone has chosen a password."))
