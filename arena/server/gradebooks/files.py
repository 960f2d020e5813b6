"""Reads a gradebook as a class list is read, and writes it again with only some cells changed."""

import codecs
import io
import re
import warnings
from collections.abc import Mapping
from itertools import islice
from json import detect_encoding
from typing import NamedTuple

from arena.bots.contents import MB
from arena.server.class_lists import sheets
from arena.server.class_lists.sheets import Row, Unclosed
from arena.server.core.errors import InvalidError, TooLargeError
from arena.server.gradebooks.layout import Layout, layout_of

_MOST_ROWS = 10_000
_SEPARATORS = ",;\t:|"


class Cell(NamedTuple):
    sheet: str | None
    row: int
    """From 1."""
    column: int
    """From 0."""


class Book(NamedTuple):
    content: bytes
    separator: str | None
    """None in a workbook."""
    layouts: list[Layout]
    """Of each sheet that lists people."""


def too_large() -> TooLargeError:
    return TooLargeError(
        "gradebook_too_large",
        "A gradebook may have {mb} MB and {rows:,} rows. Export only the item that you fill.",
        mb=sheets.MOST_MB,
        rows=_MOST_ROWS,
    )


def read_book(content: bytes) -> Book:
    if len(content) > sheets.MOST_MB * MB:
        raise too_large()
    ways: dict[str | None, list[list[Row]]]
    try:
        if sheets.is_workbook(content):
            ways = {None: sheets.workbook_rows(content, _MOST_ROWS + 1)}
        else:
            ways = {each: [_text_rows(content, each)] for each in _SEPARATORS}
    except TooLargeError:
        raise too_large() from None
    except InvalidError:
        raise _unreadable() from None
    books = [Book(content, key, [*filter(None, map(layout_of, way))]) for key, way in ways.items()]
    book = max(books, key=lambda each: sum(len(one.header.cells) for one in each.layouts))
    if any(len(rows) > _MOST_ROWS for rows in ways[book.separator]):
        raise too_large()
    if not book.layouts:
        raise InvalidError(
            "gradebook_no_ids",
            "The gradebook has no column of ids or of e-mails, so nobody can be matched. Export "
            "it with one, such as ID number, SIS User ID, OrgDefinedId or Email.",
        )
    if book.separator:
        _check_rows(book.layouts[0])
    return book


def write_book(book: Book, marks: Mapping[Cell, float], decimal_mark: str | None) -> bytes:
    if book.separator is None:
        return _in_workbook(book.content, marks)
    # Spreadsheets separate by semicolons where the comma is the decimal mark.
    decimal_mark = decimal_mark or ("," if book.separator == ";" else ".")
    texts = {cell: _written(mark).replace(".", decimal_mark) for cell, mark in marks.items()}
    return _in_text(book.content, book.separator, texts)


def _unreadable() -> InvalidError:
    return InvalidError(
        "gradebook_unreadable",
        "The gradebook is not a .csv or .xlsx file, or it is damaged or has a password. Export it "
        "as one of those.",
    )


def _text_rows(content: bytes, separator: str) -> list[Row]:
    return list(islice(sheets.text_rows(content, separator), _MOST_ROWS + 1))


def _check_rows(layout: Layout) -> None:
    """In a row that is split wrongly, a mark would land in another column."""
    width, people = len(layout.header.cells), layout.people()
    usual = max(width, min((len(row.cells) for row in people), default=0))
    for row in layout.body:
        is_wide = any(row.cells[width:]) or (len(row.cells) > usual and bool(layout.keys_of(row)))
        if is_wide or isinstance(row.cells[0], Unclosed):
            raise InvalidError(
                "gradebook_row_broken",
                "{place} of the gradebook has more cells than the header, or a quote that never "
                "closes. Export it again.",
                place=row.place,
            )


def _written(mark: float) -> str:
    return f"{mark:.2f}" if round(mark, 2) == mark else str(round(mark, 5))


def _in_text(content: bytes, separator: str, texts: Mapping[Cell, str]) -> bytes:
    """Every other byte stays, which no CSV writer promises: quotes, line ends and the encoding."""
    encoding = _lossless_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise _unreadable() from None
    start = len(text) - len(text.removeprefix("\ufeff").removeprefix("\xef\xbb\xbf"))
    end = len(text.rstrip("\x1a"))
    field = re.compile(rf'((?: *"(?:[^"]|"")*")?[^{separator}\r\n]*)([{separator}]|\r\n?|\n|\Z)')
    by_row = {cell.row: (cell.column, written) for cell, written in texts.items()}
    parts, row, column = [text[:start]], 1, 0
    for found in field.finditer(text, start, end):
        cell, after = found.groups()
        at, new = by_row.get(row, (-1, ""))
        if separator in new or (column == at and cell.startswith('"')):
            new = f'"{new}"'
        if column == at:
            cell = new
        elif column < at and after != separator:  # the row ends early
            cell += separator * (at - column) + new
        parts += cell, after
        row, column = (row, column + 1) if after == separator else (row + 1, 0)
    return "".join([*parts, text[end:]]).encode(encoding)


def _lossless_encoding(content: bytes) -> str:
    """One that gives the same bytes back. Latin-1 does for any that has ASCII in it."""
    encoding = detect_encoding(content)
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if content.startswith(codecs.BOM_UTF16_LE) else "-be")
    return "latin-1" if encoding.startswith("utf-8") else encoding


def _in_workbook(content: bytes, marks: Mapping[Cell, float]) -> bytes:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = load_workbook(io.BytesIO(content), rich_text=True)
            for cell, mark in marks.items():
                sheet = book[cell.sheet] if cell.sheet else book.worksheets[0]
                sheet.cell(cell.row, cell.column + 1).value = mark
            book.save(out := io.BytesIO())
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise
        raise _unreadable() from None
    return out.getvalue()
