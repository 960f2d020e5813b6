"""The entry point: gathers the commands, and turns every failure into a message and a status."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from arena.cli import (
    backup,
    bots,
    challenge,
    config,
    course,
    demo,
    kit,
    languages,
    local,
    marks,
    people,
    rankings,
    records,
    review,
    stack,
    tournaments,
)
from arena.words.errors import UsageError, without_prefix
from arena.words.terminal import note
from arena.words.wording import word
from referee.garbage import collect_less
from referee.messages import Message, MessageError

_PANELS = {
    "Start here": "demo new play",
    "Write a bot": "match compare review",
    "Compete": "login logout submit rankings challenge bots logs activate retire rename",
    "Play from your own machine": "remote connect",
    "Organise": "user config language tournament marks download prune",
    "Records": "export verify replay",
    "Host": "up down status backup restore worker referee web",
}


class _InPanels(TyperGroup):
    """Lists the commands by who uses them, in the order in which they come to need them."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        places = {name: panel for panel, names in _PANELS.items() for name in names.split()}
        self.commands = {name: self.commands[name] for name in (*places, *self.commands)}
        for name, panel in places.items():
            self.commands[name].rich_help_panel = panel  # type: ignore[attr-defined]
        super().format_help(ctx, formatter)

    def invoke(self, ctx: Any) -> Any:
        """Every command's options are read within this, so their errors are put right here."""
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            error.message = without_prefix(error.message)
            if ctx.invoked_subcommand == "new" and error.param and error.param.name == "language":
                error.message += " " + word(Message("other_languages_by_lines"))
            raise


app = typer.Typer(
    name="arena",
    cls=_InPanels,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (
    demo,
    kit,
    local,
    marks,
    bots,
    challenge,
    rankings,
    records,
    review,
    tournaments,
    people,
    course,
    config,
    languages,
    stack,
    backup,
):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from referee.compiled import in_use

        engine = "compiled" if in_use() else "interpreted"
        print(f"escoba-arena {version('escoba-arena')} ({engine} rules)")
        raise typer.Exit


@app.callback(epilog="Example: arena demo")
def _arena(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A bot arena for the card game Escoba: submit a bot, run tournaments, view rankings."""


def main() -> None:
    collect_less()  # most of a short command is imports
    atexit.register(gc.freeze)  # or Python walks them all once more as it exits
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # what matters reaches the user as an error
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the fits are small
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe may not hold every name
    run()


def run(arguments: list[str] | None = None) -> None:
    """One command, by default the command line's. It ends by raising `SystemExit`."""
    try:
        try:
            app(arguments, prog_name="arena")
        finally:
            sys.stdout.flush()
    except MessageError as error:
        note(error.message)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting flushes again
        sys.exit(1)
    except OSError as error:
        note(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(1)
    except Exception as error:
        if os.environ.get("ARENA_DEBUG"):
            raise
        note(Message("command_failed", kind=type(error).__name__, cause=str(error)))
        sys.exit(1)
