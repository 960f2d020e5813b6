"""Times on pages. All of a page's times are in one zone, and each names it."""

from contextvars import ContextVar
from datetime import UTC, datetime, tzinfo
from functools import cache
from urllib.parse import unquote
from zoneinfo import ZoneInfo, available_timezones

from babel.dates import format_date
from fastapi import Request
from markupsafe import Markup

page_zone: ContextVar[tzinfo] = ContextVar("page_zone", default=UTC)
"""Of the page that is being rendered."""
_zone_names = cache(available_timezones)


def zone_of(request: Request) -> tzinfo:
    """The arena's timezone, or else the browser's own, which site.js keeps in a cookie."""
    chosen: tzinfo | None = getattr(request.state, "arena_zone", None)
    name = unquote(request.cookies.get("arena_zone", ""))
    return chosen or (ZoneInfo(name) if name in _zone_names() else UTC)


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
