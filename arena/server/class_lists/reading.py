"""Reads a class list, however it was saved. What could be read in two ways is asked, by row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice
from typing import NamedTuple

from arena.bots.contents import MB
from arena.server.class_lists import sheets
from arena.server.class_lists.columns import (
    Chosen,
    Table,
    find_header,
    headed,
    parse_chosen,
    plain,
    table_of,
    title_key,
)
from arena.server.class_lists.schemas import ImportChoices, Kind, ListRow, Preview
from arena.server.class_lists.sheets import Converted, Garbled, Row, Spilt, Unclosed
from arena.server.core.errors import InvalidError, TooLargeError
from arena.server.people.schemas import Person, is_email, split_groups
from arena.words.errors import UsageError
from referee.messages import Message

_TOTAL = re.compile(r"((grand |sub)?total(es)?|count|recuento)\b|# |```")
_NOT_A_NAME = re.compile(
    r".*(:( |$).*|\b(alumn[oa]s|estudiantes|participante?s|students))|points possible"
    r"|puntos posibles|student, test|test student|estudiante de prueba|(de )?prueba, estudiante.*"
)
_GONE = re.compile(
    r"\b(baja|anulad|traslad|cancel|retirad|inactiv|suspend|withdr[ae]w|drop|transferred|deleted"
    r"|unenrol)"
)
_ENROLLED = re.compile(r"activ[aeo]|alta|matriculad[oa](/a)?|inscrit[oa]|enroll?ed|current")
_STAFF = re.compile(
    r"\b(teach|instruct|profes|lecturer|docente|tutor|ta\b|assistant|ayudante|observ|manager|gestor"
    r"|admin|design)"
)
_STUDENT = re.compile(r"\b(student|estudiante|alumn|learner|pupil|participant)")
MOST_PEOPLE = 5000
_MOST_ROWS = MOST_PEOPLE + 100  # with titles and headers
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_NO_TEAM = re.compile(
    r"[-\u2013\u2014?_.]+|n/[ad]|nan|null|none|no( team)?|alone|sol[oa]|individual|ningun[oa]"
    r"|sin (equipo|pareja)",
    re.IGNORECASE,
)
_ERROR = re.compile(r"#(N/[AD]|[¡¿]?[A-Z/0]+[!?])")  # of a formula, in English or Spanish
_NO_VALUE = re.compile(r"n/[ad]|nan|null|none|-+", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"^(\d+)\.0$")  # as a program that took the ids for numbers writes one
_NO_LONE_NAME = re.compile(r"[;|]|,\S|,.*[,\d]")  # but "Peña, Ana" is one
_EMPTY = Message(
    "list_empty",
    "The list holds nobody. It needs a header, such as name,id,group, and then a row for "
    "each person.",
)
_OPEN_QUOTE = Message(
    "list_open_quote",
    "A cell of the list opens a quote that never closes. Close it, or save the list from "
    "a spreadsheet.",
)
_NEEDS_HEADER = Message(
    "list_needs_header",
    "The list begins “{first}”, and no header says which column holds the names. "
    "<command>Put a row such as name,id,group above them, or add --column name=TITLE "
    "(name=#1 for the first column). "
    "<page>Choose it below.",
)
_GARBLED = Message(
    "list_cell_garbled",
    "The accented letters of {text} cannot be read. Check them, and save the list as "
    "CSV UTF-8 or as .xlsx.",
)


class Doubt(NamedTuple):
    why: Message
    is_sure: bool
    """Then the row is left out. Else the organiser is asked."""


def is_total(row: Row) -> bool:
    """A total, a count or a comment."""
    first = plain(next(filter(None, row.cells)))
    is_label = first.endswith(":") or bool(_NOT_A_NAME.fullmatch(first))
    return is_label or bool(_TOTAL.match(first))


def doubt_about(row: Row, name: str, status: str, role: str) -> Doubt | None:
    if is_total(row) or _NOT_A_NAME.fullmatch(plain(name)):
        return Doubt(
            Message("list_no_person", "It looks like a total, a note or a test account."), True
        )
    is_staff, is_student = (bool(each.search(plain(role))) for each in (_STAFF, _STUDENT))
    if is_staff and not is_student:
        return Doubt(Message("list_role", "Their role is {text}.", text=role[:100]), True)
    if status and not _ENROLLED.fullmatch(plain(status)):
        return Doubt(
            Message("list_status", "Their status is {text}.", text=status[:100]),
            bool(_GONE.search(plain(status))),
        )
    if role and (is_staff or not is_student):
        return Doubt(Message("list_role", "Their role is {text}.", text=role[:100]), False)
    return None


def read_class_list(content: bytes, choices: ImportChoices) -> Preview:
    """The columns and rows of a .csv or .xlsx file, as if nobody were enrolled yet."""
    chosen = parse_chosen(choices.column)
    first, *others = (_named(table_of(rows, chosen), chosen) for rows in _sheets(content, chosen))
    found = Preview(columns=first.described(), problem=first.problem)
    if found.problem:
        return found
    for table in (first, *others):
        # A sheet for each group is common. A sheet of another form holds something else.
        if table is first or headed(table.header, chosen) == headed(first.header, chosen) != set():
            found.problem = found.problem or table.problem
            found.rows += _rows(table, choices)
            found.notes += _about_columns(table)
        else:
            sheet = (table.header or table.body[0]).sheet
            found.notes.append(
                Message(
                    "list_sheet_unread",
                    "The sheet {sheet} was not read: it does not have the list's headers.",
                    sheet=sheet,
                )
            )
    if len(found.with_outcome("added")) > MOST_PEOPLE:
        raise _too_long()
    found.problem = found.problem or _about_the_whole(found, chosen, choices)
    found.notes += _about_groups(found.with_outcome("added"))
    return found


def _too_long() -> TooLargeError:
    return TooLargeError(
        "list_too_long",
        "A class list may hold {limit:,} people. Split it, and import each part.",
        limit=MOST_PEOPLE,
    )


def _sheets(content: bytes, chosen: Chosen) -> list[list[Row]]:
    """The rows of each sheet that has any, the one with the fullest header first."""
    if len(content) > sheets.MOST_MB * MB:
        raise sheets.too_large()
    if sheets.is_workbook(content):
        found = sheets.workbook_rows(content, _MOST_ROWS)
    else:
        found = [_text_rows(content, chosen)]
    if any(len(rows) >= _MOST_ROWS for rows in found):
        raise _too_long()
    if not any(found):
        raise InvalidError(_EMPTY)
    return sorted(filter(None, found), key=lambda rows: -_header_size(rows, chosen))


def _header_size(rows: list[Row], chosen: Chosen) -> int:
    return len(headed(find_header(rows, chosen), chosen))


def _text_rows(content: bytes, chosen: Chosen) -> list[Row]:
    """Split by the separator that gives the fullest header, and then rows that fit under it."""

    def fit(rows: list[Row]) -> tuple[int, int, int]:
        header = find_header(rows, chosen)
        width = len(header.cells) if header else 1
        too_wide = sum(any(row.cells[width:]) and not is_total(row) for row in rows)
        return _header_size(rows, chosen), -too_wide, -sum(len("".join(r.cells)) for r in rows)

    ways = [list(islice(sheets.text_rows(content, each), _MOST_ROWS)) for each in "\t;|,"]
    best = max(ways, key=fit)
    if not _header_size(best, chosen):  # names alone, unless a separator makes columns of them
        lone = [row for row in best if len(row.cells) > 1 or not is_total(row)]
        if fit(ways[0])[1] or any(_NO_LONE_NAME.search(row.cells[0]) for row in lone):
            best = max(ways, key=lambda rows: sum(len(row.cells) > 1 for row in rows))
    if best and isinstance(best[-1].cells[0], Unclosed):
        raise InvalidError(
            "list_problem", "{place}: {problem}", place=best[-1].place, problem=_OPEN_QUOTE
        )
    return best


def _named(table: Table, chosen: Chosen) -> Table:
    """With a column of names, or else with the problem. A lone column needs no title."""
    if garbled := [c for c in (table.header.cells if table.header else []) if type(c) is Garbled]:
        return table._replace(problem=_GARBLED.having(text=garbled[0][:100]))
    if table.problem or table.columns.keys() & {"name", "surname"}:
        return table
    rows = [row for row in table.body if not is_total(row)] or table.body
    filled = {at for row in rows for at, cell in enumerate(row.cells) if cell}
    are_ids = 2 * sum("".join(row.cells).isdigit() for row in rows) > len(rows)
    if len(filled) == 1 and not (table.header or are_ids) and "name" not in chosen:
        return table._replace(columns={"name": list(filled)})
    first = [cell[:40] for cell in (table.header or rows[0]).cells[:8]]
    return table._replace(problem=_NEEDS_HEADER.having(first=first))


def _rows(table: Table, choices: ImportChoices) -> Iterator[ListRow]:
    apart = _set_apart(table)
    for row in table.body:
        name = " ".join(_cells(row, table, "name", "surname"))
        text = (name or next(filter(None, row.cells)))[:100]
        listed = ListRow(row=row.key, place=row.place, text=text)
        status, role = " ".join(_cells(row, table, "status")), " ".join(_cells(row, table, "role"))
        doubt = doubt_about(row, name, status, role)
        if not _cells(row, table, "name", "surname", "id", "email"):
            doubt = Doubt(
                Message("list_no_person", "It looks like a total, a note or a test account."), True
            )
        elif not doubt and row.number in apart:
            doubt = Doubt(
                Message(
                    "list_stray_text",
                    "“{text}” stands apart, and may be a title or a note.",
                    text=text,
                ),
                False,
            )
        _settle(listed, doubt, choices)
        if listed.outcome == "added":
            try:
                listed.person = _person(row, table)
            except UsageError as error:
                listed.outcome, listed.why = "refused", error.message
        yield listed


def _settle(row: ListRow, doubt: Doubt | None, choices: ImportChoices) -> None:
    """Leave it out or ask about it, unless the organiser has said."""
    answer = choices.answer_to(row.row, ("skip", "keep", "same", "new"))
    if doubt is None:
        if answer == "skip":
            row.outcome, row.why = "left_out", Message("list_skipped", "You chose so.")
        return
    row.why, row.answers = doubt.why, ["keep", "skip"]
    answer = answer or ("skip" if doubt.is_sure else choices.answer_to("all", row.answers))
    if answer is None:
        row.outcome, row.why = (
            "asked",
            Message("list_is_student", "{why} Is {name} a student?", name=row.text, why=doubt.why),
        )
    elif answer == "skip":
        row.outcome = "left_out"


def _set_apart(table: Table) -> set[int]:
    """The numbers of rows that look like a title or a footnote: one cell, by an empty row."""
    body = table.body
    numbers = {row.number for row in (*body, table.header) if row}
    if any(sum(map(bool, row.cells)) > 1 and not is_total(row) for row in body):
        lone = [row.number for row in body if sum(map(bool, row.cells)) == 1]
        return {number for number in lone if number - 1 not in numbers}
    if not table.header and len(body) > 2 and body[1].number + 1 in numbers:
        return {body[0].number} if body[0].number + 1 not in numbers else set()
    return set()


def _cells(row: Row, table: Table, *kinds: Kind) -> list[str]:
    """Those that are filled. A group or a team may be one merged cell beside all of its people."""
    cells = (
        row.cell(at) or (row.merged.get(at) if kind in ("group", "team") else None)
        for kind in kinds
        for at in table.columns.get(kind, [])
    )
    return list(filter(None, cells))


def _person(row: Row, table: Table) -> Person:
    for cell in _cells(row, table, "name", "surname", "id", "group", "team"):
        if isinstance(cell, Converted) or _ROUNDED.fullmatch(cell) or _ERROR.fullmatch(cell):
            raise UsageError(
                "list_cell_converted",
                "The spreadsheet has turned a cell into {text}. Format the column as text, and "
                "type the cell again.",
                text=str(cell),
            )
        if isinstance(cell, Spilt):
            raise UsageError(_OPEN_QUOTE)
        if isinstance(cell, Garbled) or "\N{REPLACEMENT CHARACTER}" in cell:
            raise UsageError(_GARBLED.having(text=cell[:100]))
    if any(row.cells[len(table.titles) :]):
        raise UsageError(
            "list_row_too_wide",
            "It has more cells than the header. A name with a comma in it needs quotes around it.",
        )
    name = " ".join(_cells(row, table, "name", "surname"))
    if not name:
        raise UsageError("list_no_name", "It has no name.")
    if len(table.titles) == 1 and _NO_LONE_NAME.search(name):
        raise UsageError(_NEEDS_HEADER.having(first=name[:100]))
    ids = filterfalse(_NO_VALUE.fullmatch, _cells(row, table, "id"))
    student_id = _WHOLE_NUMBER.sub(r"\1", next(ids, ""))
    if student_id.startswith("#") and _is_brightspace(table):
        student_id = student_id[1:]
    return Person(
        name=name,
        id=student_id,
        groups=[group for cell in _cells(row, table, "group") for group in split_groups(cell)],
        email=next(filter(is_email, _cells(row, table, "email")), None),
        team=" ".join(c for c in _cells(row, table, "team") if not _NO_TEAM.fullmatch(c)),
    ).checked()


def _is_brightspace(table: Table) -> bool:
    """It writes # before each id, and at the end of each row."""
    return table.body[0].cells[-1] == "#" or "orgdefinedid" in map(title_key, table.titles)


