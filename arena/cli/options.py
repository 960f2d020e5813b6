"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from typer import Option

from arena.errors import UsageError

_RULES = "Rules"
_CLOCK = "Clock"

Json = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
Games = Annotated[
    int, Option(help="Games for each table of bots, rounded up so that seating is even.")
]
Seed = Annotated[
    str | None, Option(help="Repeat a run. Deals can be guessed from a seed, so it is practice.")
]
Jobs = Annotated[
    int | None, Option(min=1, max=61, help="Matches at once; by default one for each core.")
]
Players = Annotated[
    int | None, Option(help="Seats at the table: 2, 3 or 4.", rich_help_panel=_RULES)
]
Teams = Annotated[
    bool, Option("--teams", help="Seats 0 and 2 against 1 and 3.", rich_help_panel=_RULES)
]
Target = Annotated[int, Option(help="Points that end a game, 1-200.", rich_help_panel=_RULES)]
Capture = Annotated[
    Literal["hand", "card"],
    Option(
        help="hand: capture if any card can. card: only if the card played can.",
        rich_help_panel=_RULES,
    ),
]
Sevens = Annotated[
    Literal["most", "majority", "setenta"],
    Option(help="How the point for sevens is won.", rich_help_panel=_RULES),
]
OpeningEscoba = Annotated[
    bool,
    Option(
        "--opening-escoba",
        help="The dealer captures an opening table worth 15 or 30.",
        rich_help_panel=_RULES,
    ),
]
MoveTime = Annotated[float, Option(help="Seconds gained with each move.", rich_help_panel=_CLOCK)]
Bank = Annotated[float, Option(help="Seconds that can be saved up.", rich_help_panel=_CLOCK)]


@contextmanager
def as_usage() -> Iterator[None]:
    """The rules, the clock and the plan refuse a bad value with a `ValueError` fit for users."""
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from None


def seats_for(players: int | None, teams: bool) -> int:
    return (4 if teams else 2) if players is None else players
