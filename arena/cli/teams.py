"""Commands for teams of authors."""

from typing import Annotated
from urllib.parse import quote

import typer
from typer import Argument

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _
from arena.words.terminal import say

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, epilog="Example: arena team add Sotas Ana Bo")
app.add_typer(group, name="team", help="Authors who share bots, limits and deadlines.")
_Name = Annotated[str, Argument(help="The team's name.")]


@group.command(epilog='Example: arena team add Sotas "Ana Peña" "Bo Gil"')
def add(
    name: _Name,
    members: Annotated[list[str], Argument(metavar="PERSON...", help="All who are in it.")],
    json: o.Json = False,
) -> None:
    """Make a team. Its members share all their bots, and each keeps their own sign-in."""
    from arena.cli.client import connect
    from arena.server.people.schemas import Team

    team = connect().post(Team, "/teams", {"name": name, "members": members})
    if json:
        say_json(team)
    else:
        say(team.made)


@group.command("list", epilog="Example: arena team list")
def list_teams(json: o.Json = False) -> None:
    """List the teams, with their members and active bots. A participant sees their own."""
    from arena.cli.client import connect
    from arena.server.people.schemas import Team

    found = list(connect().items(Team, "/teams"))
    if json:
        say_json(found)
    elif found:
        rows = [(team.name, "; ".join(team.members), ", ".join(team.bots)) for team in found]
        show_table([_("Team"), _("Members"), _("Bots")], rows)
    else:
        say(_("There is no team to show."))


@group.command(epilog="Example: arena team remove Sotas")
def remove(name: _Name, json: o.Json = False) -> None:
    """Split a team. Each bot stays with whoever first handed it in, and no mark changes."""
    from arena.cli.client import connect
    from arena.server.people.schemas import Team

    # A team may be named Ana/Bo, or even "..", which a client would take out of the path.
    quoted = quote(name, safe="").replace(".", "%2E")
    team = connect().send(Team, "DELETE", f"/teams/{quoted}")
    if json:
        say_json(team)
    else:
        say(team.removed)
