"""Matches on this machine: `match` and `compare`.

Like every module of commands, it imports what it needs inside them, so that `--help` is quick.
"""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import progress, say_json
from arena.cli.terms import TermOptions, with_terms
from arena.i18n import _
from arena.machine.cores import cores
from arena.words.errors import UsageError
from arena.words.numbers import Ungrouped
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.local.run import LocalRun
    from referee.rules import Rules

app = typer.Typer()
_MOST_SEATS = 4
_INTERRUPTED = 130  # as a shell reports Ctrl-C
_BOT = 'a path, a sample\'s name, or "@wait" for a process that you start'


@app.command(epilog="Example: arena match mybot greedy --games 1000")
@with_terms
def match(
    terms: TermOptions,
    bots: Annotated[list[str], Argument(help=f"Two or more; each is {_BOT}.")],
    games: o.Games = 200,
    seed: o.Seed = None,
    records: Annotated[Path | None, Option(help="Write the games to this file.")] = None,
    jobs: o.Jobs = None,
    no_sandbox: o.NoSandbox = False,
    json: o.Json = False,
) -> None:
    """Play a match on this machine, with no server.

    Up to four bots share one table. More bots than seats play a round robin, as with --players 2.
    Ctrl-C shows the standings so far, and keeps those games.
    """
    from arena.local.bots import local_programs
    from arena.local.interrupt import Interrupt
    from arena.local.notes import NoteFile
    from arena.local.pool import LocalMatch
    from arena.local.run import LocalRun
    from referee.plan import deals
    from referee.plan.matches import MatchSpec, even_games, plan_matches
    from referee.plan.seating import plan_tables
    from referee.records.files import record_file
    from referee.records.write import Planned, Recorder

    rules, clock = _rules(bots, terms), terms.clock()
    tables, every_table = plan_tables(len(bots), rules.sides)
    with o.as_usage():
        games = even_games(games, rules, len(tables))
    if rules.sides > 2 and "players" not in terms.chosen:
        note(
            _(
                "The {bots} bots share one table. For a league of two-player games, add --players "
                "2.",
                bots=len(bots),
            )
        )
    if not every_table:
        note(
            _(
                "There are too many combinations to play all, so a balanced subset of {tables} "
                "tables plays: every bot about as often, and every pair about as often.",
                tables=len(tables),
            )
        )
    secret, attempt = deals.new_secret(seed), _attempt(bots, rules.teams)
    matches = [
        LocalMatch(MatchSpec(None, p.number, p.games, rules, clock, secret, attempt), p.table)
        for p in plan_matches(tables, games, rules)
    ]
    planned = Planned(games, games * len(tables), finished=False)  # it may yet be interrupted

    with ExitStack() as stack:
        launcher = o.launcher(no_sandbox)
        run = LocalRun(*stack.enter_context(local_programs(bots, launcher)), launcher)
        interrupt = stack.enter_context(Interrupt())
        file = records and stack.enter_context(record_file(records))
        if notes := records and NoteFile(records):
            notes.clear()
        update = stack.enter_context(progress(_("Playing")))

        def watch(done: int) -> bool:
            update(done, games * len(tables), "")
            return not interrupt.requested

        played = run.play(matches, min(jobs or cores(), len(matches)), watch)
        for each, result in stack.enter_context(closing(played)):
            run.count(each, result)
            if file:
                table = [(run.names[bot], None) for bot in each.table]
                recorder = Recorder(each.spec, table, seed is not None, True, planned)
                file.writelines(map(recorder.line, result.games))
            if notes:
                notes.add(each.spec.id, result.games)
    keys = {"seeded": seed is not None, "commitment": deals.commitment(secret)}
    _show(run, json, interrupt.requested, keys)


