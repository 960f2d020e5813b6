"""The entry point: gathers the commands, and turns every failure into a message and a status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from arena.cli import (
    assignments,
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
    similar,
    stack,
    teams,
    tournaments,
)
from arena.cli.help import translate_error, translate_help
from arena.i18n import _, pgettext, reader_language, terms
from arena.words.errors import UsageError, without_prefix
from arena.words.terminal import note
from referee.garbage import collect_less
from referee.messages import MessageError

_PANELS = {
    _("Start here"): "demo new play",
    _("Write a bot"): "match compare review",
    _("Compete"): "login logout submit rankings challenge bots logs activate retire rename",
    _("Play from your own machine"): "remote connect",
    _("Organise"): "user team config language assignment tournament marks similar download prune",
    _("Records"): "export verify replay",
    _("Host"): "up down status backup restore worker referee web",
}
terms("system", "No such file or directory", "Permission denied", "File exists", "Is a directory")
terms("system", "Not a directory", "No space left on device", "Read-only file system")


class _InPanels(TyperGroup):
    """Lists the commands by who uses them, in the order in which they come to need them."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        places = {name: panel for panel, names in _PANELS.items() for name in names.split()}
        self.commands = {name: self.commands[name] for name in (*places, *self.commands)}
        for name, panel in places.items():
            self.commands[name].rich_help_panel = panel  # type: ignore[attr-defined]
        super().format_help(ctx, formatter)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if reader_language.get() != "en":
            translate_help(self)
        with _rewording(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _rewording(ctx):  # every command's options are read within this
            return super().invoke(ctx)


@contextmanager
def _rewording(ctx: Any) -> Iterator[None]:
    try:
        yield
    except typer.TyperException as error:
        if isinstance(error, typer.BadParameter):
            error.message = without_prefix(error.message)
            if ctx.invoked_subcommand == "new" and error.param and error.param.name == "language":
                error.message += " " + _(
                    "A bot in any other language can play by reading and printing lines: see "
                    "docs/lines.md."
                )
        translate_error(error)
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
    similar,
    tournaments,
    people,
    course,
    teams,
    assignments,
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

        engine = _("compiled rules") if in_use() else _("interpreted rules")
        print(f"escoba-arena {version('escoba-arena')} ({engine})")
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
        cause = pgettext("system", error.strerror or "")
        note(f"{error.filename}: {cause}." if error.filename else str(error))
        sys.exit(1)
    except Exception as error:
        if os.environ.get("ARENA_DEBUG"):
            raise
        note(
            _(
                "The arena itself failed: {kind}: {cause}\nRun the command again with "
                "ARENA_DEBUG=1, and report the traceback.",
                kind=type(error).__name__,
                cause=str(error),
            )
        )
        sys.exit(1)
