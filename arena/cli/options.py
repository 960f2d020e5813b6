"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from arena.errors import UsageError

if TYPE_CHECKING:
    from referee.plan import TimeControl
    from referee.rules import Rules

_RULES = "Rules"
_CLOCK = "Clock"

Json = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
Games = Annotated[
    int, Option(help="Games for each table of bots, rounded up so that seating is even.")
]
Seed = Annotated[
    str | None, Option(help="Repeat a run. Deals can be guessed from a seed, so it is practice.")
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


def rules_from(
    players: int | None, teams: bool, target: int, capture: str, sevens: str, opening_escoba: bool
) -> "Rules":
    from referee.rules import Rules

    if players is None:
        players = 4 if teams else 2
    try:
        return Rules(players, teams, target, capture, sevens, opening_escoba)
    except ValueError as error:
        raise UsageError(str(error)) from None


def clock_from(move_time: float, bank: float) -> "TimeControl":
    from referee.plan import TimeControl

    try:
        return TimeControl(move_time, bank)
    except ValueError as error:
        raise UsageError(str(error)) from None
