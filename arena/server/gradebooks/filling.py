"""Matches a gradebook's rows with people, and fills one column with their marks."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Protocol

from arena.server.class_lists.sheets import Row
from arena.server.core.errors import InvalidError
from arena.server.gradebooks.files import Cell, read_book, write_book
from arena.server.gradebooks.layout import Layout, number_in
from arena.server.gradebooks.schemas import Gradebook
from arena.words.names import name_key
from referee.messages import Message

_NO_MARK = ("", "-", "N/A")
_EXCUSED = "EX"  # as Canvas writes it


class Marked(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def id(self) -> str | None: ...
    @property
    def email(self) -> str | None: ...
    @property
    def mark(self) -> float | None: ...


def fill(content: bytes, title: str, people: Sequence[Marked], top: float) -> Gradebook:
    """`top` is the highest mark of the scale."""
    book = read_book(content)
    sheets = [(each, at) for each in book.layouts if (at := each.column(title)) is not None]
    if not sheets:
        raise InvalidError(
            "gradebook_no_such_column",
            "The gradebook has no column {title}. Create the item in the course and export it "
            "again, or choose one of these: {titles}.",
            title=title[:100],
            titles=book.layouts[0].titles_of_marks(),
        )
    first, column = sheets[0]
    done = Gradebook(column=first.header.cell(column))
    marks: dict[Cell, float] = {}
    found: set[int] = set()
    for layout, at in sheets:
        for row, who in _matches(layout, people):
            if who is None:
                done.not_in_arena.append(layout.described(row))
                continue
            found.add(who)
            name, mark, held = people[who].name, people[who].mark, row.cell(at).upper()
            if held not in (*_NO_MARK, _EXCUSED) and number_in(held) is None:
                raise _not_a_mark(layout, row, at)
            if held == _EXCUSED or mark is None:
                (done.excused if held == _EXCUSED else done.waiting).append(name)
                continue
            marks[Cell(row.sheet, row.number, at)] = mark
            if (old := number_in(held)) is not None and old != mark:
                done.replaced.append(name)
                done.old_marks[name] = old
    if not found:
        raise InvalidError(
            "gradebook_matches_nobody",
            "No row of the gradebook has the id or the e-mail of anyone with a mark. Check that "
            "it is this course's, or import it as a class list, which gives people those.",
        )
    done.filled = len(marks)
    done.not_in_gradebook = [each.name for who, each in enumerate(people) if who not in found]
    done.warning = _about_the_scale(first.most_points(column), max([top, *marks.values()]))
    done.content = b64encode(write_book(book, marks, first.decimal_mark(column))).decode()
    return done


def _matches(layout: Layout, people: Sequence[Marked]) -> Iterator[tuple[Row, int | None]]:
    """Each person's row, with their index. A key that several people have names none of them."""
    exact, as_numbers = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for who, person in enumerate(people):
        for key in filter(None, (person.id, person.email)):
            exact[name_key(key)].add(who)
            as_numbers[name_key(key).lstrip("0")].add(who)  # a spreadsheet drops leading zeros
    rows: dict[int, Row] = {}
    for row in layout.people():
        keys = [name_key(key) for key in layout.keys_of(row)]
        holders = [exact.get(key) or as_numbers.get(key.removesuffix(".0"), set()) for key in keys]
        named = sorted({who for each in holders if len(each) == 1 for who in each})
        if len(named) > 1:
            raise InvalidError(
                "gradebook_row_of_two",
                "{place} of the gradebook has ids or e-mails of different people: {names}. "
                "Correct the row, or those people in the arena.",
                place=row.place,
                names=[people[who].name for who in named],
            )
        if named and layout.keys_of(other := rows.setdefault(named[0], row)) != layout.keys_of(row):
            raise InvalidError(
                "gradebook_two_rows",
                "{name} matches two rows of the gradebook, {first} and {second}. Correct their id "
                "or e-mail, there or in the arena.",
                name=people[named[0]].name,
                first=layout.described(other),
                second=layout.described(row),
            )
        yield row, named[0] if named else None


def _not_a_mark(layout: Layout, row: Row, at: int) -> InvalidError:
    return InvalidError(
        "gradebook_cell_not_a_mark",
        "{place} has {text} in the column {title}, and that is not a mark in points. Empty the "
        "cell, or choose another column.",
        place=row.place,
        text=row.cell(at)[:40],
        title=layout.header.cell(at),
    )


def _about_the_scale(most: float | None, top: float) -> Message | None:
    if most is None or most == top:
        return None
    return Message(
        "gradebook_other_scale",
        "The column is out of {most}, but the marks go up to {top}, and were not converted. Change "
        "the item's points or the assignment's scale before you import it.",
        most=f"{most:g}",
        top=f"{top:g}",
    )
