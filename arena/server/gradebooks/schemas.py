"""A gradebook with one column filled in, and who was left out of it."""

from base64 import b64decode

from arena.i18n import written_number
from arena.schema import Schema, Worded
from referee.messages import Message


class Gradebook(Schema):
    column: str
    """Its whole title."""
    filled: int = 0
    replaced: list[str] = []
    """Those whose cell held another mark."""
    old_marks: dict[str, float] = {}
    """What it held, by name."""
    not_in_arena: list[str] = []
    """The rows that match nobody with a mark. They are left as they were, as are the next two."""
    waiting: list[str] = []
    """Those who have no mark yet."""
    excused: list[str] = []
    not_in_gradebook: list[str] = []
    warning: Worded | None = None
    content: str = ""
    """The new file, in base64."""

    @property
    def file(self) -> bytes:
        return b64decode(self.content)

    def summary(self) -> Message:
        return Message(
            "gradebook_filled",
            "1 mark is in the column {column}.",
            "{count:,} marks are in the column {column}.",
            count=self.filled,
            column=self.column,
        )

    def remarks(self) -> list[Message]:
        replaced = [f"{name} ({written_number(mark)})" for name, mark in self.old_marks.items()]
        told = [
            self.warning,
            self.not_in_gradebook
            and Message(
                "gradebook_lacks",
                "In the arena, but no row has their id or e-mail: {names}.",
                names="; ".join(self.not_in_gradebook),
            ),
            self.not_in_arena
            and Message(
                "gradebook_strangers",
                "In the gradebook, but not among these marks: {names}.",
                names="; ".join(self.not_in_arena),
            ),
            self.waiting
            and Message(
                "gradebook_waiting",
                "Left as they were, since they have no mark yet: {names}.",
                names="; ".join(self.waiting),
            ),
            self.excused
            and Message(
                "gradebook_excused",
                "Left as they were, since the gradebook excuses them: {names}.",
                names="; ".join(self.excused),
            ),
            replaced
            and Message(
                "gradebook_replaced",
                "These had another mark in that column: {names}.",
                names="; ".join(replaced),
            ),
        ]
        return [each for each in told if isinstance(each, Message)]
