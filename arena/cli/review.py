"""The coach's command: `review`."""

import time
from collections.abc import Callable, Iterator
from json import loads
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import PIPED_PROGRESS_SECONDS, say_json
from arena.cli.records import find_game
from arena.i18n import _
from arena.machine.cores import cores
from arena.words.errors import ArenaError, UsageError, nearest
from arena.words.terminal import note, say

if TYPE_CHECKING:
    from arena.coach.survey import Summaries
    from referee.records.format import Record

app = typer.Typer()
_MOST_NAMES = 30  # that an error lists


@app.command(epilog="Example: arena review games.jsonl --bot mybot")
def review(
    source: Annotated[str, Argument(metavar="GAME_ID|FILE", help="A game's id, or a file.")] = "",
    tournament: Annotated[
        int | None, Option(metavar="ID", min=1, help="Review all of its games instead.")
    ] = None,
    bot: Annotated[
        str | None, Option(metavar="NAME", help="Only this bot, or bot@version.")
    ] = None,
    deep: Annotated[bool, Option("--deep", help="Search too: sharper, and far slower.")] = False,
    game: Annotated[
        str | None, Option(metavar="N", help="In a file: only this number, from 1, or id.")
    ] = None,
    at: Annotated[
        str | None, Option(metavar="r2m14", help="Show one round's move, with its alternatives.")
    ] = None,
    jobs: Annotated[int | None, Option(min=1, max=61, help="By default, one a core.")] = None,
    json: o.Json = False,
) -> None:
    """Say where bots lose games: by theme, with the worst move of each. A file needs no server."""
    from arena.cli import review_output as shown
    from arena.coach.review import DEEP
    from referee.records.format import RecordError

    if bool(source) == (tournament is not None) or (tournament and (game or at)):
        raise UsageError(
            "name_games_to_review",
            "Name a file of records, a game's id or a tournament, and only one of them, as in: "
            "arena review games.jsonl",
        )
    effort = DEEP if deep else 0
    is_file = bool(source) and Path(source).exists()
    notes = shown.notes_beside(source) if is_file else shown.notes_on_arena
    if at is not None:
        shown.show_play(find_game(source, game), at, effort, json, notes)
        return
    try:
        summaries = _survey(_records(source, tournament, game), bot, effort, jobs or cores())
    except RecordError as error:
        raise ArenaError(error.message) from None
    if not summaries:
        raise ArenaError(
            "no_games_to_review", "Tournament {id} has no games to review yet.", id=tournament
        )
    locate = shown.commands(source, deep) if is_file else shown.links()
    bots = shown.findings(summaries, locate, notes)
    method = "search" if deep else "network"
    if json:
        say_json({"method": method, "bots": bots})
    else:
        say(shown.report(bots, deep))


def _records(source: str, tournament: int | None, game: str | None) -> Iterator["Record"]:
    from referee.records.files import read_records
    from referee.records.format import parse_record

    if tournament is not None:
        from arena.cli.client import connect

        # Saved first: a deep review reads so slowly that the arena would hang up.
        with TemporaryFile() as saved:
            with connect().stream("GET", f"/tournaments/{tournament}/records") as response:
                saved.writelines(response.iter_bytes())
            saved.seek(0)
            yield from (parse_record(loads(line)) for line in saved)
    elif game is None and Path(source).exists():
        yield from (record for _, record in read_records(Path(source)))
    else:
        yield find_game(source, game)


def _survey(records: Iterator["Record"], bot: str | None, effort: float, jobs: int) -> "Summaries":
    from arena.coach.survey import entrants, survey

    names: dict[str, None] = {}

    def noting_names() -> Iterator["Record"]:
        for record in records:
            names.update(dict.fromkeys(map(str, entrants(record))))
            yield record

    summaries = survey(noting_names(), bot, effort, jobs, _progress())
    if bot is not None and names and not summaries:
        known, near = [*names][:_MOST_NAMES], nearest(bot, names)
        raise UsageError(
            "bot_not_in_games",
            "{bot} did not play in these games. {near} Those that did: {bots}.",
            bot=bot,
            near=near,
            bots=known,
        )
    return summaries


def _progress() -> Callable[[int], None]:
    shown = time.monotonic()

    def tell(games: int) -> None:
        nonlocal shown
        if time.monotonic() - shown > PIPED_PROGRESS_SECONDS:
            shown = time.monotonic()
            note(_("Reviewed {games:,} games so far.", games=games))

    return tell