def _about_columns(table: Table) -> Iterator[Message]:
    if table.header and (unread := [c.title for c in table.described() if c.kind is None]):
        yield Message(
            "list_columns_unread", "These columns were not read: {headers}.", headers=unread[:20]
        )
    cells = [(row, _cells(row, table, "email")) for row in table.body]
    if wrong := [row for row, filled in cells if filled and not any(map(is_email, filled))]:
        yield Message(
            "list_emails_unread",
            "Cells that hold no e-mail address, and were not read: {count} ({first} is the first).",
            count=len(wrong),
            first=wrong[0].place,
        )


def _about_the_whole(found: Preview, chosen: Chosen, choices: ImportChoices) -> Message | None:
    keys = {"all", *(row.row for row in found.rows)}
    for key in (*choices.same, *choices.new, *choices.keep, *choices.skip):
        if key not in keys:
            example = found.rows[0].row if found.rows else "2"
            return Message(
                "list_no_such_row",
                "The list has no person in a row {row}. Name a row as the preview does, such as "
                "{example}.",
                row=key[:100],
                example=example,
            )
    if all(row.outcome == "left_out" for row in found.rows):
        return (
            Message(
                "list_all_left_out",
                "Every row of the list is left out. <command>--dry-run shows why.",
            )
            if found.rows
            else _EMPTY
        )
    names = Counter(row.text for row in found.with_outcome("added"))
    repeated = [name for name, times in names.items() if times > 1]
    unread = [column.title for column in found.columns if column.kind is None]
    if repeated and unread and not chosen and not any(" " in name for name in names):
        return Message(
            "list_only_given_names",
            "{name} is in several rows, and no name has a surname. These columns were not read: "
            "{headers}. "
            "<command>Add --column surname=TITLE, or --column name=TITLE if there are no "
            "surnames. "
            "<page>Choose below the one that holds surnames, or check again if none does.",
            name=repeated[0],
            headers=unread[:20],
        )
    return None


def _about_groups(rows: Sequence[ListRow]) -> Iterator[Message]:
    """A list may show groups by its sheets, or only beside the first person of each."""
    without = [row.place for row in rows if row.person and not row.person.groups]
    if 0 < len(without) < len(rows):
        yield Message(
            "list_rows_without_group",
            "Rows with no group: {count} ({first} is the first). An empty cell does not take the "
            "group above it.",
            count=len(without),
            first=without[0],
        )
    elif len({str(place.arguments.get("sheet")) for place in without}) > 1:
        yield Message(
            "list_sheets_without_groups",
            "The sheets' names were not read as groups. For groups, add a column headed Group, "
            "and import the list again.",
        )
