"""Reads the fields that forms.html draws, and keeps what came of a form for the next page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from cachetools import TTLCache
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, JsonValue, ValidationError
from pydantic_core import to_jsonable_python
from starlette.datastructures import FormData, UploadFile

from arena.server.core.errors import InvalidError, broken_rule
from referee.messages import Message
from referee.rules.options import TEAM_PLAYERS

Typed = dict[str, object]
_Schema = TypeVar("_Schema", bound=BaseModel)


class FieldError(InvalidError):
    """A refusal that is shown beside one field, so that it need not name it."""

    def __init__(self, field: str, message: Message) -> None:
        super().__init__(message)
        self.field = field


def text(form: FormData, name: str) -> str:
    """A field's text."""
    value = form.get(name)
    return value.strip() if isinstance(value, str) else ""


def chosen_file(form: FormData) -> UploadFile:
    """The file in the field named `file`."""
    file = form.get("file")
    if not (isinstance(file, UploadFile) and file.filename):
        raise InvalidError("no_file_chosen", "Choose a file first.")
    return file


def filled_in(form: FormData, schema: type[BaseModel]) -> Typed:
    """Those of a schema's fields that the form has. An empty one is None, if it can be."""
    typed: Typed = {name: text(form, name) or None for name in schema.model_fields if name in form}
    for name in typed:
        kind = schema.model_fields[name].annotation
        if kind is float:
            typed[name] = text(form, name).replace(",", ".")
        elif kind is str:
            typed[name] = text(form, name)
    if "players" in typed:  # one list offers both, so that they cannot disagree
        teams = typed["players"] == "teams"
        typed |= {"teams": teams, "players": TEAM_PLAYERS if teams else typed["players"]}
    return typed


def changed(form: FormData, schema: type[BaseModel]) -> Typed:
    """Only the fields that differ from what the page showed, so that an old tab undoes nothing."""
    edited = [
        (name, text(form, name))
        for name in form
        if f"was.{name}" not in form or text(form, name) != text(form, f"was.{name}")
    ]
    return filled_in(FormData(edited), schema)  # type: ignore[arg-type]


def validated(schema: type[_Schema], typed: Mapping[str, object]) -> _Schema:
    """What was typed, as a schema. Raises `FieldError`."""
    try:
        return schema.model_validate(typed)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        raise FieldError(field, broken_rule(problem)) from None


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
