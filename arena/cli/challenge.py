"""The command for an unrated match on the arena."""

from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.i18n import _
from arena.words.numbers import Ungrouped
from arena.words.terminal import note

app = typer.Typer()


@app.command(epilog="Example: arena challenge la-sota la-sota@1")
def challenge(
    mine: Annotated[str, Argument(help="Your bot: name, or name@version.")],
    rival: Annotated[str, Argument(help="An active bot, a sample, or a version of your own.")],
    games: Annotated[int, Ungrouped, Option(help="Up to 1,000.")] = 100,
    json: o.Json = False,
) -> None:
    """Play an unrated match on the arena, which no other participant sees."""
    from arena.cli.client import connect
    from arena.cli.tournaments import follow
    from arena.server.tournaments.schemas import TournamentWithRankings

    client, wanted = connect(), {"mine": mine, "rival": rival, "games": games}
    made = client.post(TournamentWithRankings, "/challenges", wanted)
    note(
        _(
            "Challenge {id}: {games:,} games, unrated. `arena review --tournament {id}` reviews "
            "them afterwards.",
            id=made.id,
            games=made.games_planned,
        )
    )
    try:
        follow(client, made, True, json)
    except KeyboardInterrupt:
        client.post(TournamentWithRankings, f"/challenges/{made.id}/cancel")
        note(_("The challenge is cancelled."))
        raise
