"""Text in the reader's language. The English is where it is used, and `es/` has the Spanish.

`_`, `ngettext` and `pgettext` give words now. A `Message` is worded later, by `word`.

A list is joined by commas, or as `{parts:sentences}` or `{parts:lines}`. Numbers take Python's
format specifications, and get the language's separators. None is left unsaid.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from datetime import datetime
from string import Formatter
from typing import Literal, NamedTuple
from urllib.parse import quote

from arena.i18n.catalogues import english_of, retold, translations
from arena.i18n.stored import SENTENCES
from referee.messages import Argument, Message, MessageError

LANGUAGES = {"en": "English", "es": "Español"}
Edge = Literal["command", "page"]
_WAY_OUT = re.compile(r" ?<(command|page)(?: (/\S*))?>")
_SEPARATORS = {"": ", ", "sentences": " ", "lines": "\n"}
_SPANISH_DIGITS = str.maketrans(",.", ".,")

# Not the machine's locale: scripts that read a command's output must get the same everywhere.
_chosen = os.environ.get("ARENA_LANGUAGE", "").lower()[:2]
reader_language = ContextVar("reader_language", default=_chosen if _chosen in LANGUAGES else "en")
"""The language of this command, or of the request that is being answered."""


class Link(NamedTuple):
    address: str
    label: str


def _(english: str, /, **arguments: Argument) -> str:
    """As in `_("Wrote {file}.", file=name)`."""
    language = reader_language.get()
    return _fill(translations(language).gettext(english), arguments, language)


def ngettext(one: str, many: str, /, count: int, **arguments: Argument) -> str:
    language = reader_language.get()
    template = translations(language).ngettext(one, many, count)
    return _fill(template, {"count": count, **arguments}, language)


def pgettext(context: str, english: str, language: str | None = None) -> str:
    """A term whose translation depends on its use. One that is a variable is listed by `terms`."""
    return translations(language or reader_language.get()).pgettext(context, english)


def terms(context: str, *english: str) -> tuple[str, ...]:
    """Puts these in the catalogue for `pgettext`, and returns them as they are."""
    return english


def word(message: Message, language: str | None = None, edge: Edge = "command") -> str:
    """The message as plain text. A way out that is a link is left to `link_of`."""
    language = language or reader_language.get()
    if message.code == "finished_english":
        return retold(str(message.arguments["text"]), SENTENCES, language)
    template, ways = _template(message, language)
    if (way := ways.get(edge)) and not way.address:
        template += ("" if template.endswith("\n") else " ") + way.label
    return _fill(template, message.arguments, language, edge).rstrip()


MessageError.wording = word


def link_of(message: Message, language: str) -> Link | None:
    """The page that is the way out of this message, or else of the first within it to have one."""
    if (way := _template(message, language)[1].get("page")) and way.address:
        quoted = {name: quote(str(value), safe="") for name, value in message.arguments.items()}
        label = _fill(way.label, message.arguments, language, "page")
        return Link(way.address.format_map(quoted), label)
    for argument in message.arguments.values():
        for inner in argument if isinstance(argument, list | tuple) else [argument]:
            if isinstance(inner, Message) and (link := link_of(inner, language)):
                return link
    return None


def written_time(moment: datetime) -> str:
    """A time as people are shown it, which always names its zone."""
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}" if moment.second else f"{moment:%Y-%m-%d %H:%M %Z}"


def written_number(value: float, specification: str = "", language: str | None = None) -> str:
    """As `format` writes it, with the language's separators."""
    number = format(value, specification or ("g" if isinstance(value, float) else ""))
    is_spanish = (language or reader_language.get()) == "es"
    return number.translate(_SPANISH_DIGITS) if is_spanish else number


def _template(message: Message, language: str) -> tuple[str, dict[str, Link]]:
    """Its cause, and each edge's way out."""
    english = message.english or english_of(message.code)
    if not english:  # stored by a later release, on a worker that was upgraded first
        return " ".join([message.code, *(f"{name}={{{name}}}" for name in message.arguments)]), {}
    if len(english) == 1:
        text = translations(language).pgettext(message.code, english[0])
    else:
        count = 1 if message.arguments.get("count") == 1 else 2
        text = translations(language).npgettext(message.code, english[0], english[1], count)
    cause, *ways = _WAY_OUT.split(text)
    return cause, {ways[at]: Link(*ways[at + 1 : at + 3]) for at in range(0, len(ways), 3)}


def _fill(
    template: str, arguments: Mapping[str, Argument], language: str, edge: Edge = "command"
) -> str:
    text = ""
    for literal, name, specification, _conversion in Formatter().parse(template):
        text += literal
        if name:
            value = _value(arguments.get(name), specification or "", language, edge)
            text = text + value if value else re.sub(r"[ \n]\Z", "", text)  # leave no gap
    return text


def _value(value: Argument, specification: str, language: str, edge: Edge) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, Message):
        return word(value, language, edge)
    if isinstance(value, datetime):
        return written_time(value)
    if isinstance(value, Sequence):
        return _SEPARATORS[specification].join(_value(each, "", language, edge) for each in value)
    return written_number(value, specification, language)