@app.command(epilog="Example: arena compare mybot mybot-yesterday")
@with_terms
def compare(
    terms: TermOptions,
    new: Annotated[str, Argument(help=f"The bot that may be better: {_BOT}.")],
    old: Annotated[str, Argument(help="The bot to beat.")],
    by: Annotated[
        Literal["wins", "points"],
        Option(help="What the verdict is about. Points need fewer games, but only wins rank."),
    ] = "wins",
    elo0: Annotated[float, Option(help="A gain this small counts as none.")] = 0,
    elo1: Annotated[float, Option(help="A gain this large should be found.")] = 20,
    max_games: Annotated[
        int, Ungrouped, Option(min=2, help="Give up undecided after this many.")
    ] = 20_000,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    no_sandbox: o.NoSandbox = False,
    json: o.Json = False,
) -> None:
    """Find out whether one bot is better than another, in as few games as that takes."""
    from arena.local.bots import local_programs
    from arena.local.interrupt import Interrupt
    from arena.local.pool import LocalMatch
    from arena.local.run import LocalRun, comparison_plan
    from arena.local.verdict import figures, remark, verdict
    from arena.ratings import PointsTest, SequentialTest
    from referee.plan import deals
    from referee.plan.matches import MatchSpec, even_games

    bots = [new, old]
    rules, clock = _rules(bots, terms), terms.clock()
    test = PointsTest(elo0, elo1, rules.target) if by == "points" else SequentialTest(elo0, elo1)
    with o.as_usage():
        most = even_games(max_games, rules)
    secret, attempt = deals.new_secret(seed), _attempt(bots, rules.teams)
    matches = (
        LocalMatch(MatchSpec(None, p.number, p.games, rules, clock, secret, attempt), p.table)
        for p in comparison_plan(most)
    )

    with ExitStack() as stack:
        launcher = o.launcher(no_sandbox)
        run = LocalRun(*stack.enter_context(local_programs(bots, launcher)), launcher)
        interrupt = stack.enter_context(Interrupt())
        update = stack.enter_context(progress(_("Comparing, at most")))

        def watch(done: int) -> bool:
            update(done, most, remark(test))
            return not interrupt.requested

        for each, result in stack.enter_context(closing(run.play(matches, jobs or cores(), watch))):
            run.count_pairs(each, result, test)
            if test.verdict != "undecided":
                break
    stopped = interrupt.requested and test.verdict == "undecided"
    _show(run, json, stopped, figures(test), verdict(test, run.names[0], run.names[1], stopped))


def _rules(bots: list[str], terms: TermOptions) -> "Rules":
    """Unless the options say otherwise, all sit at one table if they fit, and else play in twos."""
    if len(bots) < 2:
        raise UsageError(
            "match_takes_more_bots",
            "A match takes 2 to 4 bots at a table, or more for a round robin. Try: match greedy "
            "random",
        )
    rules = terms.rules(len(bots) if len(bots) <= _MOST_SEATS else 2)
    if len(bots) < rules.sides:
        raise UsageError(
            "fewer_bots_than_seats",
            "--players is {players}, but {bots} bots are named. Leave it out.",
            players=rules.players,
            bots=len(bots),
        )
    return rules


def _attempt(bots: list[str], teams: bool) -> int | None:
    """A process that the user starts can remember, so it must never see a deal twice."""
    from arena.local.bots import WAIT

    if WAIT in bots and teams:
        raise UsageError(
            "awaited_in_teams", '"@wait" cannot play in teams: one process would see both hands.'
        )
    return 1 if WAIT in bots else None


def _show(
    run: "LocalRun",
    json: bool,
    interrupted: bool,
    keys: Mapping[str, object],
    conclusion: Message | None = None,
) -> None:
    from arena.cli.tables import print_rankings

    rankings = run.rankings()
    for traceback in run.other_tracebacks():
        note(traceback)
    for report in run.fault_reports():
        note(report)
        note("")
    if interrupted and rankings.games:
        games = rankings.games
        note(
            _(
                "\nStopped. These are the standings of the {games:,} games that had ended.",
                games=games,
            )
        )
    elif interrupted:
        note(_("\nStopped before any game had ended, so there are no standings."))
    if json:
        say_json({**rankings.model_dump(), **keys, "interrupted": interrupted})
    elif rankings.games and not run.was_a_contest:
        say(_("Every game was forfeited, so there are no standings."))
    elif rankings.games:
        print_rankings(rankings)
        if conclusion:
            say()
            say(conclusion)
    if interrupted:
        raise typer.Exit(_INTERRUPTED)
