"""What a form's route takes, and what came of it, which is kept for the next page."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC
from threading import Lock
from typing import Annotated, Any, TypeVar

from cachetools import TTLCache
from fastapi import Depends, Form, Request, UploadFile
from fastapi.responses import RedirectResponse
from pydantic import JsonValue
from pydantic_core import to_jsonable_python
from starlette.datastructures import FormData

from arena.server.core.errors import InvalidError
from arena.words.errors import UsageError
from arena.words.times import parse_time, zone_or_none
from referee.messages import Message
from referee.rules.options import TEAM_PLAYERS

_Value = TypeVar("_Value")
Posted = Annotated[_Value, Form()]
"""One field, or a schema of them. FastAPI checks it, and an empty field counts as left out."""


class FieldError(InvalidError):
    """A refusal that is shown beside one field, so that it need not name it."""

    def __init__(self, field: str, message: Message) -> None:
        super().__init__(message)
        self.field = field


def as_for_the_api(form: FormData, names: Iterable[str]) -> FormData:
    """These fields, less what forms.html adds to them, with their values as the API has them."""
    wanted, items = set(names) - {"key", "once"}, list[tuple[str, Any]]()
    for name, value in form.multi_items():
        if name not in wanted or name.startswith(("was.", "zone.", "decimal.")):
            continue
        if name not in ("file", "code", "title"):  # which are files, or come from them
            value = str(value).strip()
            if f"decimal.{name}" in form:
                value = value.replace(",", ".")
            elif f"zone.{name}" in form and value:
                value = _moment(form, name)
            elif name == "players":  # one list offers both, so that they cannot disagree
                items.append(("teams", str(value == "teams")))
                value = str(TEAM_PLAYERS) if value == "teams" else value
        items.append((name, value))
    return FormData(items)


def _moment(form: FormData, name: str) -> str:
    """In the zone that its label named, unless the same form sets another."""
    zone = (_is_edited(form, "timezone") and _text(form, "timezone")) or _text(form, f"zone.{name}")
    try:
        if not re.match(r"2\d{3}-", _text(form, name)):  # the browser lets only the year go wrong
            raise UsageError("field_not_a_time", "This is not a date and time. Check the year.")
        return parse_time(_text(form, name), zone_or_none(zone) or UTC).isoformat()
    except UsageError as error:
        raise FieldError(name, error.message) from None


def _text(form: FormData, name: str) -> str:
    return str(form.get(name, "")).strip()


def _is_edited(form: FormData, name: str) -> bool:
    return f"was.{name}" not in form or _text(form, name) != _text(form, f"was.{name}")


async def _fields(http: Request) -> dict[str, Any]:
    return dict(as_for_the_api(http.state.form, http.state.form))


async def _edited(http: Request) -> dict[str, Any]:
    form = http.state.form
    return dict(as_for_the_api(form, (name for name in form if _is_edited(form, name))))


Fields = Annotated[dict[str, str], Depends(_fields)]
"""For a field whose name varies, or that means one thing empty and another left out."""
Edited = Annotated[dict[str, str], Depends(_edited)]
"""Only the fields that differ from what the page showed, so that an old tab undoes nothing."""


def chosen(file: UploadFile | None) -> UploadFile:
    if not (file and file.filename):
        raise InvalidError("no_file_chosen", "Choose a file first.")
    return file


@dataclass
class Outcome:
    location: str = "/"
    session: str = ""
    """Who is signed in afterwards. Nobody else is shown the rest."""
    sets_session: bool = False
    """Whether the form signed someone in or out. Sending any other again must not."""
    notice: Message | None = None
    news: dict[str, JsonValue] = field(default_factory=dict)
    """What the next page shows once, such as a new token."""
    refusal: Message | None = None
    refused_field: str | None = None
    typed: dict[str, list[str]] = field(default_factory=dict)
    """The fields of a form that was refused."""

    @property
    def is_shown(self) -> bool:
        """Whether the next page has anything to show of it."""
        return bool(self.notice or self.news or self.refusal)

    def value(self, name: str, otherwise: object) -> object:
        """What to fill a field with."""
        if name in self.typed:
            return self.typed[name][-1]
        return "" if otherwise is None else otherwise


# An outcome may hold a link or a token, so it is never stored.
_kept: TTLCache[str, Outcome] = TTLCache(2**26, 24 * 3600, getsizeof=lambda each: len(repr(each)))
_lock = Lock()


def keep(receipt: str, outcome: Outcome) -> None:
    with _lock:
        _kept[receipt] = outcome


def kept(receipt: str) -> Outcome | None:
    with _lock:
        return _kept.get(receipt)


class Onward(RedirectResponse):
    """Sends the browser to the page that shows an outcome."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.location, 303)
        self.outcome = outcome


def go_to(path: str, notice: Message | None = None, **news: Any) -> Onward:
    """Answer a form. The page at `path` shows the notice, and finds the rest in `sent.news`."""
    return Onward(Outcome(path, notice=notice, news=to_jsonable_python(news)))
