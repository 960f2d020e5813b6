"""The cells of a spreadsheet's file, as text."""

import csv
import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from itertools import chain, islice
from json import detect_encoding
from typing import Any, NamedTuple

from arena.bots.contents import MB
from arena.server.core.errors import InvalidError, TooLargeError
from referee.messages import Message, MessageError
from referee.records.encoding import decode_text

MOST_MB = 4
_MOST_UNPACKED_MB = 20
_MOST_COLUMNS = 200
_MOST_STORED_ROWS = 30_000  # of all sheets, with those whose formulas give nothing
_LAST_ROW = 1 << 20  # of any sheet
_EXACT_DIGITS = 15  # a spreadsheet's numbers have no more
_END = "\x1a"  # the mark at the end of a DOS file; a quote that never closes takes it in
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\xad"))
_EMPTY_CELL = re.compile(rb'<c r="[^<>]*(?:/>|></c>)')
_EMPTY_ROW = re.compile(rb'<row r="[^<>]*(?:/>|></row>)')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,2})([0-9]+):[A-Z]+([0-9]+)"')
_ROW = re.compile(rb"<(?:\w+:)?row\b")
# What a Mac's or MS-DOS's accented letters become in Windows-1252. No name looks like these.
_MISREAD = re.compile(
    r"[\u2021\xa4\xa2\xa3\xa5\u201a\u201e\u0192\xb5]|\w[\xa7\xa6\xbc\xa1\u017d\u0178]"  # signs
    r"|[^\W\d]([\u2013\u2014\u2019\xa0][a-z]|\u0153[^ui])|[a-z][\u2013\u2014\u2019]$"  # in a word
    r"|\b([\xe7\xea\xee\xf2\xe0][a-z]{3}|\xe9[a-z]+ [A-Z])"  # in place of a capital
)
UNREADABLE = Message(
    "list_unreadable",
    "This is not a .csv or .xlsx file, or it is damaged or has a password. Save the "
    "list as one of those.",
)


class Converted(str):
    """A cell whose text is lost: the spreadsheet made it a date, an error or a rounded number."""


class Garbled(str):
    """A cell of a file that is in neither Unicode nor Windows-1252."""


class Spilt(str):
    """A quoted cell with a line break and a separator in it: a stray quote may have joined rows."""


class Unclosed(str):
    """Stands for the rest of the file, after a quote that never closes."""


class Row(NamedTuple):
    """A row that is not empty."""

    number: int
    cells: list[str]
    sheet: str | None = None
    merged: Mapping[int, str] = {}
    """By position, the text of a merged cell that begins in a row above."""

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    @property
    def key(self) -> str:
        """How the organiser names it."""
        return str(self.number) if self.sheet is None else f"{self.sheet}!{self.number}"

    @property
    def place(self) -> Message:
        if self.sheet is None:
            return Message("list_row", "Row {row}", row=self.number)
        return Message(
            "list_row_of_sheet", "Row {row} of the sheet {sheet}", row=self.number, sheet=self.sheet
        )


def too_large() -> TooLargeError:
    return TooLargeError(
        "list_too_large",
        "A class list may have {mb} MB, and a workbook {unpacked} MB unpacked. Save only the "
        "names, ids and groups.",
        mb=MOST_MB,
        unpacked=_MOST_UNPACKED_MB,
    )


def is_workbook(content: bytes) -> bool:
    """Else it is text. Other kinds of file are refused."""
    if content.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf", b"<")):
        raise InvalidError(UNREADABLE)
    return content.startswith(b"PK\x03\x04")


def text_rows(content: bytes, separator: str) -> Iterator[Row]:
    """The rows of a text file, as this separator splits them."""
    text = io.StringIO(decode_text(content).rstrip(_END), newline=None)
    reader = csv.reader(chain(text, [_END]), delimiter=separator, skipinitialspace=True)
    is_unicode = "\ufffd" not in content.decode(detect_encoding(content), "replace")

    def tidy(cell: str) -> str:
        if "\n" in cell and separator in cell:
            return Spilt(cell)
        return _tidy(cell) if is_unicode or not _MISREAD.search(cell) else Garbled(cell)

    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if cells != [_END] and _END in "".join(cells):
                raise csv.Error
            tidied = list(map(tidy, cells[:_MOST_COLUMNS]))
            if any(tidied) and cells != [_END]:
                yield Row(number, tidied)
    except csv.Error:
        yield Row(number, [Unclosed()])


