"""The organiser imports a class list, gives extensions, and looks after one person."""

from urllib.parse import quote

from fastapi import Response
from fastapi.concurrency import run_in_threadpool

from arena.api.course import allow_class_list
from arena.service import bots, enrolment, erasure, extensions, people
from arena.shapes.people import NewExtension, PersonChange, split_groups
from arena.web.fields import chosen_file, text
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import before_reading, page_router
from arena.web.times import typed_moment
from arena.web.visit import Posted, Visit, Visiting
from referee.messages import Message, lines, sentences

_PEOPLE = "/organiser/people"
_SHOWN_NOTES = 20
router = page_router("/organiser")


async def _make_room(visit: Visit) -> None:
    await run_in_threadpool(visit.organiser)
    allow_class_list(visit.request)


@router.post("/class-list")
@before_reading(_make_room)
def import_class_list(visit: Visiting, form: Posted) -> Response:
    done = enrolment.import_class(visit.organiser(), chosen_file(form).file.read())
    notice = lines(done.summary, *done.notes[:_SHOWN_NOTES])
    if not done.people:
        return go_to(_PEOPLE, notice)
    return go_to("/organiser/class-list", notice, people=done.people)


@router.get("/class-list")
def slips_page(visit: Visiting) -> Response:
    """The links of the import that led here. Only its sender can read them, and for a day."""
    visit.organiser()
    return page(visit, "slips.html", people=visit.sent.news.get("people", []))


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
