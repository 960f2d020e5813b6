"""The command for marks."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from arena.cli import options as o
from arena.cli.gradebook import fill_gradebook
from arena.cli.output import say_json, show_table
from arena.i18n import _, written_number
from arena.words.errors import UsageError
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.ratings import Against
    from arena.server.grading.schemas import AssignmentMarks, Mark, Marks

app = typer.Typer()


@app.command(epilog="Example: arena marks --assignment P1 --xlsx marks.xlsx")
def marks(
    assignment: o.Assignment = None,
    tournament: o.Tournament = None,
    xlsx: Annotated[Path | None, Option(metavar="FILE", help="Write a workbook too.")] = None,
    csv: Annotated[bool, Option("--csv", help="Print a table for a program.")] = False,
    into: Annotated[
        Path | None, Option(metavar="FILE", help="A gradebook from Moodle, Canvas or Brightspace.")
    ] = None,
    column: Annotated[str | None, Option(metavar="TITLE", help="Its column to fill.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="A new file, for the result.")] = None,
    json: o.Json = False,
) -> None:
    """Show each person's mark in an assignment, or their results in a tournament."""
    from arena.cli.client import connect
    from arena.server.grading.schemas import AssignmentMarks, Marks

    if into or column or out:
        if not (assignment and into and column and out) or tournament or xlsx or csv:
            raise UsageError(
                "gradebook_options",
                "A gradebook takes --assignment NAME, --into FILE, --column TITLE and --out FILE, "
                "and no --tournament, --xlsx or --csv.",
            )
        fill_gradebook(assignment, into, column, out, json)
        return
    if csv and json:
        raise UsageError("csv_or_json", "Choose either --csv or --json.")
    if xlsx and xlsx.suffix.lower() != ".xlsx":
        raise UsageError(
            "not_an_xlsx_name",
            "{file} would not open as a workbook. End its name with .xlsx.",
            file=str(xlsx),
        )
    path, client = f"{o.path_of_either(tournament, assignment)}/marks", connect()
    found = client.get(Marks, path) if assignment is None else client.get(AssignmentMarks, path)
    _warn_if_unfinished(found)
    if xlsx:
        xlsx.write_bytes(client.request("GET", f"{path}.xlsx").content)
        note(_("Wrote {file}.", file=str(xlsx)))
    if csv:
        sys.stdout.buffer.write(client.request("GET", f"{path}.csv").content)
    elif json:
        say_json(found)
    elif isinstance(found, Marks):
        _print(found)
    else:
        _print_assignment(found)


def _warn_if_unfinished(found: "Marks | AssignmentMarks") -> None:
    from arena.server.grading.schemas import AssignmentMarks

    if isinstance(found, AssignmentMarks):
        if found.waiting:
            note(_("Marks that are still to come: {count}.", count=found.waiting))
        missing = sum(each.mark == 0 and not (each.bot or each.why) for each in found.marks)
        if missing and not found.released:
            note(_("With no entry so far, and so a 0 for now: {count}.", count=missing))
    elif found.state == "cancelled":
        note(
            _(
                "Tournament {id} was cancelled. Not everyone may have met the same rivals, so do "
                "not grade by these marks.",
                id=found.tournament,
            )
        )
    elif found.state != "finished":
        note(
            _(
                "Tournament {id} has not finished, so these marks are of the games so far.",
                id=found.tournament,
            )
        )
    elif remark := found.still_comparing():
        note(remark)


def _print_assignment(found: "AssignmentMarks") -> None:
    rows = [
        [
            *(each.name, each.id or "", each.team or ""),
            f"{each.bot}@{each.version}" if each.bot else "-",
            *(_score(each), each.faults, each.days_late or ""),
            "-" if each.mark is None else written_number(each.mark),
        ]
        for each in found.marks
    ]
    who = [_("Name"), _("Id"), _("Team"), _("Bot")]
    show_table([*who, _("Score (95%)"), _("Faults"), _("Days late"), _("Mark")], rows)
    for each in found.marks:
        explained = len(found.marks) == 1 or each.override is not None
        for remark in [each.calculation(found.scale)] * explained + each.notes():
            say(Message("remark_on_mark", "{name}: {remark}", name=each.name, remark=remark))
    if not found.released and (doubt := found.doubt()):
        say(doubt)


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
