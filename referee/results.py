"""What a match produces."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from referee.messages import Message, lines, verbatim

FaultKind = Literal["illegal", "error", "timeout", "crash", "absent"]
POINT_KINDS = ("escobas", "siete_de_oros", "sevens", "oros", "cards")
_REMARK_SIZE = 200  # what a remark of the referee's counts as, against a log's limit
KIND_OF_FAULT = {
    "illegal": Message("kind_of_fault_illegal", "illegal"),
    "error": Message("kind_of_fault_error", "error"),
    "timeout": Message("kind_of_fault_timeout", "timeout"),
    "crash": Message("kind_of_fault_crash", "crash"),
    "absent": Message("kind_of_fault_absent", "absent"),
}


class Trouble(NamedTuple):
    """Why a bot cannot play a turn."""

    kind: FaultKind
    cause: Message


class Fault(NamedTuple):
    """A forfeit. `round` and `move` count from 0."""

    seat: int
    kind: FaultKind
    round: int
    move: int
    cause: Message | None = None
    """It may hold a traceback. Like the position, it is for the bot's owner, and in no record."""
    position: Message | None = None

    @property
    def detail(self) -> Message:
        """The position, and under it the cause."""
        return lines(self.position, self.cause)


class Note(NamedTuple):
    """What a bot said of one of its moves. It is for the bot's owner, and in no record."""

    seat: int
    round: int
    move: int
    text: str


class PlayedGame(NamedTuple):
    """One finished game. Tuples are by side; seat `s` is on side `s % len(seating)`."""

    number: int
    """Counts from 0 within the match."""
    block: int
    seating: tuple[int, ...]
    """For each side, the index of its bot in the match's table."""
    rounds: bytes
    """Decks, moves and points, as `referee.records.packing` writes them."""
    scores: tuple[int, ...]
    places: tuple[int, ...]
    faults: tuple[Fault, ...]
    notes: tuple[Note, ...] = ()

    def bot_at(self, seat: int) -> int:
        """The index, in the match's table, of the bot that had this seat."""
        return self.seating[seat % len(self.seating)]


@dataclass
class Tally:
    """One bot's totals over a match."""

    points: list[int] = field(default_factory=lambda: [0] * len(POINT_KINDS))
    """In the order of `POINT_KINDS`."""
    decisions: int = 0
    """Answers that it gave; forced moves are not counted."""
    seconds: float = 0.0
    """Its own time over those answers, without the waits that a busy machine adds."""
    log: list[str | Message] = field(default_factory=list)
    """What each of its processes printed, capped, and the referee's remarks, in order."""

    @property
    def output(self) -> str:
        """All that it printed."""
        return "".join(entry for entry in self.log if isinstance(entry, str))


@dataclass
class MatchResult:
    games: list[PlayedGame]
    """In the order of their numbers."""
    tallies: list[Tally]
    """In the order of the match's table."""
    legs: dict[int, int] = field(default_factory=dict)
    """By a game's number, how often its bots had met its deals before."""
    shares_deals: bool = False
    """Whether an earlier match had the same deals, and the same bots but for the first."""


def log_of(tallies: Iterable[Tally], limit: int) -> Message | None:
    """A bot's log in about `limit` characters, or None if it is empty.

    The start shows how a bot began and the end how it failed, so the middle is left out.
    """
    entries = [entry for tally in tallies for entry in tally.log if entry]
    shown = [_as_shown(entry) for entry in entries]
    if sum(map(_size, entries)) > limit:
        start = _clip(entries, limit // 4, from_end=False)
        end = _clip(entries[::-1], limit - limit // 4 - _REMARK_SIZE, from_end=True)
        shown = [
            *start,
            _as_shown(Message("output_left_out", "Some output is left out here.")),
            *reversed(end),
        ]
    return lines(*shown) if shown else None


def _clip(entries: list[str | Message], room: int, from_end: bool) -> list[Message]:
    kept = []
    for entry in entries:
        if _size(entry) > room:
            if isinstance(entry, str) and room > 0:
                kept.append(verbatim(entry[-room:] if from_end else entry[:room]))
            break
        kept.append(_as_shown(entry))
        room -= _size(entry)
    return kept


def _size(entry: str | Message) -> int:
    return len(entry) if isinstance(entry, str) else _REMARK_SIZE


def _as_shown(entry: str | Message) -> Message:
    return (
        verbatim(entry)
        if isinstance(entry, str)
        else Message("referee_remark", "[referee] {remark}", remark=entry)
    )
