"""The command that finds bots that are alike."""

import io
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _, ngettext
from arena.words.terminal import note, say

if TYPE_CHECKING:
    from arena.cli.client import Client
    from arena.server.similarity.schemas import Pair, Similar

app = typer.Typer()

_WAIT_SECONDS = 45
_IDLE_WAITS = 3  # longer than a worker takes over the slowest bot
_UNFLAGGED_SHOWN = 5


@app.command(epilog="Example: arena similar --assignment p1 --also last-year")
def similar(
    assignment: o.Assignment = None,
    tournament: o.Tournament = None,
    also: Annotated[
        Path | None,
        Option(metavar="DIR", help="Also each folder in this one."),
    ] = None,
    json: o.Json = False,
) -> None:
    """List the pairs of bots that are alike in code or in play."""
    from arena.cli.client import connect

    path, client = f"{o.path_of_either(tournament, assignment)}/similar", connect()
    found = _compared(client, path, _zipped(also) if also else None)
    if remark := found.remark():
        note(remark)
    if json:
        say_json(found)
        return
    flagged = sum(pair.flagged for pair in found.pairs)
    if shown := found.pairs[: flagged + _UNFLAGGED_SHOWN]:
        headers = [_("Bot"), _("Is like"), _("Code"), _("Moves"), _("Same data"), _("Flagged")]
        show_table(headers, [_row(pair) for pair in shown])
    say(ngettext("1 pair is flagged.", "{count:,} pairs are flagged.", count=flagged))
    say(_("This is evidence, not a verdict. See each pair at {url}", url=client.url + path))


def _compared(client: "Client", path: str, also: bytes | None) -> "Similar":
    """Wait for the bots' answers while more keep coming."""
    from arena.server.similarity.schemas import Similar

    waiting: list[int] = []
    while True:
        if also is None:
            found = client.get(Similar, path, wait=_WAIT_SECONDS)
        else:
            found = client.upload(Similar, path, also, wait=_WAIT_SECONDS)
        waiting.append(found.waiting)
        if not found.waiting or waiting.count(found.waiting) > _IDLE_WAITS:
            return found
        if waiting.count(found.waiting) == 1:
            note(_("Bots still to be asked for their moves: {count}.", count=found.waiting))


def _zipped(folder: Path) -> bytes:
    from arena.bots.contents import is_left_out

    next(folder.iterdir(), None)  # raises unless it is a folder
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            parts = path.relative_to(folder).parts
            # A link in a student's folder must not send the teacher's own files.
            is_plain = path.is_file() and not path.is_symlink()
            if is_plain and not is_left_out(parts) and "node_modules" not in parts:
                name = "/".join(["all", *parts]).encode(errors="replace").decode()
                archive.writestr(name, path.read_bytes())
    return content.getvalue()


def _row(pair: "Pair") -> list[str]:
    named = [
        f"{bot} ({', '.join(authors)})" if authors else bot
        for bot, authors in ((pair.a, pair.a_authors), (pair.b, pair.b_authors))
    ]
    scores = ["-" if each is None else f"{each:.0%}" for each in (pair.code, pair.play)]
    return [*named, *scores, ", ".join(pair.same_data), _("yes") if pair.flagged else ""]
