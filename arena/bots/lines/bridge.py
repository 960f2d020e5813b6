"""Plays the referee's batches through a program that answers one line with one line.

A quick program is sent many turns at once, so a line too many would shift every later answer.
A line that is no legal move is therefore blamed on a game only when its place is certain, and the
program is started afresh unless it is seen to be in step.
"""

import sys
from collections.abc import Sequence
from time import perf_counter

from arena.bots.lines.child import Child, Ended
from arena.sdk.bot import LONGEST_HOLD, BatchPlayer
from arena.sdk.hooks import Hooks
from arena.sdk.stream import Send
from referee.rules import Move, NotationError
from referee.wire.answers import answer, answers_request, error_answer, legal_answer
from referee.wire.line_reader import LineBatch
from referee.wire.turn_reader import Batch

_POLL_SECONDS = 0.05
_OVERDUE_SECONDS = 1  # past its clock; more than the referee allows for the network
_IDLE_POLLS = 3 if sys.platform == "linux" else 30  # elsewhere, thinking looks the same
_MOST_REMARKS = 20


class _Overdue(Exception):
    """A remote program's clock has run out, and no referee can end it."""


class _Printed(str):
    """What a program printed in place of a move. The referee's advice knows this form."""

    def __repr__(self) -> str:
        return f"{self[:100]!r} on stdout"


