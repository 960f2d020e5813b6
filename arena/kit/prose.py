"""A starter's comments and README, which are translated a line at a time."""

import re

from arena.i18n import pgettext

_COMMENT = re.compile(r'(?:(?<=^// )|(?<= // )|(?<= # ))\S.*|(?<=""").+(?=""")', re.M)
_LINE_OR_CELL = re.compile(r"^[^#|\n].*|(?<=\| )[a-z][^|\n]*(?= \|)", re.M)


def prose_in(file: str, text: str) -> list[str]:
    return _pattern(file).findall(text)


def translated(file: str, text: str) -> str:
    """In the reader's language. The code is the same in all."""
    return _pattern(file).sub(lambda found: pgettext("starter", found[0]), text)


def _pattern(file: str) -> re.Pattern[str]:
    return _LINE_OR_CELL if file == "README.md" else _COMMENT
