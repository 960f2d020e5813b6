"""Reads the fields that the macros of forms.html draw."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from arena.service.errors import InvalidError, broken_rule
from referee.messages import Message
from referee.rules.options import TEAM_PLAYERS

Typed = dict[str, object]
_Shape = TypeVar("_Shape", bound=BaseModel)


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
        raise InvalidError(Message("no_file_chosen"))
    return file


def filled_in(form: FormData, shape: type[BaseModel]) -> Typed:
    """Those of a shape's fields that the form has. An empty one is None, if it can be."""
    typed: Typed = {name: text(form, name) or None for name in shape.model_fields if name in form}
    for name in typed:
        kind = shape.model_fields[name].annotation
        if kind is float:
            typed[name] = text(form, name).replace(",", ".")
        elif kind is str:
            typed[name] = text(form, name)
    if "players" in typed:  # one list offers both, so that they cannot disagree
        teams = typed["players"] == "teams"
        typed |= {"teams": teams, "players": TEAM_PLAYERS if teams else typed["players"]}
    return typed


def changed(form: FormData, shape: type[BaseModel]) -> Typed:
    """Only the fields that differ from what the page showed, so that an old tab undoes nothing."""
    edited = [
        (name, text(form, name))
        for name in form
        if f"was.{name}" not in form or text(form, name) != text(form, f"was.{name}")
    ]
    return filled_in(FormData(edited), shape)  # type: ignore[arg-type]


def validated(shape: type[_Shape], typed: Mapping[str, object]) -> _Shape:
    """What was typed, as a shape. Raises `FieldError`."""
    try:
        return shape.model_validate(typed)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        raise FieldError(field, broken_rule(problem)) from None
