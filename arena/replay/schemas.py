"""A picture of the table, as a browser draws it."""

from typing import Literal

from arena.shapes.shape import Shape

Event = Literal["round", "opening", "deal", "turn", "play", "fault", "score", "end"]


class ShownFrame(Shape):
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
    points: list[list[int]]
    """Once the round is over, by side: the points for each of those, and their total."""
    scores: list[int]
    faulted: list[bool]
    text: str
