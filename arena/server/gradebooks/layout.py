"""Which rows and columns of a gradebook hold what."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.server.class_lists.columns import title_key, titled
from arena.server.class_lists.reading import is_total
from arena.server.class_lists.sheets import Row
from arena.server.core.errors import InvalidError
from arena.words.names import name_key

_HEADER_ROWS = 30
_LOGINS = ("sisloginid", "username", "nombredeusuario", "direccionemail")
_NAMES = ("name", "whole", "given", "surname")
# What an export adds to an item's name: Canvas its id, Brightspace its type, Moodle its form.
_ENDING = re.compile(r" *(\([^()]*\)|<[^<>]*>|points grade)$")
_TAKES_NO_MARK = re.compile(
    r"end-of-line indicator|last downloaded from this course|[uú]ltima descarga de este curso"
    r"|\((percentage|letter|feedback|porcentaje|letra|comentarios|retroalimentaci.n)\)$"
    r"|(weighted grade|scheme symbol|grade symbol)( <.*>)?$|^(course total|total del curso)\b"
)
_MOST_POINTS = re.compile(r"MaxPoints:([0-9]+(?:[.,][0-9]+)?)")
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_DECIMAL = re.compile(r"-?[0-9]+([.,])(?![0-9]{3}\b)[0-9]+ ?%?")  # 1,000 tells nothing


class Layout(NamedTuple):
    header: Row
    body: list[Row]
    keys: list[int]
    """The columns of ids, e-mails and logins."""
    names: list[int]

    def keys_of(self, row: Row) -> list[str]:
        """Brightspace writes # before each. Canvas's own ID counts only where there is no other."""
        found = {title_key(self.header.cell(at)): row.cell(at).lstrip("#") for at in self.keys}
        if found.get("sisuserid"):
            found.pop("id", None)
        return [key for key in found.values() if key.strip("-")]

    def people(self) -> list[Row]:
        """Not a total, or the rows in which Canvas describes its columns."""
        named = {r.number for r in self.body if any(map(r.cell, self.names)) and not is_total(r)}
        rows = [row for row in self.body if self.keys_of(row) or row.number in named]
        return [row for row in rows if not _is_points_possible(row)]

    def described(self, row: Row) -> str:
        name, keys = " ".join(filter(None, map(row.cell, self.names))), self.keys_of(row)
        return f"{name} ({keys[0]})" if name and keys else name or keys[0]

    def column(self, title: str) -> int | None:
        """By its whole title, or else by the item's name in it."""
        titles, wanted = [name_key(cell) for cell in self.header.cells], name_key(title)
        found = [at for at, each in enumerate(titles) if each and each == wanted]
        if not found:
            named = [at for at, each in enumerate(titles) if wanted in _short_titles(each)]
            found = [at for at in named if self._takes_marks(at)] or named[:1]
        if len(found) > 1:
            raise InvalidError(
                "gradebook_column_twice",
                "Several columns are called {title}: {titles}. Give the whole title of one, or "
                "export only that one.",
                title=title[:100],
                titles=[self.header.cell(at) for at in found],
            )
        if found and not self._takes_marks(found[0]):
            raise InvalidError(
                "gradebook_column_not_marks",
                "The column {title} is not one of marks in points. Choose one of these: {titles}.",
                title=self.header.cell(found[0]),
                titles=self.titles_of_marks(),
            )
        return found[0] if found else None

    def titles_of_marks(self) -> list[str]:
        cells = enumerate(self.header.cells)
        return [title for at, title in cells if title and self._takes_marks(at)][:40] or ["-"]

    def most_points(self, at: int) -> float | None:
        """What the column is out of, if the file says."""
        if found := _MOST_POINTS.search(self.header.cell(at)):
            return number_in(found[1])
        return next((number_in(r.cell(at)) for r in self.body if _is_points_possible(r)), None)

    def decimal_mark(self, at: int) -> str | None:
        """That of the column, or else of the rest."""
        for columns in ([at], set(range(len(self.header.cells))) - set(self.keys)):
            found = (_DECIMAL.fullmatch(row.cell(each)) for row in self.body for each in columns)
            if marks := Counter(each[1] for each in found if each):
                return marks.most_common(1)[0][0]
        return None

    def _takes_marks(self, at: int) -> bool:
        others = *self.keys, *self.names, *titled(self.header.cells, "group")
        read_only = any(_is_points_possible(r) and "read only" in r.cell(at) for r in self.body[:3])
        is_other = at in others or _TAKES_NO_MARK.search(name_key(self.header.cell(at)))
        return not (is_other or read_only)


def layout_of(rows: Sequence[Row]) -> Layout | None:
    """None unless a row near the top heads a column by which people can be matched."""
    headers = [row for row in rows[:_HEADER_ROWS] if _keys(row)]
    if not headers:
        return None
    header = max(headers, key=lambda row: sum(map(bool, row.cells)))
    body = [row for row in rows if row.number > header.number and row.cells != header.cells]
    return Layout(header, body, _keys(header), sorted(titled(header.cells, *_NAMES)))


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def _keys(header: Row) -> list[int]:
    logins = [at for at, cell in enumerate(header.cells) if title_key(cell) in _LOGINS]
    return [*titled(header.cells, "id", "email"), *logins]


def _is_points_possible(row: Row) -> bool:
    return "points possible" in map(str.lower, row.cells)


def _short_titles(title: str) -> set[str]:
    found = {title}
    while (shorter := _ENDING.sub("", title)) != title:
        found.add(title := shorter)
    # Moodle puts "Assignment:" first, with a space after it or without.
    return (found | {each.partition(end)[2] for each in found for end in (": ", ":")}) - {""}
