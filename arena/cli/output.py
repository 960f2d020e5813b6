"""What commands print: results on stdout, progress and errors on stderr."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from arena.i18n import _
from arena.words.terminal import note, printable

if TYPE_CHECKING:
    from pydantic import BaseModel
    from rich.console import Console

PIPED_WIDTH = 200
PIPED_PROGRESS_SECONDS = 5.0


def console(stderr: bool = False) -> "Console":
    """A Rich console that reads no markup in strings: style with `rich.text.Text`."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else PIPED_WIDTH
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=width)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console().print(table)


def duration(seconds: float) -> str:
    for unit, size in ((_("days"), 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s"


def say_json(value: object) -> None:
    """Print plain values, shapes, or any mix of the two."""
    print(json.dumps(value, indent=2, allow_nan=False, default=_as_json), flush=True)


def _as_json(schema: "BaseModel") -> object:
    return schema.model_dump(mode="json")


class Update(Protocol):
    def __call__(self, done: int, total: int, remark: str, left: float | None = None) -> None:
        """The seconds `left` are by default those at the pace so far."""


@contextmanager
def progress(label: str) -> Iterator[Update]:
    """Show games played and time left."""
    started = time.monotonic()
    with (_bar if sys.stderr.isatty() else _lines)(label) as show:

        def update(done: int, total: int, remark: str, left: float | None = None) -> None:
            if left is None and done:
                left = (time.monotonic() - started) * (total - done) / done
            time_left = "" if left is None else _(", about {time} left", time=duration(left))
            show(done, total, f"{time_left}  {remark}".rstrip())

        yield update


@contextmanager
def _bar(label: str) -> Iterator[Callable[[int, int, str], None]]:
    from rich import progress as bars

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn(_("games") + "{task.fields[rest]}", markup=False),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(label), total=None, rest="")
        yield lambda done, total, rest: bar.update(
            task, completed=done, total=total, rest=printable(rest)
        )


@contextmanager
def _lines(label: str) -> Iterator[Callable[[int, int, str], None]]:
    shown = time.monotonic()

    def show(done: int, total: int, rest: str) -> None:
        nonlocal shown
        if time.monotonic() - shown >= PIPED_PROGRESS_SECONDS and done < total:
            shown = time.monotonic()
            note(_("{label}: {done}/{total} games", label=label, done=done, total=total) + rest)

    yield show
