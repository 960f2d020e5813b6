"""Commands that fetch what an arena's tournaments produced."""

import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import say_json
from arena.i18n import _
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.cli.client import Client
    from arena.server.tournaments.schemas import ShownRankings

app = typer.Typer()
_Tournament = Annotated[int, Option(metavar="ID", min=1, help="From `arena tournament list`.")]
_PLACEMENT_WAIT_SECONDS = 10


@app.command(epilog="Example: arena rankings --tournament 7 --csv")
def rankings(
    tournament: Annotated[int | None, Option(metavar="ID", min=1, help="Else the ladder.")] = None,
    group: Annotated[str | None, Option(help="Only the bots of this group.")] = None,
    csv: Annotated[bool, Option("--csv", help="Print a table for a spreadsheet.")] = False,
    json: o.Json = False,
) -> None:
    """Show the ladder's rankings, or a tournament's."""
    from arena.cli.client import connect

    if csv and json:
        raise UsageError("csv_or_json", "Choose either --csv or --json.")
    client = connect()
    found = _settled(client, tournament, group)
    tell = note if csv or json else say
    if found.source == "tournament":
        which = (
            Message("rankings_of", "Rankings of")
            if tournament
            else Message("ladder_has_no_games", "The ladder has no games yet, so this is")
        )
        practice = Message("seeded_so_practice", "(seeded, so practice)") if found.seeded else None
        tell(
            _(
                "{which} tournament {id}, {name} {practice}.",
                which=which,
                id=found.tournament,
                name=found.tournament_name,
                practice=practice,
            )
        )
        tell("")
    if csv:
        which_ones = {"tournament": tournament, "group": group}
        table = client.request("GET", "/rankings.csv", params=which_ones)
        sys.stdout.buffer.write(table.content)
    elif json:
        say_json(found)
    else:
        from arena.cli.stages import print_placed

        print_placed(found, found.tournament)
    if found.placing:
        tell(_("\nStill playing their placement games: {bots}.", bots=found.placing))


def _settled(client: "Client", tournament: int | None, group: str | None) -> "ShownRankings":
    """The rankings, after a short wait for a bot that was submitted a moment ago."""
    from arena.cli.waiting import poll
    from arena.server.tournaments.schemas import ShownRankings

    found = client.get(ShownRankings, "/rankings", tournament=tournament, group=group)
    deadline = time.monotonic() + _PLACEMENT_WAIT_SECONDS
    answers = poll(client, ShownRankings, "/rankings", group=group)
    if found.placing:
        note(_("Waiting a moment for placement games."))
    while found.placing and time.monotonic() < deadline:
        found = next(answers)
    return found


@app.command(epilog="Example: arena export --tournament 7 > games.jsonl")
def export(
    tournament: o.Tournament = None, assignment: o.Assignment = None, json: o.Json = False
) -> None:
    """Print a tournament's or an assignment's games, one a line; with --json, as one list."""
    from arena.cli.client import connect

    path = o.path_of_either(tournament, assignment)
    with connect().stream("GET", f"{path}/records") as response:
        if json:
            separator = "["
            for line in response.iter_lines():
                print(separator, line, sep="")
                separator = ","
            print("[]" if separator == "[" else "]")
        else:
            for chunk in response.iter_bytes():
                sys.stdout.buffer.write(chunk)
    sys.stdout.flush()


@app.command(epilog="Example: arena download --tournament 7 code")
def download(
    tournament: _Tournament,
    folder: Annotated[Path, Argument(metavar="DIR", help="Gets ID_BOT@VERSION for each.")],
    json: o.Json = False,
) -> None:
    """Save the code of the versions that played in a tournament."""
    from arena.bots.archive import unpack
    from arena.cli.client import connect, segment
    from arena.server.bots.schemas import Bot
    from arena.server.people.schemas import Caller, User
    from arena.server.tournaments.schemas import TournamentWithRankings

    client, saved = connect(), {}
    caller = client.get(Caller, "/me")
    if not caller.is_staff:
        raise ArenaError(
            "download_is_the_organisers", "Only the staff may download a tournament's code."
        )
    ids: dict[str | None, str | None] = {u.name: u.id for u in client.items(User, "/users")}
    kinds = {
        bot.name: bot.kind for bot in client.items(Bot, "/bots") if ids.keys() & set(bot.authors)
    }
    played = client.get(TournamentWithRankings, f"/tournaments/{tournament}")
    for line in played.rankings:
        if line.bot in played.samples:
            continue
        if line.bot not in kinds:  # a sample, an erased person's, or beyond an assistant's groups
            continue
        if kinds[line.bot] == "remote":
            note(_("{bot} is remote, so the arena has no code of it.", bot=line.bot))
        else:
            # What Windows forbids in a name is spelled out, so that no two names become one.
            name = "_".join(filter(None, [ids.get(line.owner), line.bot]))
            name = re.sub(r'[<>:"|?*%/\\]', lambda char: f"%{ord(char[0]):02X}", name)
            while (path := folder / f"{name}@{line.version}") in saved:  # a bot named ID_BOT
                name += "_"
            saved[path] = line
    if taken := [str(path) for path in saved if path.exists()]:
        raise ArenaError(
            "download_folder_exists", "{path} already exists. Name a new folder.", path=taken[0]
        )
    for path, line in saved.items():
        route = f"/bots/{segment(line.bot)}/versions/{line.version}/archive"
        unpack(client.request("GET", route).content, path)
    if json:
        keys = ("bot", "version", "owner")
        say_json(
            [
                {"path": str(p), **{k: getattr(line, k) for k in keys}, "id": ids.get(line.owner)}
                for p, line in saved.items()
            ]
        )
    else:
        say("\n".join(f"{path}  ({line.owner})" for path, line in saved.items()))
