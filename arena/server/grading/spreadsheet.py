"""Marks as a spreadsheet."""

import io
import re
from collections.abc import Iterator
from datetime import datetime

from arena.i18n import terms, word
from arena.ratings.schemas import labels
from arena.ratings.spreadsheet import GAIN_COLUMNS, column_title, csv_of
from arena.server.grading.schemas import AssignmentMarks, Marks
from referee.messages import Message

_BEFORE = terms(
    "column",
    *("name", "id", "group", "bot", "version", "score", "score_low", "score_high"),
    *("games", "wins", "faults", "place"),
)
_BEFORE_IN_ASSIGNMENT = terms(
    "column",
    *("name", "id", "email", "group", "team", "mark", "days_late", "penalty", "override", "why"),
    *("bot", "version", "score", "score_low", "score_high", "games", "wins", "faults"),
)
_AFTER = terms(
    "column", "submitted_at", "same_files", "same_play", "other_bots", "reason", "groups"
)
_REMARKS = terms("column", "second_leg_remark")
_IN_MARKS = ("mark", "penalty", "override")
_Cell = str | int | float | datetime | None
_WIDEST = 45
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def marks_csv(marks: Marks | AssignmentMarks, language: str) -> bytes:
    """In English its columns are the keys of the JSON, and its times have their offset."""
    rows = [
        [cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else cell for cell in row]
        for row in _rows(marks, language)
    ]
    return csv_of(rows)


def marks_xlsx(marks: Marks | AssignmentMarks, language: str) -> bytes:
    """Numbers are numbers, so that it opens right whatever a spreadsheet's decimal mark is."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet, rows = book.worksheets[0], list(_rows(marks, language))
    sheet.title, sheet.freeze_panes = word(Message("marks_sheet", "Marks"), language), "B2"
    in_marks = {at for at, key in enumerate(_first_keys(marks), 1) if key in _IN_MARKS}
    for line, row in enumerate(rows, 1):
        for place, value in enumerate(row, 1):
            cell = sheet.cell(line, place)
            if isinstance(value, datetime):  # a cell has no zone, so its format names that
                cell.value = value.replace(tzinfo=None, microsecond=0)
                cell.number_format = f'yyyy-mm-dd hh:mm:ss "{value.tzname()}"'
            elif isinstance(value, str):  # never a formula or a number, even once it is edited
                cell.value = _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", value)
                cell.data_type, cell.number_format = "s", "@"
            else:
                cell.value, is_share = value, isinstance(value, float) and place not in in_marks
                cell.number_format = "0.0%" if is_share else "General"
            cell.font = Font(bold=line == 1)
    for place, column in enumerate(zip(*rows, strict=True), 1):
        longest = max(len(str(value or "")) for value in column)
        sheet.column_dimensions[get_column_letter(place)].width = min(longest + 2, _WIDEST)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _first_keys(marks: Marks | AssignmentMarks) -> tuple[str, ...]:
    return _BEFORE if isinstance(marks, Marks) else _BEFORE_IN_ASSIGNMENT


def _rows(marks: Marks | AssignmentMarks, language: str) -> Iterator[list[_Cell]]:
    """A score with its interval against each baseline; in other tournaments, against each rival."""
    rivals = sorted({(each.bot, each.version) for mark in marks.marks for each in mark.against})

    def headers(keys: tuple[str, ...], rival: str | None = None) -> list[_Cell]:
        return [column_title(key, language, rival) for key in keys]

    last = ("team",) if isinstance(marks, Marks) else ()  # an assignment has it sooner
    scores = ("score", "score_low", "score_high")
    by_rival = [cell for rival in labels(rivals) for cell in headers(scores, rival)]
    yield [
        *headers(_first_keys(marks)),
        *by_rival,
        *headers((*_AFTER, *GAIN_COLUMNS, *_REMARKS, *last)),
    ]
    for mark in marks.marks:
        met = {(each.bot, each.version): each for each in mark.against}
        cells = [getattr(mark, key) for key in _first_keys(marks)]
        cells += [getattr(met.get(rival), key, None) for rival in rivals for key in scores]
        lists = mark.with_owners(mark.same_files), mark.with_owners(mark.same_play), mark.other_bots
        cells += [mark.submitted_at, *(", ".join(each) or None for each in lists)]
        told = mark.reason, mark.second_leg_remark(mark.bot or "")
        reason, remark = (word(each, language) if each else None for each in told)
        gains = [getattr(mark, key) for key in GAIN_COLUMNS]
        yield [
            *cells,
            reason,
            ", ".join(mark.groups) or None,
            *gains,
            remark,
            *(getattr(mark, key) for key in last),
        ]
