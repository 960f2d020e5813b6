"""What there is to tell a person: a code, its English and its arguments.

`arena.i18n` puts a message into words where it is shown. Only the code and the arguments are
stored, so a stored message reads in today's words, in every language.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, TypeAlias, overload

Argument: TypeAlias = "str | int | float | datetime | Message | Sequence[Argument] | None"


class Message:
    """As in `Message("no_such_bot", "No bot is named {name}.", name=name)`.

    A second text is the plural, chosen by `count`. A text may end with a way out for each edge:
    `<command>For a terminal and the API. <page>For a page.`, or `<page /bots>A link's label`.
    """

    def __init__(self, code: str, /, *english: str, **arguments: Argument) -> None:
        self.code = code
        self.english = english
        self.arguments = arguments

    def having(self, **arguments: Argument) -> "Message":
        """A copy, with these arguments too."""
        return Message(self.code, *self.english, **self.arguments | arguments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.as_json() == other.as_json()

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"Message({self.code!r}, {self.arguments!r})"

    def as_json(self) -> dict[str, Any]:
        """What `from_json` reads."""
        arguments = {name: _written(value) for name, value in self.arguments.items()}
        return {"code": self.code, "arguments": arguments}

    @staticmethod
    def from_json(value: str | Mapping[str, Any]) -> "Message":
        """A string is finished English, which is what schema 1 stored."""
        if isinstance(value, str):
            return Message("finished_english", "{text}", text=value)
        arguments = {name: _read(each) for name, each in value["arguments"].items()}
        return Message(value["code"], **arguments)


class MessageError(Exception):
    """An error that is meant for a person. It takes a `Message`, or what makes one."""

    wording: ClassVar[Callable[[Message], str]] = repr
    """`arena.i18n` sets this as it loads, so that tracebacks and logs are in words."""

    @overload
    def __init__(self, message: Message, /) -> None: ...
    @overload
    def __init__(self, code: str, english: str, /, *plural: str, **arguments: Argument) -> None: ...
    def __init__(self, first: Message | str, /, *english: str, **arguments: Argument) -> None:
        self.message = Message(first, *english, **arguments) if isinstance(first, str) else first
        super().__init__(self.message)

    def __str__(self) -> str:
        return MessageError.wording(self.message)


def verbatim(text: str) -> Message:
    """Words that are not ours to translate, such as a bot's traceback."""
    return Message("verbatim", "{text}", text=text)


def sentences(*parts: Message | None) -> Message:
    """Several messages as one paragraph."""
    return Message("sentences", "{parts:sentences}", parts=[part for part in parts if part])


def lines(*parts: Message | None) -> Message:
    """Several messages, each beginning a line."""
    return Message("lines", "{parts:lines}", parts=[part for part in parts if part])


def _written(value: Argument) -> Any:
    if isinstance(value, Message):
        return value.as_json()
    if isinstance(value, datetime):
        return {"time": value.isoformat(), "zone": getattr(value.tzinfo, "key", None)}
    if isinstance(value, str):  # with what a database cannot hold spelled out
        return value.replace("\0", "\\x00").encode(errors="backslashreplace").decode()
    return [_written(each) for each in value] if isinstance(value, Sequence) else value


def _read(value: Any) -> Argument:
    if isinstance(value, list):
        return [_read(each) for each in value]
    if isinstance(value, dict) and "time" in value:
        from zoneinfo import ZoneInfo

        moment = datetime.fromisoformat(value["time"])
        return moment.astimezone(ZoneInfo(value["zone"])) if value["zone"] else moment
    return Message.from_json(value) if isinstance(value, dict) else value
