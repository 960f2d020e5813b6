"""Commands for a first bot: `new`, `play` and `connect`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import console, say_json
from arena.cli.terms import TermOptions, with_terms
from arena.i18n import _
from arena.words.errors import UsageError
from arena.words.terminal import note, quoted, say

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
    main = str(folder / MAIN_FILES[language])
    say(_("Made {folder}. Edit {file}, then:\n", folder=str(folder), file=main))
    say(f"  arena compare {quoted(folder.as_posix())} greedy")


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
    from arena.local.bots import is_slip, local_programs, sandbox_hint
    from referee.links.hosted import Hosted
    from referee.plan import deals
    from referee.plan.matches import MatchSpec

    spec = MatchSpec(None, 0, 1, terms.rules(), terms.clock(), deals.new_secret(seed))
    launcher = o.launcher(no_sandbox)
    with local_programs([bot], launcher) as ([name], [program]):
        if program is None:
            raise UsageError(
                "play_needs_a_path",
                'This game starts the bot itself, so "@wait" cannot play it. Give the bot\'s path.',
            )
        faults = play_against(Hosted(program, launcher), name, spec, console())
    if hint := sandbox_hint(launcher, (each.kind for each in faults if not is_slip(each.cause))):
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
        raise UsageError(
            "connect_needs_variables",
            "Set REFEREE_ADDRESS and REFEREE_TOKEN first, or give --address and --token. "
            '<command>`arena remote NAME` prints them, and so does `arena match "@wait" greedy`.',
        )
    if address.startswith("https://") and not os.environ.get("REFEREE_CA_FILE"):
        from arena.cli.client import remembered_authority

        if authority := remembered_authority(address):
            os.environ["REFEREE_CA_FILE"] = str(authority)
    raise typer.Exit(run_connected(bot, address, token, o.launcher(no_sandbox)))
