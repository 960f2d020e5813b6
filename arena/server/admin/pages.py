"""The organiser gives extensions, and looks after one person."""

import re
from urllib.parse import quote

from fastapi import Response

from arena.service import bots, erasure, extensions, people, titles
from arena.shapes.people import NewExtension, PersonChange, split_groups
from arena.web.fields import FieldError, text
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.times import typed_moment
from arena.web.visit import Posted, Visiting
from arena.words.errors import UsageError
from referee.messages import Message, sentences

_PEOPLE = "/organiser/people"
router = page_router("/organiser")


@router.post("/extensions")
def extend_deadline(visit: Visiting, form: Posted) -> Response:
    caller, name, until = visit.organiser(), text(form, "person"), None
    if text(form, "action") != "remove":
        field = next((each for each in form if each.startswith("until")), "until")
        if (until := typed_moment(form, field)) is None:
            raise FieldError(field, Message("extension_needs_a_time"))
    wanted = NewExtension(
        name=name, group=text(form, "extended_group"), until=until.isoformat() if until else None
    )
    done = extensions.extend(caller, wanted)
    return go_to(_address(name) if name else _PEOPLE, sentences(done.summary(None), done.warning))


@router.get("/people/{name}")
def person_page(visit: Visiting, name: str) -> Response:
    user = people.show_user(visit.organiser(), name)
    owned = bots.bots_by_owner().get(user.name, [])
    follows = user.extended_until and extensions.if_removed(visit.organiser(), name=user.name)
    return page(visit, "person.html", user=user, owned=owned, follows=follows)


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
    notice = sentences(Message("person_erased", placeholder=erased.placeholder), erased.warning)
    return go_to(_PEOPLE, notice, titles=erased.titles)


@router.post("/titles")
def rename_tournaments(visit: Visiting, form: Posted) -> Response:
    """Each field is `title.ID`. All are checked before any is renamed."""
    caller, edited = visit.organiser(), dict[int, str]()
    for field in form:
        if (found := re.fullmatch(r"title\.([0-9]{1,15})", field)) and (
            text(form, field) != text(form, f"was.{field}")
        ):
            try:
                edited[int(found[1])] = titles.checked(text(form, field))
            except UsageError as error:
                raise FieldError(field, error.message) from None
    for tournament_id, name in edited.items():
        titles.rename(caller, tournament_id, name)
    return go_to(visit.previous_page or _PEOPLE, Message("saved"))


def _address(name: str) -> str:
    return f"{_PEOPLE}/{quote(name, safe='')}"
