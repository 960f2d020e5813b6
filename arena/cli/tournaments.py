"""Commands that run tournaments."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import duration, say_json, show_table
from arena.cli.terms import with_changes_of_terms
from arena.i18n import _, pgettext, terms, word
from arena.words.errors import ArenaError
from arena.words.numbers import Ungrouped
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.cli.client import Client
    from arena.server.tournaments.schemas import Tournament, TournamentWithRankings

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, epilog="Example: arena tournament run --games 100")
app.add_typer(group, name="tournament", help="Run and follow tournaments.")
_Id = Annotated[int, Argument(metavar="ID", min=1, help="From `arena tournament list`.")]
_LONG_SECONDS = 600
terms("tournament", "queued", "running", "finished", "cancelled", "failed")
_HEADINGS = {
    "named": Message("tournament_heading_named", "Tournament {id}, {name}"),
    "trial": Message("tournament_heading_trial", "Tournament {id}, the trial of {name}"),
    "placement": Message(
        "tournament_heading_placement", "Tournament {id}, the ladder placement of {name}"
    ),
    "challenge": Message("tournament_heading_challenge", "Tournament {id}, an unrated challenge"),
    "grading": Message("tournament_heading_grading", "Tournament {id}, the grading of {name}"),
}


def _format(text: str, metavar: str | None = None) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="Format")


@group.command(epilog='Example: arena tournament run --name "Final" --games 400')
@with_changes_of_terms
def run(
    terms: dict[str, object],
    bots: Annotated[
        list[str] | None, Argument(help="Each is name or name@version; by default, all active.")
    ] = None,
    name: Annotated[str | None, Option(help="The tournament's name.")] = None,
    games: o.Games = 200,
    seed: o.Seed = None,
    also: Annotated[
        list[str] | None, Option(metavar="BOT@VERSION", help="This version plays too.")
    ] = None,
    gauntlet: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="Every bot plays only these, which may be samples."),
    ] = None,
    same_deals: Annotated[
        bool, Option("--same-deals", help="Every bot meets a baseline on the same deals.")
    ] = False,
    only_group: Annotated[
        str | None, Option("--group", metavar="G", help="Only this group's bots play.")
    ] = None,
    at: Annotated[str | None, Option(metavar="TIME|closing", help="Start then, by itself.")] = None,
    despite_extensions: Annotated[
        bool, Option("--despite-extensions", help="Start even before someone's extension ends.")
    ] = False,
    private: Annotated[
        bool | None,
        Option(
            "--private/--public",
            help="Whether others' results are hidden from participants.",
            show_default="private with --same-deals",
        ),
    ] = None,
    format: Annotated[
        Literal["round-robin", "knockout", "swiss", "adaptive"], _format("Who meets whom.")
    ] = "round-robin",
    stages: Annotated[int | None, _format("Of a Swiss; by default, enough for one leader.")] = None,
    budget: Annotated[
        int | None,
        Ungrouped,
        _format(
            "Of an adaptive one: its most games, say 300 a bot. Only a play-off uses --games.",
            "GAMES",
        ),
    ] = None,
    minutes: Annotated[
        float | None, Ungrouped, _format("Of an adaptive one: about how long.", "M")
    ] = None,
    playoff: Annotated[int | None, _format("Afterwards, this many play a knockout.")] = None,
    wait: Annotated[
        bool | None, Option(help="Follow it to its end.", show_default="unless --at")
    ] = None,
    json: o.Json = False,
) -> None:
    """Play a tournament of the named bots, or of all once their trials have ended.

    Its rules and clock are those of `arena config`, but for the options given here.
    """
    from arena.cli.client import connect
    from arena.cli.times import typed_time

    client, wait = connect(), at is None if wait is None else wait
    if at is not None and at.strip().lower() != "closing":
        at = typed_time(client, at) or at
    who = {"bots": bots or [], "also": also or [], "gauntlet": gauntlet or [], "group": only_group}
    how = {"format": format, "stages": stages, "playoff": playoff, "games": games}
    limits = {"budget": budget, "minutes": minutes}
    deals = {"seed": seed, "same_deals": same_deals, "private": private}
    when = {"at": at, "despite_extensions": despite_extensions}
    tournament = start(client, {"name": name, **terms, **who, **how, **limits, **deals, **when})
    if wait or json:
        follow(client, tournament, wait, json)
    else:
        _name_left_out(tournament)
        say(_("Follow it with `arena tournament show {id} --wait`.", id=tournament.id))


def start(
    client: "Client", wanted: dict[str, object], warn_if_long: bool = True
) -> "TournamentWithRankings":
    """Create a tournament, and say what was planned."""
    from arena.server.tournaments.schemas import TournamentWithRankings

    made = client.post(TournamentWithRankings, "/tournaments", wanted)
    bots, games, commitment = len(made.rankings), made.games_planned, made.commitment
    if bots and made.minutes:
        note(
            _(
                "Tournament {id}: {bots} bots, for up to about {time}. Commitment: {commitment}",
                id=made.id,
                bots=bots,
                time=duration(60 * made.minutes),
                commitment=commitment,
            )
        )
    elif bots:
        note(
            _(
                "Tournament {id}: {bots} bots, {games:,} games. Commitment: {commitment}",
                id=made.id,
                bots=bots,
                games=games,
                commitment=commitment,
            )
        )
    else:
        waiting = made.waiting_for and Message(
            "it_is_waiting", "Waiting for {obstacle}.", obstacle=made.waiting_for
        )
        note(
            _(
                "Tournament {id} is queued. {waiting} Commitment: {commitment}",
                id=made.id,
                waiting=waiting,
                commitment=commitment,
            )
        )
    if not made.every_table:
        note(
            _(
                "There are too many combinations to play all, so a balanced subset of {tables} "
                "tables plays: every bot about as often, and every pair about as often.",
                tables=games // made.games_per_table,
            )
        )
    if warn_if_long and made.slowest_seconds and made.slowest_seconds > _LONG_SECONDS:
        note(
            _(
                "At worst, if every move takes all of its time, this takes about {time}.",
                time=duration(made.slowest_seconds),
            )
        )
    return made


def follow(client: "Client", tournament: "TournamentWithRankings", wait: bool, json: bool) -> None:
    """Show a tournament. One that was waited for and did not finish is a failure."""
    from arena.cli.waiting import wait_for_tournament

    if wait:
        tournament = wait_for_tournament(client, tournament)
    _show(tournament, json)
    if wait and tournament.state == "failed":
        raise ArenaError(
            "followed_and_failed",
            "Tournament {id} failed. {cause}\nFinished matches are kept. "
            "<command>Mend that, then run `arena tournament retry {id}`.",
            id=tournament.id,
            cause=tournament.failure,
        )
    if wait and tournament.state == "cancelled":
        raise ArenaError(
            "followed_and_cancelled",
            "Tournament {id} was cancelled. Finished matches are kept.",
            id=tournament.id,
        )


@group.command("list", epilog="Example: arena tournament list")
def list_tournaments(json: o.Json = False) -> None:
    """List the tournaments, newest first."""
    from arena.cli.client import connect
    from arena.cli.times import arena_zone, shown_time
    from arena.server.tournaments.schemas import Tournament

    client = connect()
    found = list(client.items(Tournament, "/tournaments"))
    if json:
        say_json(found)
    elif not found:
        say(_("There are no tournaments yet. `arena tournament run` starts one."))
    else:
        zone = arena_zone(client)
        rows = [(t.id, t.name, _state(t), _games(t), shown_time(t.created_at, zone)) for t in found]
        show_table([_("Id"), _("Name"), _("State"), _("Games"), _("Created")], rows)


@group.command(epilog="Example: arena tournament show 7 --wait")
def show(
    number: _Id,
    wait: Annotated[bool, Option("--wait", help="Follow it to its end.")] = False,
    json: o.Json = False,
) -> None:
    """Show a tournament's progress and rankings."""
    from arena.cli.client import connect
    from arena.server.tournaments.schemas import TournamentWithRankings

    client = connect()
    follow(client, client.get(TournamentWithRankings, f"/tournaments/{number}"), wait, json)


