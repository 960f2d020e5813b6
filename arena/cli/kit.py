"""Commands for a first bot: `new`, `play` and `connect`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import console, say_json
from arena.cli.terms import TermOptions, with_terms
from arena.words.errors import UsageError
from arena.words.terminal import note, say
from referee.messages import Message

app = typer.Typer()


@app.command(epilog="Example: arena new mybot")
def new(
    folder: Annotated[Path, Argument(metavar="DIR", help="A new folder, which names the bot.")],
    language: Annotated[
        Literal["python", "node", "cpp", "java", "rust", "go"],
        Option(help="What it is written in."),
    ] = "python",
    json: o.Json = False,
) -> None:
    """Make a bot that already plays."""
    from arena.kit.new import MAIN_FILES, create_bot

    create_bot(folder, language)
    if json:
        say_json({"path": str(folder), "language": language})
        return
    say(f"Made {folder}. Edit {folder / MAIN_FILES[language]}, then:\n")
    say(f"  arena compare {shlex.quote(folder.as_posix())} greedy")


@app.command(epilog="Example: arena play heuristic --target 11")
@with_terms
def play(
    terms: TermOptions,
    bot: Annotated[str, Argument(help="A path, or a sample's name.")],
    seed: o.Seed = None,
    no_sandbox: o.NoSandbox = False,
) -> None:
    """Play a game against a bot, in the terminal. Forced moves are played for you."""
    from arena.kit.play import play_against
    from arena.local.bots import local_programs, sandbox_hint
    from referee.links.hosted import Hosted
    from referee.plan import deals
    from referee.plan.matches import MatchSpec

    spec = MatchSpec(None, 0, 1, terms.rules(), terms.clock(), deals.new_secret(seed))
    launcher = o.launcher(no_sandbox)
    with local_programs([bot], launcher) as ([name], [program]):
        if program is None:
            raise UsageError(Message("play_needs_a_path"))
        faults = play_against(Hosted(program, launcher), name, spec, console())
    if hint := sandbox_hint(launcher, (fault.kind for fault in faults)):
        note(hint)


@app.command(epilog="Example: arena connect mybot")
def connect(
    bot: Annotated[str, Argument(help="A path, or a sample's name.")],
    address: Annotated[str, Option(envvar="REFEREE_ADDRESS", help="The referee's.")] = "",
    token: Annotated[str, Option(envvar="REFEREE_TOKEN", help="The bot's.")] = "",
    no_sandbox: o.NoSandbox = False,
) -> None:
    """Run a bot here, for a referee that waits for it. It is built first, if need be."""
    from arena.kit.connect import run_connected

    if not (address and token):
        raise UsageError(Message("connect_needs_variables"))
    raise typer.Exit(run_connected(bot, address, token, o.launcher(no_sandbox)))
