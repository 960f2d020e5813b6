"""Times on pages. All of a page's times are in one zone, and each names it."""

import re
from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo
from functools import cache
from urllib.parse import unquote
from zoneinfo import ZoneInfo, available_timezones

from babel.dates import format_date
from fastapi import Request
from markupsafe import Markup
from starlette.datastructures import FormData

from arena.server.web.forms import FieldError, text
from arena.words.errors import UsageError
from arena.words.times import parse_time
from referee.messages import Message

page_zone: ContextVar[tzinfo] = ContextVar("page_zone", default=UTC)
"""Of the page that is being rendered."""
_zone_names = cache(available_timezones)


def zone_of(request: Request) -> tzinfo:
    """The arena's timezone, or else the browser's own, which site.js keeps in a cookie."""
    chosen: tzinfo | None = getattr(request.state, "arena_zone", None)
    return chosen or _zone_named(unquote(request.cookies.get("arena_zone", "")))


def moment(value: datetime, language: str) -> Markup:
    """A time to read, as in "1 Jun 2030, 18:00 CEST"."""
    local = value.astimezone(page_zone.get())
    day = format_date(local, "d MMM y", locale=language)
    zone = f"{local:%Z}" if f"{local:%Z}".isalpha() else f"UTC{local:%Z}"  # some are only "-03"
    shown = f"{day}, {local:%H:%M}\N{NO-BREAK SPACE}{zone}"
    return Markup('<time datetime="{}">{}</time>').format(value.isoformat(), shown)


def moment_to_edit(value: datetime | None) -> str:
    """A time as a datetime-local field holds it."""
    return f"{value.astimezone(page_zone.get()):%Y-%m-%dT%H:%M}" if value else ""


def typed_moment(form: FormData, name: str, zone: tzinfo | None = None) -> datetime | None:
    """The time in a `forms.moment` field, in `zone` or else in the one that the field named."""
    if not text(form, name):
        return None
    if not re.match(r"2\d{3}-", text(form, name)):  # the browser lets only the year go wrong
        raise FieldError(
            name, Message("field_not_a_time", "This is not a date and time. Check the year.")
        )
    try:
        return parse_time(text(form, name), zone or _zone_named(text(form, f"zone.{name}")))
    except UsageError as error:
        raise FieldError(name, error.message) from None


def _zone_named(name: str) -> tzinfo:
    return ZoneInfo(name) if name in _zone_names() else UTC
