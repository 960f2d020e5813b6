"""The organiser changes the config."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import get_args

from fastapi import Response
from starlette.datastructures import FormData

from arena.service.config import change_config, read_config
from arena.shapes.config import Config, Waiting
from arena.web.fields import FieldError, changed, text, validated
from arena.web.outcome import go_to
from arena.web.rendering import page
from arena.web.sending import page_router
from arena.web.times import typed_moment
from arena.web.visit import Posted, Visiting
from arena.words.errors import UsageError
from arena.words.times import zone_or_none
from referee.messages import Message, sentences

_PAGE = "/organiser/settings"
router = page_router(_PAGE)


@router.get("")
def settings_page(visit: Visiting) -> Response:
    visit.organiser()
    return page(visit, "settings.html", config=read_config())


@router.post("")
def change_settings(visit: Visiting, form: Posted) -> Response:
    caller, changes, now = visit.organiser(), changed(form, Config), datetime.now(UTC)
    zone = _zone(text(form, "timezone")) if "timezone" in changes else None
    if "closes_at" in changes:
        closes_at = changes["closes_at"] = typed_moment(form, "closes_at", zone)
        if closes_at and closes_at < now - timedelta(days=1):  # most likely a slip in the year
            raise FieldError("closes_at", Message("field_long_past"))
    validated(Config, changes)
    shown = change_config(caller, changes, waiting_choice(form))
    said = [Message("saved") if changes else Message("nothing_to_save")]
    if changes.keys() & {"closes_at", "timezone"} and (at := shown.closes_at):
        said += [
            Message("now_closed", at=at) if at < now else Message("submissions_close_at", at=at)
        ]
    return go_to(_PAGE, sentences(*said, *shown.warnings))


def waiting_choice(form: FormData) -> Waiting | None:
    """The answer in _waiting_choice.html."""
    return next((each for each in get_args(Waiting) if each == text(form, "waiting")), None)


def _zone(name: str) -> tzinfo | None:
    try:
        return zone_or_none(name)
    except UsageError as error:
        raise FieldError("timezone", error.message) from None
