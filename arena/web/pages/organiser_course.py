"""The organiser gives extensions, and looks after one person."""

from urllib.parse import quote

from fastapi import Response

from arena.service import bots, erasure, extensions, people
from arena.shapes.people import NewExtension, PersonChange, split_groups
from arena.web.fields import text
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.times import typed_moment
from arena.web.visit import Posted, Visiting
from referee.messages import Message, sentences

_PEOPLE = "/organiser/people"
router = page_router("/organiser")


@router.post("/extensions")
def extend_deadline(visit: Visiting, form: Posted) -> Response:
    caller, until, name = visit.organiser(), typed_moment(form, "until"), text(form, "person")
    wanted = NewExtension(
        name=name, group=text(form, "extended_group"), until=until.isoformat() if until else None
    )
    done = extensions.extend(caller, wanted)
    return go_to(_address(name) if name else _PEOPLE, sentences(done.summary(None), done.warning))


@router.get("/people/{name}")
def person_page(visit: Visiting, name: str) -> Response:
    user = people.show_user(visit.organiser(), name)
    return page(visit, "person.html", user=user, owned=bots.bots_by_owner().get(user.name, []))


@router.post("/people/{name}")
def change_person(visit: Visiting, form: Posted, name: str) -> Response:
    caller = visit.organiser()
    # Only what was edited, so that an old tab undoes nothing.
    edited: dict[str, object] = {
        field: text(form, field)
        for field in PersonChange.model_fields
        if text(form, field) != text(form, f"was.{field}")
    }
    if "group" in edited:
        edited["groups"] = split_groups(str(edited.pop("group")))
    person = people.change_user(caller, name, PersonChange.model_validate(edited))
    return go_to(_address(person.name), Message("saved"))


@router.post("/people/{name}/erase")
def erase_person(visit: Visiting, form: Posted, name: str) -> Response:
    erased = erasure.erase_user(visit.organiser(), name)
    return go_to(_PEOPLE, Message("person_erased", placeholder=erased.placeholder))


def _address(name: str) -> str:
    return f"{_PEOPLE}/{quote(name, safe='')}"
