"""The command for the arena's stored settings."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _, reader_language
from arena.i18n.catalogues import translations
from arena.words.errors import UsageError, nearest
from arena.words.terminal import note, say

if TYPE_CHECKING:
    from arena.server.core.config.schemas import ShownConfig

app = typer.Typer()


@app.command(
    epilog='Example: arena config closes_at "2030-06-01 18:00"',
    context_settings={"ignore_unknown_options": True},  # so that -1 is a value
)
def config(
    key: Annotated[str | None, Argument(help="A setting's name.")] = None,
    value: Annotated[str | None, Argument(help="Its new value.")] = None,
    export: Annotated[bool, Option("--export", help="Print all settings as TOML.")] = False,
    file: Annotated[
        Path | None, Option("--import", metavar="FILE", help="Set those in a TOML file.")
    ] = None,
    waiting: Annotated[
        Literal["keep", "move"] | None,
        Option(help="A tournament that waits for closing keeps its start, or moves to a new one."),
    ] = None,
    json: o.Json = False,
) -> None:
    """Show or set the ladder's rules and clock, the limits on bots, and the closing time."""
    from arena.cli.client import connect
    from arena.cli.times import say_deadline, typed_time
    from arena.server.core.config.schemas import Config, ShownConfig

    if sum(map(bool, (key, export, file))) > 1:
        raise UsageError("config_one_way", "Give a setting, or --export, or --import FILE.")
    client, key = connect(), key and key.replace("-", "_")
    if export and not json:
        sys.stdout.buffer.write(client.request("GET", "/config.toml").content)
        return
    if file:
        shown = client.upload(ShownConfig, "/config.toml", file.read_bytes(), waiting=waiting)
    elif key is None or value is None:
        shown = client.get(ShownConfig, "/config")
    else:
        sent = typed_time(client, value) if key == "closes_at" else value
        shown = client.send(ShownConfig, "PATCH", "/config", {key: sent}, waiting=waiting)
    for warning in shown.warnings:
        note(_("Warning: {text}", text=warning))
    values = shown.model_dump(mode="json", exclude={"warnings"})
    if key is not None and key not in values:
        raise UsageError(
            "no_setting_to_show",
            "There is no setting named {name}. {near} <command>`arena config` lists them.",
            name=key,
            near=nearest(key, values),
        )
    if json:
        say_json(values if key is None else {key: values[key]})
    elif key is not None:
        say(f"{key}: {_written(shown, key)}")
    else:
        gettext = translations(reader_language.get()).gettext
        meanings = {
            name: gettext(field.description or "") for name, field in Config.model_fields.items()
        }
        rows = [(key, _written(shown, key), meaning) for key, meaning in meanings.items()]
        show_table([_("Setting"), _("Value"), _("Meaning")], rows)
        say(f"\n{_('Runtimes')}: {_written(shown, 'runtimes')}")
    if not json and key in (None, "closes_at"):
        say_deadline(client)


def _written(shown: "ShownConfig", key: str) -> str:
    from arena.cli.times import shown_time

    value = getattr(shown, key)
    if key == "closes_at":
        return shown_time(value, shown.zone)
    if key == "runtimes":
        return "; ".join(f"{name} {version}" for name, version in value.items()) or _("unknown")
    return value if isinstance(value, str) else str(value).lower()
