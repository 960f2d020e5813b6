"""Commands that fetch what an arena's tournaments produced."""

import re
import sys
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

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


class _Code(NamedTuple):
    bot: str
    version: int | None
    owner: str | None


@app.command(epilog="Example: arena download --tournament 7 code")
def download(
    folder: Annotated[Path, Argument(metavar="DIR", help="Gets ID_BOT@VERSION for each.")],
    tournament: o.Tournament = None,
    assignment: o.Assignment = None,
    json: o.Json = False,
) -> None:
    """Save the code that played in a tournament, or that counts in an assignment."""
    from arena.bots.archive import unpack
    from arena.cli.client import connect, segment
    from arena.server.people.schemas import Caller, User

    source, client = o.path_of_either(tournament, assignment), connect()
    if not client.get(Caller, "/me").is_staff:
        raise ArenaError(
            "download_is_the_organisers", "Only the staff may download a tournament's code."
        )
    ids: dict[str | None, str | None] = {u.name: u.id for u in client.items(User, "/users")}
    saved: dict[Path, _Code] = {}
    for code in (_entered if assignment else _played)(client, source, ids):
        # What Windows forbids in a name is spelled out, so that no two names become one.
        name = "_".join(filter(None, [ids.get(code.owner), code.bot]))
        name = re.sub(r'[<>:"|?*%/\\]', lambda char: f"%{ord(char[0]):02X}", name)
        while (path := folder / f"{name}@{code.version}") in saved:  # a bot named ID_BOT
            name += "_"
        saved[path] = code
    if taken := [str(path) for path in saved if path.exists()]:
        raise ArenaError(
            "download_folder_exists", "{path} already exists. Name a new folder.", path=taken[0]
        )
    for path, code in saved.items():
        route = f"/bots/{segment(code.bot)}/versions/{code.version}/archive"
        unpack(client.request("GET", route).content, path)
    if json:
        say_json(
            [{"path": str(p), **c._asdict(), "id": ids.get(c.owner)} for p, c in saved.items()]
        )
    else:
        say("\n".join(f"{path}  ({code.owner})" for path, code in saved.items()))


def _played(client: "Client", path: str, people: Collection[str | None]) -> Iterator[_Code]:
    from arena.server.bots.schemas import Bot
    from arena.server.tournaments.schemas import TournamentWithRankings

    kinds = {b.name: b.kind for b in client.items(Bot, "/bots") if set(b.authors) & set(people)}
    played = client.get(TournamentWithRankings, path)
    for line in played.rankings:
        if line.bot in played.samples or line.bot not in kinds:  # erased, or not an assistant's
            continue
        if kinds[line.bot] == "remote":
            note(_("{bot} is remote, so the arena has no code of it.", bot=line.bot))
        else:
            yield _Code(line.bot, line.version, line.owner)


def _entered(client: "Client", path: str, people: Collection[str | None]) -> Iterator[_Code]:
    """A team's entry goes by the first of its people whom the caller serves."""
    from arena.server.assignments.schemas import Assignment

    for entry in client.get(Assignment, path).entries:
        if entry.bot:
            owner = next((each for each in entry.people if each in people), None)
            yield _Code(entry.bot, entry.version, owner)
