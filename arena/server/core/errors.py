"""Why an operation is refused. Each message is for the user, and names the way out."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from arena.server.core.database import UnavailableError
from arena.words.errors import ArenaError, ConflictError, ForbiddenError, UsageError, without_prefix
from referee.messages import Message, MessageError, verbatim

__all__ = [
    "ConflictError",
    "ForbiddenError",
    "InvalidError",
    "NotFoundError",
    "TooLargeError",
    "TooManyError",
    "UnauthenticatedError",
    "UnavailableError",
    "broken_rule",
    "checked",
    "invalid_value",
]

_Schema = TypeVar("_Schema", bound=BaseModel)
_WRONG_TYPE = {
    "int": Message("should_have_type_int", "It should be a whole number."),
    "float": Message("should_have_type_float", "It should be a number."),
    "bool": Message("should_have_type_bool", "It should be true or false."),
    "string": Message("should_have_type_string", "It should be text."),
    "list": Message("should_have_type_list", "It should be a list."),
}


class UnauthenticatedError(ArenaError):
    """There is no token, or it is wrong or revoked."""


class NotFoundError(ArenaError):
    """What was named does not exist."""


class InvalidError(UsageError):
    """The request makes no sense."""


class TooLargeError(ArenaError):
    """The request is over a size limit."""


class TooManyError(ArenaError):
    """The caller is over a rate limit, or the arena is busy."""

    def __init__(self, message: Message, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def checked(schema: type[_Schema], values: Mapping[str, Any]) -> _Schema:
    """Values as a person typed them, as a schema."""
    try:
        return schema(**values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidError(invalid_value(str(problem["loc"][0]), problem)) from None


def invalid_value(name: str, problem: Mapping[str, Any]) -> Message:
    """One of pydantic's problems as a message."""
    kind = problem["type"]
    if kind == "missing":
        return Message("value_missing", "{name} is missing.", name=name)
    if kind == "extra_forbidden":
        return Message("value_unknown", "{name} is not known here. Leave it out.", name=name)
    value, rule = repr(problem["input"])[:100], broken_rule(problem)
    return Message(
        "invalid_value", "{name} cannot be {value}. {rule}", name=name, value=value, rule=rule
    )


def broken_rule(problem: Mapping[str, Any]) -> Message:
    """What a value should be, without naming it."""
    kind, limits = problem["type"], problem.get("ctx", {})
    if isinstance(error := limits.get("error"), MessageError):
        return error.message
    if kind == "greater_than_equal":
        return Message(
            "should_be_at_least", "It should be at least {limit:,.15g}.", limit=limits["ge"]
        )
    if kind == "greater_than":
        return Message(
            "should_be_over", "It should be more than {limit:,.15g}.", limit=limits["gt"]
        )
    if kind == "less_than_equal":
        return Message(
            "should_be_at_most", "It should be at most {limit:,.15g}.", limit=limits["le"]
        )
    if kind == "string_too_long":
        return Message(
            "should_be_shorter",
            "It should have at most {limit} characters.",
            limit=limits["max_length"],
        )
    if kind == "literal_error":
        return Message(
            "should_be_one_of",
            "It should be one of {choices}.",
            choices=limits["expected"].replace(" or ", ", "),
        )
    if (wanted := kind.partition("_")[0]) in ("int", "float", "bool", "string", "list"):
        return _WRONG_TYPE[wanted]
    if wanted in ("datetime", "timezone"):
        return Message("should_be_a_time", "It should be a date and a time, with its offset.")
    return verbatim(f"{without_prefix(problem['msg']).rstrip('.')}.")
