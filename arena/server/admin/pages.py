"""The organiser changes the config, prunes, and erases people."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from typing import get_args

from fastapi import Response
from starlette.datastructures import FormData

from arena.server.admin import actions, erasure, settings
from arena.server.admin.schemas import Pruning
from arena.server.admin.settings import change_config, read_config
from arena.server.core.config.schemas import Config, Waiting
from arena.server.people.pages import PEOPLE_PAGE
from arena.server.web.forms import (
    FieldError,
    changed,
    chosen_file,
    filled_in,
    go_to,
    text,
    validated,
)
from arena.server.web.rendering import page
from arena.server.web.request import Posted, Requested
from arena.server.web.sending import page_router
from arena.server.web.times import typed_moment
from arena.words.errors import UsageError
from arena.words.times import zone_or_none
from referee.messages import Message, sentences

router = page_router()

_SETTINGS = "/organiser/settings"
_STORAGE = "/organiser/storage"


@router.get("/organiser/settings")
def settings_page(request: Requested) -> Response:
    request.organiser()
    return page(request, "settings.html", config=read_config())


@router.post("/organiser/settings")
def change_settings(request: Requested, form: Posted) -> Response:
    caller, changes, now = request.organiser(), changed(form, Config), datetime.now(UTC)
    zone = _zone(text(form, "timezone")) if "timezone" in changes else None
    if "closes_at" in changes:
        closes_at = changes["closes_at"] = typed_moment(form, "closes_at", zone)
        if closes_at and closes_at < now - timedelta(days=1):  # most likely a slip in the year
            raise FieldError(
                "closes_at",
                Message(
                    "field_long_past",
                    "This is in the past. Check the year, or give today's date to close at once.",
                ),
            )
    validated(Config, changes)
    shown = change_config(caller, changes, waiting_choice(form))
    said = [
        Message("saved", "Saved.")
        if changes
        else Message("nothing_to_save", "You changed nothing, so the settings are as they were.")
    ]
    if changes.keys() & {"closes_at", "timezone"} and (at := shown.closes_at):
        said += [
            Message("now_closed", "{at} has passed, so submissions are now closed.", at=at)
            if at < now
            else Message("submissions_close_at", "Submissions close at {at}.", at=at)
        ]
    return go_to(_SETTINGS, sentences(*said, *shown.warnings))


def waiting_choice(form: FormData) -> Waiting | None:
    """The answer in _waiting_choice.html."""
    return next((each for each in get_args(Waiting) if each == text(form, "waiting")), None)


def _zone(name: str) -> tzinfo | None:
    try:
        return zone_or_none(name)
    except UsageError as error:
        raise FieldError("timezone", error.message) from None


@router.get("/organiser/storage")
def storage_page(request: Requested) -> Response:
    request.organiser()
    return page(request, "storage.html", days=request.sent.news.get("days", Pruning().older_than))


@router.post("/organiser/storage/prune")
def prune_storage(request: Requested, form: Posted) -> Response:
    caller, wanted = request.organiser(), validated(Pruning, filled_in(form, Pruning))
    return go_to(_STORAGE, actions.prune(caller, wanted).summary, days=wanted.older_than)


@router.post("/organiser/storage/config")
def import_settings(request: Requested, form: Posted) -> Response:
    caller, content = request.organiser(), chosen_file(form).file.read()
    shown = settings.import_config(caller, content, waiting_choice(form))
    return go_to("/organiser/settings", sentences(Message("saved", "Saved."), *shown.warnings))


@router.post("/organiser/people/{name}/erase")
def erase_person(request: Requested, form: Posted, name: str) -> Response:
    erased = erasure.erase_user(request.organiser(), name)
    notice = sentences(
        Message(
            "person_erased",
            "They are erased, and their games stay under {placeholder}. Backups made before now "
            "still hold them.",
            placeholder=erased.placeholder,
        ),
        erased.warning,
    )
    return go_to(PEOPLE_PAGE, notice, titles=erased.titles)


@router.post("/organiser/titles")
def rename_tournaments(request: Requested, form: Posted) -> Response:
    """Each field is `title.ID`. All are checked before any is renamed."""
    caller, edited = request.organiser(), dict[int, str]()
    for field in form:
        if (found := re.fullmatch(r"title\.([0-9]{1,15})", field)) and (
            text(form, field) != text(form, f"was.{field}")
        ):
            try:
                edited[int(found[1])] = erasure.checked_title(text(form, field))
            except UsageError as error:
                raise FieldError(field, error.message) from None
    for tournament_id, name in edited.items():
        erasure.rename_tournament(caller, tournament_id, name)
    return go_to(request.previous_page or PEOPLE_PAGE, Message("saved", "Saved."))