class Bridge(BatchPlayer):
    """A hosted program's crash or hang is the bridge's own, which the referee judges as any bot's.

    Nobody restarts a remote bot, so there the bridge restarts the program.
    """

    batch_type, as_lines = LineBatch, True

    def __init__(self, command: Sequence[str], hosted: bool) -> None:
        super().__init__(Hooks(None, None))
        self._command = command
        self._hosted = hosted
        self._child = Child(command)
        self._window = 1  # turns sent at once; a program that thinks gets one, with a true clock
        self._held: list[bytes] = []
        self._last_line, self._last_game = "", b""
        self._last_legal: list[str] = []
        self._repeated = False  # whether the last line was the same as the one before
        self._retried_line: str | None = None
        self._owed: dict[bytes, str] = {}  # by game, a line that came after its move
        self._remarks: set[str] = set()
        self._has_answered = False

    def __enter__(self) -> "Bridge":
        try:
            self._child.wait_for_line(0)
        except Ended:
            self._remark("The program ended before its first turn. It must read stdin in a loop.")
            sys.exit(self._child.finish())
        return self

    def __exit__(self, *_: object) -> None:
        self._child.finish()

    def play(self, batch: Batch, send: Send) -> None:
        assert isinstance(batch, LineBatch)
        if not batch.lines:
            sys.exit("This arena is older than the command. Install the one on its Learn page.")
        self._batch, self._send = batch, send
        self._hold = min(LONGEST_HOLD, batch.move_time / 4)
        self._due = perf_counter() + self._hold
        self._next = 0
        try:
            while self._next < len(batch.lines):
                started, first = perf_counter(), self._next
                self._play_window(min(first + self._window, len(batch.lines)))
                pace = (perf_counter() - started) / max(self._next - first, 1)
                self._window = max(min(int(self._hold / max(pace, 1e-6)), 8 * self._window), 1)
                if perf_counter() > self._due:
                    self._deliver()
        except _Overdue:
            self._restart()
            send(answers_request([]))  # any message makes the referee look at the clock
        self._deliver()

    def _play_window(self, end: int) -> None:
        """Answer the turns from `_next` to `end`, or up to a restart."""
        child, batch = self._child, self._batch
        # A clock that is off shows as a day, since not every language reads `inf`.
        time_left = min(self.timer.deadline - perf_counter(), 86400)
        ending = f" budget={self.timer.budget:.4f} time_left={time_left:.4f}\n".encode()
        child.write(ending.join(batch.lines[self._next : end]) + ending)
        try:
            while self._next < end:
                if not child.lines:
                    self._wait()
                self._accept_plain_moves(end)
                line, texts = child.take_line(), batch.legal(self._next)
                if line in texts:
                    self._accept(line, texts.index(line), "")
                elif chosen := _choice(line, texts):
                    self._accept(line, *chosen)
                elif not self._refuse(line, [*map(batch.legal, range(self._next, end)[:2])]):
                    return
                self._last_legal = texts
        except Ended:
            self._on_crash()

    def _accept_plain_moves(self, end: int) -> None:
        """Quickly, but for the last two of them: `_accept` must remember those."""
        if self._retried_line is None and not self._owed:
            answers = self._batch.plain_answers(self._child.lines, self._next, end)[:-2]
            self._child.skip_lines(len(answers))
            self._held += answers
            self._next += len(answers)

    def _accept(self, line: str, index: int, note: str) -> None:
        game = self._batch.game(self._next)
        if self._retried_line is not None:  # this turn is sound, so the one before printed that
            # Unless one move is being printed over and over, and it is unsure for which game.
            if not (self._repeated and self._retried_line == self._last_line):
                self._owed[self._last_game] = self._retried_line
            self._retried_line = None
        self._repeated, self._last_line, self._last_game = line == self._last_line, line, game
        self._has_answered = True
        if game in self._owed:
            self._answer_illegally(_Printed(self._owed.pop(game)))
        else:
            self._held.append(legal_answer(self._batch.first_id + self._next, index, note))
            self._next += 1

    def _refuse(self, line: str, legal: list[list[str]]) -> bool:
        """Deal with a line that is no legal move. Returns whether the program may go on.

        `legal` has the moves of this turn, and of the next if that has been sent.
        """
        self._remark(f"{line.strip()[:100]!r} is no legal move. Print all but moves to stderr.")
        is_first, move = self._child.lines_taken == 1, _move_in(line)
        in_step = len(legal) == 2 and self._next_line_answers(legal[0], legal[1], unlike=line)
        if not in_step:
            self._restart()  # before the answer, so that no other game pays for the time
        # A move of the turn before is more likely a second answer to that than a wrong one here.
        if in_step or is_first or (move and str(move) not in self._last_legal):
            self._retried_line = None
            self._answer_illegally(move or _Printed(line.strip()))
        else:  # the first line of a fresh program will tell
            self._retried_line = line
        return in_step

    def _next_line_answers(self, this: list[str], following: list[str], unlike: str) -> bool:
        """Whether the next line can only be the answer to the following turn."""
        try:
            self._wait()
        except Ended:
            return False
        line = self._child.lines[0]
        return line != unlike and bool(_choice(line, following)) and not _choice(line, this)

    def _answer_illegally(self, chosen: object) -> None:
        self._held.append(answer(self._batch.first_id + self._next, [], chosen))
        self._next += 1

    def _wait(self) -> None:
        """For a line, while sending the answers that fall due."""
        idle_polls = 0
        while not self._child.wait_for_line(self._hold if self._held else _POLL_SECONDS):
            self._deliver()
            is_idle = not self._has_answered and self._child.may_wait_for_input()
            idle_polls = idle_polls + 1 if is_idle else 0
            if idle_polls == _IDLE_POLLS:
                self._remark("No answer yet. End each move with a newline, and flush stdout.")
            if not self._hosted and perf_counter() > self.timer.deadline + _OVERDUE_SECONDS:
                raise _Overdue
        if perf_counter() > self._due:
            self._deliver()

    def _deliver(self) -> None:
        if self._held:
            self.deliver(self._held, self._batch, self._send)
        self._held, self._due = [], perf_counter() + self._hold

    def _on_crash(self) -> None:
        self._deliver()
        status = self._child.finish()
        if self._hosted:
            sys.exit(status)
        self._restart()
        cause = f"The program ended with status {status}."
        self._remark(cause)
        self._held.append(error_answer(self._batch.first_id + self._next, cause))
        self._next += 1

    def _restart(self) -> None:
        self._deliver()
        self._child.kill()
        self._child = Child(self._command)

    def _remark(self, text: str) -> None:
        if text not in self._remarks and len(self._remarks) < _MOST_REMARKS:
            self._remarks.add(text)
            print(f"[bridge] {text}", file=sys.stderr)


def _choice(line: str, legal: list[str]) -> tuple[int, str] | None:
    """The index of a move that is written loosely or has a note after it, and that note."""
    text, _, note = line.partition("#")
    move = str(_move_in(text))
    return (legal.index(move), note.strip()) if move in legal else None


def _move_in(text: str) -> Move | None:
    try:
        return Move.parse(text.strip())
    except NotationError:
        return None
