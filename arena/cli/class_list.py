"""The command that imports a class list."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.cli.people import say_who_reads, warn_if_local
from arena.i18n import _, pgettext, terms
from arena.words.errors import ArenaError
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.cli.client import Client
    from arena.server.class_lists.schemas import ImportChoices, Imported, Preview
    from arena.server.people.schemas import Person

app = typer.Typer()
_PATH = "/class-list"
_Rows = list[str] | None
_SHOWN_MISSING = 30
terms("answer", "same", "new", "keep", "skip")
terms("row", "added", "changed", "left out", "asked", "refused")
terms("kind", "name", "surname", "id", "email", "group", "team", "status", "role")


@app.command("import", epilog="Example: arena user import class.xlsx --sheet links.html")
def import_users(
    file: Annotated[Path, Argument(help="A class list: .csv or .xlsx.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what was understood.")] = False,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="KIND=TITLE",
            help="Which column is the name, surname, id, email, group, team, status or role. "
            "#2 is the second column, and an empty title is none.",
        ),
    ] = None,
    same: Annotated[_Rows, Option(metavar="ROW", help="It is the enrolled person.")] = None,
    new: Annotated[_Rows, Option(metavar="ROW", help="It is somebody else.")] = None,
    keep: Annotated[_Rows, Option(metavar="ROW", help="It is a student after all.")] = None,
    skip: Annotated[_Rows, Option(metavar="ROW", help="Leave it out.")] = None,
    yes: Annotated[bool, Option("--yes", help="Ask nothing, as with no terminal.")] = False,
    sheet: Annotated[
        Path | None, Option(metavar="FILE", help="Also save the links as a page to print.")
    ] = None,
    url: Annotated[str | None, Option(help="The arena's address, as the class reaches it.")] = None,
    json: o.Json = False,
) -> None:
    """Add a class, and print each new person's sign-in link once. It can be imported again.

    In a terminal it first shows what it understood, and asks. The ROW all answers every question.
    """
    from arena.cli.client import clean_url, connect
    from arena.server.class_lists.schemas import ImportChoices

    client, content = connect(), file.read_bytes()
    address = clean_url(url) if url else client.url
    given = {"column": column, "same": same, "new": new, "keep": keep, "skip": skip}
    choices = ImportChoices.model_validate({name: rows or [] for name, rows in given.items()})
    if dry_run:
        _dry_run(_preview(client, content, choices), json)
        return
    is_asked = sys.stdin.isatty() and sys.stdout.isatty() and not (yes or json)
    if is_asked:
        _agree(client, content, choices)
    done = _import(client, content, choices, sheet, address)
    if not is_asked:
        for each in (_columns_read(done), *done.notes):
            note(each)
    for person in done.people:
        person.link = address + person.link
    if done.people:
        say_who_reads(client)
    if json:
        say_json(done)
        return
    for person in done.people:  # not a table, which would fold the links
        known = [person.name, person.id or "-", ", ".join(person.groups) or "-"]
        say(f"{'  '.join(known)}  {person.link}")
    note(done.summary)
    if done.people:
        note(_("These links are not shown again."))
        warn_if_local(address)


def _preview(client: "Client", content: bytes, choices: "ImportChoices") -> "Preview":
    from arena.server.class_lists.schemas import Preview

    return client.upload(Preview, _PATH, content, **dict(choices) | {"dry_run": True})


def _import(
    client: "Client", content: bytes, choices: "ImportChoices", sheet: Path | None, address: str
) -> "Imported":
    from arena.server.class_lists.schemas import Imported

    if sheet:  # the links come once, so a sheet that cannot be written is found out first
        sheet.touch(mode=0o600, exist_ok=False)
    try:
        done = client.upload(Imported, _PATH, content, **dict(choices))
        if sheet and done.people:
            sheet.write_text(_cards(done, address), encoding="utf-8")
    finally:
        if sheet and not sheet.stat().st_size:
            sheet.unlink()
    return done


def _dry_run(found: "Preview", json: bool) -> None:
    if not json:
        _show(found)
    if found.refusal and found.is_faulty:
        raise ArenaError(found.refusal)
    if json:
        say_json(found)
    note(found.refusal or _("Nothing was changed."))


def _agree(client: "Client", content: bytes, choices: "ImportChoices") -> None:
    """Add the organiser's answers to `choices`, and return only if they then say yes."""
    found = _preview(client, content, choices)
    while not found.is_faulty and (asked := found.with_outcome("asked")):
        for row in asked:
            say(row.remark)
            answers, typed = {pgettext("answer", each): each for each in row.answers}, ""
            while typed not in answers:
                typed = typer.prompt(" / ".join(answers)).strip().lower()
            getattr(choices, answers[typed]).append(row.row)
        found = _preview(client, content, choices)
    _show(found)
    if found.refusal:
        raise ArenaError(found.refusal)
    if (found.people or found.updated) and not _is_agreed():
        raise ArenaError(
            "list_not_imported",
            "Nothing was imported. Correct a column with --column KIND=TITLE, and a row with "
            "--keep ROW or --skip ROW.",
        )


def _is_agreed() -> bool:
    while True:
        typed = typer.prompt(_("Import it so? [y/N]"), "n", show_default=False).strip().lower()
        if typed in ("y", "yes", "s", "si", "sí", "n", "no"):
            return not typed.startswith("n")


def _show(found: "Preview") -> None:
    columns = [
        (c.title, pgettext("kind", c.kind or "-"), " · ".join(c.examples)) for c in found.columns
    ]
    show_table([_("Column"), _("Read as"), _("Holds")], columns)
    if found.problem and not found.rows:
        return
    rows = [
        (
            row.row,
            pgettext("row", row.outcome.replace("_", " ")),
            _told(row.person) or row.text,
            _told(row.before),
        )
        for row in found.with_outcome("added", "changed", "left_out", "asked", "refused")
    ]
    if rows:
        say()
        show_table([_("Row"), _("Is"), _("Person"), _("Enrolled as")], rows)
    say()
    for each in found.notes:
        say(each)
    if names := [person.name for person in found.missing]:
        more = len(names) - _SHOWN_MISSING
        rest = Message("list_more_problems", "And {count} more.", count=more) if more > 0 else None
        say(
            _(
                "Not in this list, and still enrolled: {names}. {more}",
                names=names[:_SHOWN_MISSING],
                more=rest,
            )
        )
    say(found.summary)


def _told(person: "Person | None") -> str:
    if person is None:
        return ""
    cells = [person.name, person.id, ", ".join(person.groups), person.email, person.team]
    return " · ".join(filter(None, cells))


def _columns_read(done: "Preview") -> Message:
    read = [f"{column.kind}={column.title}" for column in done.columns if column.kind]
    return Message("list_columns_read", "Columns read: {columns}.", columns=read)


def _cards(done: "Imported", address: str) -> str:
    from arena.i18n import reader_language
    from arena.i18n.templates import template_environment

    language = reader_language.get()
    page = template_environment("arena.server.people", language).get_template(
        "sign_in_cards_file.html"
    )
    return page.render(people=done.people, address=address, language=language)
