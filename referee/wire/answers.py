"""Writes a bot's messages for the SDK."""

from typing import Final

from referee.rules.moves import Move
from referee.wire.fields import number, sized

_LONGEST_TEXT: Final = 1500  # with a note each, a batch of errors is within the referee's 1 MiB
NOTE_BYTES: Final = 400
REST_REQUEST: Final = sized(3, b"")


def join_request(
    version: int, token: str, max_turns: int, answers_rest: bool = False, as_lines: bool = False
) -> bytes:
    fields = number(1, version) + sized(2, _text(token)) + number(3, max_turns)
    return sized(1, fields + number(4, int(answers_rest)) + number(5, int(as_lines)))


def answers_request(answers: list[bytes]) -> bytes:
    return sized(2, b"".join(answers))


def answer(turn_id: int, offered: list[Move], chosen: object, note: str = "") -> bytes:
    """An `Answer`, as a field of `Answers`."""
    if isinstance(chosen, Move):
        for index, move in enumerate(offered):
            if move.code == chosen.code:
                return legal_answer(turn_id, index, note)
    what = str(chosen) if isinstance(chosen, Move) else f"{repr(chosen)[:200]} (not a Move)"
    return sized(1, number(1, turn_id) + sized(4, _text(what)) + _note(note))


def legal_answer(turn_id: int, index: int, note: str = "") -> bytes:
    return sized(1, number(1, turn_id) + number(2, index) + _note(note))


def error_answer(turn_id: int, error: str, note: str = "") -> bytes:
    return sized(1, number(1, turn_id) + sized(3, _text(error)) + _note(note))


def clipped_note(note: str) -> str:
    """The start of a note, within `NOTE_BYTES` of UTF-8."""
    return note.encode("utf-8", "replace")[:NOTE_BYTES].decode("utf-8", "ignore")


def _note(note: str) -> bytes:
    return sized(5, clipped_note(note).encode()) if note else b""


def _text(text: str) -> bytes:
    """The end of a text, which in a traceback is what matters, as valid UTF-8."""
    return text.encode("utf-8", "replace")[-_LONGEST_TEXT:].decode("utf-8", "ignore").encode()
