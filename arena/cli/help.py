"""Help, and Typer's own words, in the reader's language.

Commands are declared in plain English. Only a command that runs in another language pays for this.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from typer import Context

from arena.i18n import _, pgettext, reader_language, terms
from arena.i18n.catalogues import retold, translations

_ERRORS = terms(
    "sentence",
    "Missing argument {name}.",
    "Missing option {name}.",
    "Missing command.",
    "No such command {name}.",
    "Did you mean {name}?",
    "No such option: {name} (Possible options:",
    "No such option:",
    "Got unexpected extra argument(s)",
    "Option {name} requires an argument.",
    "Option {name} does not take a value.",
    "Invalid value for {name}:",
    "Input should be a valid integer, unable to parse string as an integer",
    "Input should be a valid number, unable to parse string as a number",
    "Input should be greater than or equal to",
    "Input should be less than or equal to",
    "{value} is not one of",
)


def help_texts(command: Any) -> Iterator[tuple[Any, str, str]]:
    """Each text in the help of a command and those under it: its holder, attribute and English."""
    for each in _with_subcommands(command):
        asks = each.get_help_option(Context(each, help_option_names=["-h", "--help"]))
        for holder in (each, *each.params, asks):
            for name in ("help", "rich_help_panel", "show_default", "metavar"):
                text = getattr(holder, name, None)
                if name == "metavar" and getattr(holder, "param_type_name", "") == "argument":
                    text = text or holder.name
                if text and isinstance(text, str):
                    yield holder, name, inspect.cleandoc(text)


def translate_help(command: Any) -> None:
    gettext = translations(reader_language.get()).gettext
    for holder, name, english in list(help_texts(command)):
        text = pgettext("metavar", english) if name == "metavar" else gettext(english)
        setattr(holder, name, text)
    for each in _with_subcommands(command):
        each.epilog = each.epilog and each.epilog.replace("Example:", _("Example:"))
        each.get_usage = partial(_usage, each.get_usage)


def translate_error(error: Any) -> None:
    """Typer puts its errors together in English, with no gettext."""
    said = retold(error.format_message(), _ERRORS, reader_language.get())
    error.format_message = lambda: said


def _with_subcommands(command: Any) -> Iterator[Any]:
    yield command
    for each in getattr(command, "commands", {}).values():
        yield from _with_subcommands(each)


def _usage(in_english: Callable[[Context], str], context: Context) -> str:
    """Help and errors begin with this line, so the slow import that they need waits until here."""
    from typer import rich_utils

    rich_utils.ARGUMENTS_PANEL_TITLE = _("Arguments")
    rich_utils.OPTIONS_PANEL_TITLE = _("Options")
    rich_utils.COMMANDS_PANEL_TITLE = _("Commands")
    rich_utils.DEFAULT_STRING = _("[default: {value}]", value="{}")
    rich_utils.ENVVAR_STRING = _("[env var: {name}]", name="{}")
    rich_utils.REQUIRED_LONG_STRING = _("[required]")
    rich_utils.ABORTED_TEXT = _("Aborted.")
    asking = "[blue]'{command_path} {help_option}'[/]"
    rich_utils.RICH_HELP = _("Try {command} for help.", command=asking)
    usage = in_english(context).replace("Usage:", _("Usage:")).replace("[OPTIONS]", _("[OPTIONS]"))
    return usage.replace("COMMAND [ARGS]", _("COMMAND [ARGS]"))
