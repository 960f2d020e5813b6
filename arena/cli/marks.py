"""The command for a tournament's marks."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _, written_number
from arena.words.errors import UsageError
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.ratings import Against
    from arena.server.grading.schemas import Mark, Marks

app = typer.Typer()


@app.command(epilog="Example: arena marks --tournament 7 --xlsx marks.xlsx")
def marks(
    tournament: Annotated[int, Option(metavar="ID", min=1, help="From `arena tournament list`.")],
    xlsx: Annotated[Path | None, Option(metavar="FILE", help="Write a workbook too.")] = None,
    csv: Annotated[bool, Option("--csv", help="Print a table for a program.")] = False,
    json: o.Json = False,
) -> None:
    """Show a tournament's results by participant, with those who did not play."""
    from arena.cli.client import connect
    from arena.server.grading.schemas import Marks

    if csv and json:
        raise UsageError("csv_or_json", "Choose either --csv or --json.")
    if xlsx and xlsx.suffix.lower() != ".xlsx":
        raise UsageError(
            "not_an_xlsx_name",
            "{file} would not open as a workbook. End its name with .xlsx.",
            file=str(xlsx),
        )
    client, path = connect(), f"/tournaments/{tournament}/marks"
    found = client.get(Marks, path)
    if found.state == "cancelled":
        note(
            _(
                "Tournament {id} was cancelled. Not everyone may have met the same rivals, so do "
                "not grade by these marks.",
                id=tournament,
            )
        )
    elif found.state != "finished":
        note(
            _(
                "Tournament {id} has not finished, so these marks are of the games so far.",
                id=tournament,
            )
        )
    if xlsx:
        xlsx.write_bytes(client.request("GET", f"{path}.xlsx").content)
        note(_("Wrote {file}.", file=str(xlsx)))
    if csv:
        sys.stdout.buffer.write(client.request("GET", f"{path}.csv").content)
    elif json:
        say_json(found)
    else:
        _print(found)


def _print(found: "Marks") -> None:
    from arena.ratings.schemas import labels

    met = sorted({(each.bot, each.version) for mark in found.marks for each in mark.against})
    baselines = met if len(found.baselines) > 1 else []
    rows = []
    for mark in found.marks:
        scores = {(each.bot, each.version): each for each in mark.against}
        bot = f"{mark.bot}@{mark.version}" if mark.bot else "-"
        results = [_score(mark), *(_score(scores.get(each)) for each in baselines), mark.faults]
        place = [] if found.baselines else [mark.place or "-"]
        rows.append([mark.name, mark.id or "", ", ".join(mark.groups), bot, *results, *place])
    against = [_("vs {rival}", rival=label) for label in labels(baselines)]
    headers = [_("Name"), _("Id"), _("Group"), _("Bot"), _("Score (95%)"), *against, _("Faults")]
    show_table(headers if found.baselines else [*headers, _("Place")], rows)
    remarks = [
        Message("remark_on_mark", "{name}: {remark}", name=m.name, remark=r)
        for m in found.marks
        for r in m.remarks()
    ]
    remarks += (
        [Message("champion_is", "Champion: {bot}", bot=found.champion)] if found.champion else []
    )
    say("\n" if remarks else "", end="")
    for remark in remarks:
        say(remark)


def _score(result: "Mark | Against | None") -> str:
    if result is None or result.score is None:
        return "-"
    return f"{written_number(result.score, '.1%')} ({result.score_low:.0%}-{result.score_high:.0%})"
