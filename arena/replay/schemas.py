"""A picture of the table as a browser draws it, and what bots said with `turn.note`."""

from typing import Literal

from arena.schema import Schema

Event = Literal["round", "opening", "deal", "turn", "play", "fault", "score", "end"]


class ShownFrame(Schema):
    """In a play's frame, the card has left the hand and what it takes is still on the table."""

    event: Event
    round: int
    move: int
    """The play that is shown, or else the next one. It counts from 0, as `round` does."""
    seat: int | None
    hands: list[list[str | None]]
    """By seat. A card that the reader may not know is null."""
    table: list[str]
    deck: int
    card: str | None
    takes: list[str]
    escoba: bool
    piles: list[list[int]]
    """By side: escobas, the 7 de oros, sevens or the setenta, oros and cards."""
    setenta: list[list[str]] = []
    """Once a round with a setenta is over, by side: its best card of each suit."""
    points: list[list[int]]
    """Once the round is over, by side: the points for each of those, and their total."""
    scores: list[int]
    faulted: list[bool]
    text: str


class Note(Schema):
    seat: int
    round: int
    move: int
    text: str


class Notes(Schema):
    notes: list[Note]
    """Only those of the caller's own bots, unless the caller is the organiser."""
