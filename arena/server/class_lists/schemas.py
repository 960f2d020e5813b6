"""A class list: what the organiser says of it, and what was understood."""

from collections.abc import Sequence
from typing import Literal

from pydantic import computed_field

from arena.schema import Schema, Worded
from arena.server.people.schemas import Enrolled, Person
from referee.messages import Message, lines

Kind = Literal["name", "surname", "id", "email", "group", "team", "status", "role"]
"""What a column holds."""
Answer = Literal["same", "new", "keep", "skip"]
Outcome = Literal["refused", "asked", "left_out", "changed", "added", "unchanged"]
_SHOWN_PROBLEMS = 10


class ImportChoices(Schema):
    """A row is named as in `rows`. The row `all` answers every question that allows it."""

    dry_run: bool = False
    """Store nothing, and only say what was understood."""
    column: list[str] = []
    """Each is KIND=TITLE, or KIND=#2 for the second column. With no title, none is read as that."""
    same: list[str] = []
    """Rows that are the enrolled person whom they may be."""
    new: list[str] = []
    """Rows that are somebody else."""
    keep: list[str] = []
    """Rows to import, though they seem to be no student."""
    skip: list[str] = []
    """Rows to leave out."""

    def answer_to(self, row: str, among: Sequence[Answer]) -> Answer | None:
        """What was said of this row."""
        return next((answer for answer in among if row in getattr(self, answer)), None)


class Column(Schema):
    title: str
    """Or its number, as #2, if it has none or shares it."""
    kind: Kind | None
    """Null if it is ignored."""
    examples: list[str]


class ListRow(Schema):
    row: str
    """Its number, as 7; in a workbook of several sheets, as Sheet!7."""
    place: Worded
    text: str
    """Its name, or else its first cell."""
    outcome: Outcome = "added"
    person: Person | None = None
    before: Person | None = None
    """The enrolled person who this is, or may be."""
    why: Worded | None = None
    answers: list[Answer] = []
    """What can be said of a doubt about it."""

    @property
    def remark(self) -> Message:
        return Message("list_problem", "{place}: {problem}", place=self.place, problem=self.why)


class Preview(Schema):
    """What an import does."""

    people: Sequence[Person] = []
    """Those who are new."""
    updated: list[Person] = []
    unchanged: int = 0
    missing: list[Person] = []
    """Those enrolled who are not in the file, or are left out of it. They stay enrolled."""
    notes: list[Worded] = []
    """What of the file was not read, and who is renamed or gets a number after their name."""
    columns: list[Column] = []
    rows: list[ListRow] = []
    problem: Worded | None = None
    """Why the list as a whole cannot be imported, such as that no column holds names."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def left_out(self) -> list[str]:
        """The names in the rows that are not imported."""
        return [row.text for row in self.with_outcome("left_out")]

    def with_outcome(self, *outcomes: Outcome) -> list[ListRow]:
        return [row for outcome in outcomes for row in self.rows if row.outcome == outcome]

    @property
    def is_faulty(self) -> bool:
        """Whether something is wrong that no answer to a question mends."""
        return bool(self.problem or self.with_outcome("refused"))

    @property
    def refusal(self) -> Message | None:
        """Why it cannot be imported as it is."""
        stopping = self.with_outcome("refused", "asked")
        if self.problem or not stopping:
            return self.problem
        more = len(stopping) - _SHOWN_PROBLEMS
        asked = {row.answers[0]: row.row for row in reversed(self.with_outcome("asked"))}
        return lines(
            Message("list_refused", "Nobody was imported, because of these rows."),
            *(row.remark for row in stopping[:_SHOWN_PROBLEMS]),
            Message("list_more_problems", "And {count} more.", count=more) if more > 0 else None,
            Message(
                "list_correct_rows",
                "Correct them, and import the list again. "
                "<command>Or leave a row out with --skip ROW, or say which column is which with "
                "--column name=TITLE.",
            )
            if self.is_faulty
            else None,
            Message(
                "list_say_who",
                "Say who each one is. "
                "<command>Add --same {row} for the same person, or --new {row} for somebody else. "
                "--same all and --new all answer for every row.",
                row=asked["same"],
            )
            if "same" in asked
            else None,
            Message(
                "list_say_whether",
                "Say whether to import each one. "
                "<command>Add --keep {row} or --skip {row}. --keep all and --skip all answer for "
                "every row.",
                row=asked["keep"],
            )
            if "keep" in asked
            else None,
        )

    @property
    def summary(self) -> Message:
        """The counts, in words."""
        return Message(
            "list_imported",
            "New: {new}. Updated: {updated}. Unchanged: {unchanged}. Left out: {left_out}. Not in "
            "the list: {missing}.",
            new=len(self.people),
            updated=len(self.updated),
            unchanged=self.unchanged,
            left_out=len(self.left_out),
            missing=len(self.missing),
        )


class Imported(Preview):
    people: Sequence[Enrolled]
    """Those who are new."""