@group.command(epilog="Example: arena tournament cancel 7")
def cancel(number: _Id, json: o.Json = False) -> None:
    """Stop a tournament and reveal its secret. Finished matches are kept."""
    from arena.cli.client import connect
    from arena.server.tournaments.schemas import TournamentWithRankings

    _show(connect().post(TournamentWithRankings, f"/tournaments/{number}/cancel"), json)


@group.command(epilog="Example: arena tournament retry 7")
def retry(number: _Id, json: o.Json = False) -> None:
    """Resume a tournament that failed through the arena's own fault."""
    from arena.cli.client import connect
    from arena.server.tournaments.schemas import TournamentWithRankings

    _show(connect().post(TournamentWithRankings, f"/tournaments/{number}/retry"), json)


def _show(tournament: "TournamentWithRankings", json: bool) -> None:
    _name_left_out(tournament)
    if json:
        say_json(tournament)
        return
    from arena.cli.stages import print_placed

    say(heading(tournament), end="\n\n")
    if tournament.waiting_for:
        say(
            Message("it_is_waiting", "Waiting for {obstacle}.", obstacle=tournament.waiting_for),
            end="\n\n",
        )
    if tournament.failure:
        say(tournament.failure, end="\n\n")
    if tournament.pruned:
        say(tournament.pruned, end="\n\n")
    if tournament.only_own:
        say(
            _("This grading is private: you see your own result and games, and nobody else's."),
            end="\n\n",
        )
    if tournament.rankings:
        print_placed(tournament, tournament.id)
        if remark := tournament.remark_on_format():
            say("")
            say(remark)
    say(_("\nCommitment: {commitment}", commitment=tournament.commitment))
    say(_("Secret:     {secret}", secret=tournament.secret or _("revealed when it ends")))


def heading(tournament: "Tournament") -> str:
    """What it is, and how far it has come."""
    title = _HEADINGS[tournament.kind].having(id=tournament.id, name=tournament.name)
    games = _(", {games} games", games=_games(tournament)) if tournament.games_planned else ""
    return f"{word(title)}: {_state(tournament)}{games}"


def _name_left_out(tournament: "TournamentWithRankings") -> None:
    for each in tournament.left_out:
        note(_("Left out: {bot}. {reason}", bot=each.bot, reason=each.reason))


def _state(tournament: "Tournament") -> str:
    remarks = _(" (seeded, so practice)") * tournament.seeded + _(" (private)") * tournament.private
    return pgettext("tournament", tournament.state) + remarks


def _games(tournament: "Tournament") -> str:
    planned = tournament.games_planned
    return _("{done:,} of {planned:,}", done=tournament.games, planned=planned) if planned else "-"
