"""Commands for the languages that an arena's bots may be written in."""

from typing import Annotated

import typer
from typer import Argument

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _, pgettext, terms, word
from arena.words.errors import ArenaError
from arena.words.terminal import note, say

app = typer.Typer()
languages = typer.Typer(no_args_is_help=True, epilog="Example: arena language add rust")
app.add_typer(languages, name="language", help="What bots may be written in, besides Python.")
terms("language", "ready", "absent", "waiting", "fetching", "failed")


@languages.command("list", epilog="Example: arena language list")
def list_languages(json: o.Json = False) -> None:
    """Show which languages the workers have."""
    from arena.cli.client import connect
    from arena.server.languages.schemas import Languages

    shown = connect().get(Languages, "/languages")
    if json:
        say_json(shown)
        return
    rows = [
        (
            it.name,
            ", ".join(it.programs),
            pgettext("language", it.state),
            word(it.detail) if it.detail else it.version or "",
        )
        for it in shown.languages
    ]
    show_table([_("Language"), _("Programs"), _("State"), ""], rows)


@languages.command(epilog="Example: arena language add rust")
def add(
    name: Annotated[str, Argument(help="rust, go, java, node or cpp.")], json: o.Json = False
) -> None:
    """Have the workers fetch a toolchain from conda-forge. They go on if you stop waiting."""
    from arena.cli.client import connect, segment
    from arena.cli.waiting import poll
    from arena.server.languages.schemas import Language, Languages

    client, told = connect(), None
    shown = client.post(Language, f"/languages/{segment(name)}")
    lists = poll(client, Languages, "/languages")
    while shown.state == "fetching":
        if shown.detail and shown.detail != told:
            note(told := shown.detail)
        shown = next(each for each in next(lists).languages if each.name == shown.name)
    if shown.state == "failed" and shown.detail:
        raise ArenaError(shown.detail)
    if json:
        say_json(shown)
    else:
        say(
            shown.detail
            or _("Every worker has {name} {version}.", name=shown.name, version=shown.version)
        )
