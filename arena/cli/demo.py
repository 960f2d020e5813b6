"""The demo: the whole arena, end to end, in one command."""

import os
from typing import Annotated

import typer

from arena.cli import options as o
from arena.cli.stack import hosting_home
from arena.i18n import _
from arena.machine.cores import cores
from arena.words.errors import ArenaError
from arena.words.numbers import Ungrouped
from arena.words.terminal import note

app = typer.Typer()
_BOTS = ("random", "greedy", "heuristic", "search/light.toml")


@app.command(epilog="Example: arena demo")
def demo(
    games: Annotated[int, Ungrouped, typer.Option(help="Games for each pair of bots.")] = 40,
    json: o.Json = False,
) -> None:
    """Submit the sample bots, play a round robin through every part, and print the rankings."""
    home = hosting_home()
    from arena.stack import control
    from arena.stack.wanted import Wanted
    from referee.plan.matches import even_games
    from referee.rules import Rules

    with o.as_usage():
        even_games(games, Rules())
    if control.is_up(home):
        _play(games, json)
        return
    note(_("Starting PostgreSQL, Redis, the referee, the workers and the web site."))
    control.start_detached(home, Wanted(cores(), port=0, referee_port=0, follow=os.getpid()))
    try:
        _play(games, json)
    finally:
        control.stop(home)
    note(_("\nThe results are kept. `arena up` serves them, with every game, as a web site."))


def _play(games: int, json: bool) -> None:
    from arena.bots.samples import SAMPLE_FOLDER, SAMPLES
    from arena.cli.bots import upload
    from arena.cli.client import connect_home
    from arena.cli.tournaments import follow, start
    from arena.cli.waiting import wait_for_trial
    from arena.server.bots.schemas import Bot

    client = connect_home()
    for bot in client.items(Bot, "/bots"):
        if bot.name.lower() in SAMPLES and bot.owner != "organiser":
            raise ArenaError(
                "demo_would_replace",
                "The demo would replace {owner}'s bot {bot}. Set ARENA_HOME to another folder, "
                "and run it there.",
                owner=bot.owner,
                bot=bot.name,
            )
    uploads = [upload(client, str(SAMPLE_FOLDER / bot), None, place=False) for bot in _BOTS]
    note(_("Submitted {bots}. They are playing their trials.", bots=[each.bot for each in uploads]))
    if uploads[0].warning:
        note(_("Warning: {text}", text=uploads[0].warning))
    for each in uploads:
        if reason := wait_for_trial(client, each).reason:
            raise ArenaError(
                "version_was_rejected",
                "{version} was rejected. {reason}",
                version=each.bot,
                reason=reason,
            )
    bots = [f"{each.bot}@{each.version}" for each in uploads]
    wanted: dict[str, object] = {"name": "Demo", "bots": bots, "games": games}
    follow(client, start(client, wanted, warn_if_long=False), True, json)
