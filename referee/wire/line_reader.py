"""Reads a batch of lines for the bridge, and answers those that its program answered plainly."""

from collections.abc import Iterable
from typing import Final

from referee.rules.turn import Timer
from referee.wire.answers import legal_answer
from referee.wire.fields import Scanner
from referee.wire.turn_reader import Batch

LINE_START: Final = b"game="
_LEGAL: Final = b" legal="


class LineBatch(Batch):
    """It has `lines` in place of `turns`. They lack the clock, which is read as they are sent."""

    def __init__(self, response: bytes, timer: Timer) -> None:
        self.lines: Final[list[bytes]] = []
        self.first_id = 0
        super().__init__(response, timer)

    def read_other(self, field: int, fields: Scanner) -> None:
        if field == 5:
            self.lines.append(fields.content())
        elif field == 6:
            self.first_id = fields.value

    def game(self, at: int) -> bytes:
        return self.lines[at].partition(b" ")[0]

    def legal(self, at: int) -> list[str]:
        line = self.lines[at]
        start = line.find(_LEGAL) + len(_LEGAL)
        return line[start : line.find(b" ", start)].decode().split(",")

    def plain_answers(self, printed: Iterable[str], first: int, end: int) -> list[bytes]:
        """To the turns from `first`, for as long as each line is just one of its legal moves."""
        answers: list[bytes] = []
        for line in printed:
            at = first + len(answers)
            if at == end or line not in (legal := self.legal(at)):
                break
            answers.append(legal_answer(self.first_id + at, legal.index(line)))
        return answers
