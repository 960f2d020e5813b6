"""The organiser invites, adds and revokes people."""

from fastapi import Response

from arena.service import bots, extensions, people
from arena.service.config import who_reads
from arena.shapes.people import Person, split_groups
from arena.web.fields import text
from arena.web.outcome import go_to
from arena.web.paging import EVERYTHING
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.visit import Posted, Visiting

_PAGE = "/organiser/people"
router = page_router(_PAGE)


@router.get("")
def people_page(visit: Visiting) -> Response:
    caller = visit.organiser()
    users, invited_at = people.list_users(caller, EVERYTHING), people.invited_at(caller)
    groups, owned = extensions.list_groups(caller), bots.bots_by_owner()
    follows = {e.group: extensions.if_removed(caller, group=e.group) for e in groups if e.until}
    return page(
        visit,
        "people.html",
        users=users,
        closes=who_reads(),
        invited_at=invited_at,
        groups=groups,
        owned=owned,
        follows=follows,
    )


@router.post("")
def act_on_people(visit: Visiting, form: Posted) -> Response:
    caller, action = visit.organiser(), text(form, "action")
    person = text(form, "person") or text(form, "name")
    if action == "add":
        new = Person(name=person, id=text(form, "id"), groups=split_groups(text(form, "group")))
        return go_to(_PAGE, credential=people.add_user(caller, new))
    if action == "reset":
        return go_to(_PAGE, credential=people.reset_user(caller, person))
    if action == "invite":
        return go_to(_PAGE, invitation=people.set_invitation(caller, True).token)
    if action == "withdraw":
        people.set_invitation(caller, False)
    elif action == "revoke":
        people.revoke_user(caller, person)
    return go_to(_PAGE)
