"""Reads the .po files, on first use: there is no build step, and English needs none of them."""

import gettext
import re
from collections.abc import Iterable
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

FOLDER = Path(__file__).parent


@cache
def catalogue(language: str) -> "Catalog":
    """All of a language's files as one."""
    from babel.messages.pofile import read_po

    text = b"\n".join(file.read_bytes() for file in sorted((FOLDER / language).glob("*.po")))
    return read_po(BytesIO(text), abort_invalid=True)


@cache
def translations(language: str) -> gettext.NullTranslations:
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages.mofile import write_mo

    compiled = BytesIO()
    write_mo(compiled, catalogue(language), use_fuzzy=True)
    compiled.seek(0)
    return gettext.GNUTranslations(compiled)


def english_of(code: str) -> tuple[str, ...]:
    """Today's English for a stored message. Its code is its context in the catalogue."""
    return _english_by_context().get(code, ())


@cache
def _english_by_context() -> dict[str | None, tuple[str, ...]]:
    return {
        each.context: (each.id,) if isinstance(each.id, str) else tuple(each.id)
        for each in catalogue("es")
    }


def retold(text: str, sentences: Iterable[str], language: str) -> str:
    """Finished English, with these sentences translated wherever they stand in it."""
    for sentence in sentences if language != "en" else ():
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.{1,200}?)", re.escape(sentence))
        filled = partial(_filled, translations(language).pgettext("sentence", sentence))
        text = re.sub(rf"(?m)(?:^|(?<=[.?:\]] )){pattern}(?=\s|$)", filled, text)
    return text


def _filled(template: str, found: re.Match[str]) -> str:
    return template.format_map(found.groupdict())
