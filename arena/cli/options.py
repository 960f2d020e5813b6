"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arena.words.errors import UsageError
from arena.words.numbers import Ungrouped
from referee.messages import MessageError, verbatim

if TYPE_CHECKING:
    from referee.launch import Launcher

Json = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
Games = Annotated[
    int, Ungrouped, Option(help="Games for each table of bots, rounded up so that seating is even.")
]
Seed = Annotated[
    str | None, Option(help="Repeat a run. Deals can be guessed from a seed, so it is practice.")
]
NoSandbox = Annotated[
    bool,
    Option(
        "--no-sandbox",
        help="Run the bots as you, with your files, variables and network. Only if you trust them.",
    ),
]
Assignment = Annotated[str | None, Option(metavar="NAME", help="From `arena assignment list`.")]
Tournament = Annotated[
    int | None, Option(metavar="ID", min=1, help="From `arena tournament list`.")
]
Jobs = Annotated[
    int | None, Option(min=1, max=61, help="Matches at once; by default one for each core.")
]


def path_of_either(tournament: int | None, assignment: str | None) -> str:
    """In the API, for a command that takes --tournament or --assignment."""
    from arena.cli.client import segment

    if (tournament is None) == (assignment is None):
        raise UsageError(
            "assignment_or_tournament", "Give either --assignment NAME or --tournament ID."
        )
    if assignment is None:
        return f"/tournaments/{tournament}"
    return f"/assignments/{segment(assignment)}"


def launcher(no_sandbox: bool) -> "Launcher":
    """What starts bots on this machine."""
    from arena.local.sandbox import local_launcher
    from arena.stack.programs import bubblewrap

    return local_launcher(None if no_sandbox else bubblewrap(lambda _: None))


@contextmanager
def as_usage() -> Iterator[None]:
    """The rules, the clock and the plan refuse a bad value with a `ValueError` fit for users."""
    try:
        yield
    except MessageError as error:
        raise UsageError(error.message) from None
    except ValueError as error:
        raise UsageError(verbatim(str(error))) from None
