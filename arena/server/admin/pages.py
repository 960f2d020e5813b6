"""The organiser changes the config, prunes, and erases people."""

import re
from datetime import UTC, datetime, timedelta
from typing import get_args

from fastapi import Response, UploadFile

from arena.server.admin import actions, erasure, settings
from arena.server.admin.schemas import Erasing, Pruning
from arena.server.admin.settings import change_config, read_config
from arena.server.core.config.schemas import Config, Waiting
from arena.server.core.errors import checked
from arena.server.people.pages import PEOPLE_PAGE
from arena.server.web.auth import Organiser
from arena.server.web.forms import Edited, FieldError, Posted, chosen, go_to
from arena.server.web.rendering import page
from arena.server.web.request import Requested
from arena.server.web.sending import page_router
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
def change_settings(caller: Organiser, edited: Edited) -> Response:
    answer, now = edited.pop("waiting", ""), datetime.now(UTC)
    waiting = next((each for each in get_args(Waiting) if each == answer), None)
    changes = edited | {name: None for name in ("closes_at", "timezone") if edited.get(name) == ""}
    try:
        zone_or_none(str(changes.get("timezone")))
    except UsageError as error:
        raise FieldError("timezone", error.message) from None
    closes_at = checked(Config, changes).closes_at
    if closes_at and closes_at < now - timedelta(days=1):  # most likely a slip in the year
        raise FieldError(
            "closes_at",
            Message(
                "field_long_past",
                "This is in the past. Check the year, or give today's date to close at once.",
            ),
        )
    shown = change_config(caller, changes, waiting)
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


@router.get("/organiser/storage")
def storage_page(request: Requested) -> Response:
    request.organiser()
    return page(request, "storage.html", days=request.sent.news.get("days", Pruning().older_than))


@router.post("/organiser/storage/prune")
def prune_storage(caller: Organiser, wanted: Posted[Pruning]) -> Response:
    return go_to(_STORAGE, actions.prune(caller, wanted).summary, days=wanted.older_than)


@router.post("/organiser/storage/config")
def import_settings(
    caller: Organiser, file: UploadFile | None = None, waiting: Posted[Waiting | None] = None
) -> Response:
    shown = settings.import_config(caller, chosen(file).file.read(), waiting)
    return go_to("/organiser/settings", sentences(Message("saved", "Saved."), *shown.warnings))


@router.post("/organiser/people/{name}/erase")
def erase_person(caller: Organiser, name: str) -> Response:
    erased = erasure.erase_user(caller, name)
    return go_to(PEOPLE_PAGE, sentences(erased.summary, erased.warning), titles=erased.titles)


@router.post("/organiser/erasures")
def erase_many(caller: Organiser, whom: Posted[str] = "", sure: Posted[bool] = False) -> Response:
    """`whom` is `all`, or a group's name after a colon."""
    if not sure:
        raise FieldError("sure", Message("tick_to_erase", "Tick this to erase them."))
    erased = erasure.erase_many(caller, Erasing(group=whom.partition(":")[2], all=whom == "all"))
    return go_to(PEOPLE_PAGE, sentences(erased.summary, erased.warning), titles=erased.titles)


@router.post("/organiser/titles")
def rename_tournaments(request: Requested, caller: Organiser, titles: Edited) -> Response:
    """Each field is `title.ID`. All are checked before any is renamed."""
    edited = {}
    for field, title in titles.items():
        if found := re.fullmatch(r"title\.([0-9]{1,15})", field):
            try:
                edited[int(found[1])] = erasure.checked_title(title)
            except UsageError as error:
                raise FieldError(field, error.message) from None
    for tournament_id, name in edited.items():
        erasure.rename_tournament(caller, tournament_id, name)
    return go_to(request.previous_page or PEOPLE_PAGE, Message("saved", "Saved."))