def workbook_rows(content: bytes, most: int) -> list[list[Row]]:
    """The first `most` rows of each visible sheet of an .xlsx file."""
    from openpyxl import load_workbook

    try:
        content = _without_empty_rows(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            values, formulas = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=only).worksheets
                for only in (True, False)
            )
            return [
                _completed(list(islice(_sheet_rows(sheet, typed, len(values) > 1), most)), sheet)
                for sheet, typed in zip(values, formulas, strict=True)
                if sheet.sheet_state == "visible"
            ]
    except MessageError:
        raise
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise InvalidError(UNREADABLE) from None


def _without_empty_rows(content: bytes) -> bytes:
    """A sheet that was styled to its end holds a million of them, which openpyxl would build."""
    book, lean, rows = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO(), 0
    if sum(each.file_size for each in book.infolist()) > _MOST_UNPACKED_MB * MB:
        raise too_large()
    with zipfile.ZipFile(lean, "w") as out:
        for name in book.namelist():
            with book.open(name) as part:
                data = part.read(book.getinfo(name).file_size)
            if name.endswith(".xml"):
                data = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", data))
                rows += sum(1 for _ in islice(_ROW.finditer(data), _MOST_STORED_ROWS + 1))
            if rows > _MOST_STORED_ROWS:
                raise TooLargeError(
                    "list_too_many_rows",
                    "The workbook has over {limit:,} rows in use. Copy the class into a new "
                    "workbook, or save its sheet as CSV UTF-8.",
                    limit=_MOST_STORED_ROWS,
                )
            out.writestr(name, data)
    return lean.getvalue()


def _completed(rows: list[Row], sheet: Any) -> list[Row]:
    """All of one width, and with the cells that are merged down into them."""
    from openpyxl.utils import column_index_from_string

    width = max((len(row.cells) for row in rows), default=0)
    numbers, merged = [row.number for row in rows], [dict[int, str]() for _ in rows]
    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        ranges = _MERGED.findall(source.read())[:_MOST_STORED_ROWS]
    for letters, top, bottom in ranges:
        at, first = column_index_from_string(letters.decode()) - 1, bisect_left(numbers, int(top))
        if numbers[first : first + 1] == [int(top)]:
            for below in merged[first + 1 : bisect_right(numbers, int(bottom))]:
                below[at] = rows[first].cell(at)
    return [
        row._replace(cells=row.cells + [""] * (width - len(row.cells)), merged=above)
        for row, above in zip(rows, merged, strict=True)
    ]


def _sheet_rows(values: Any, formulas: Any, is_named: bool) -> Iterator[Row]:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs state them wrongly
    rows = zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True)
    for number, (row, typed) in enumerate(islice(rows, _LAST_ROW), 1):
        if row and any(cells := list(map(_cell_text, row[:_MOST_COLUMNS], typed))):
            yield Row(number, cells, values.title if is_named else None)


def _cell_text(cell: Any, formula: object) -> str:
    value = cell.value
    if value is None:  # a formula that was never calculated stays as it was typed
        return _tidy(formula) if isinstance(formula, str) and cell.data_type == "n" else ""
    if isinstance(value, date | time | timedelta) or cell.data_type == "e":
        return Converted(value)
    if isinstance(value, int | float) and value == int(value):
        digits, shown = str(int(value)), cell.number_format
        if len(digits) > _EXACT_DIGITS:
            return Converted(digits)
        return digits.zfill(len(shown)) if set(shown) == {"0"} else digits
    return _tidy(str(value))


def _tidy(cell: str) -> str:
    """Without stray spaces, or the marks by which exports keep a cell as text."""
    cell = " ".join(cell.translate(_INVISIBLE).split())
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[:1] == "'" and cell[1:2] in tuple("=+-@0123456789") else cell
