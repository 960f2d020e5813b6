"""Times in commands: in the arena's zone if it has one, and else in this machine's."""

from contextlib import suppress
from datetime import datetime, tzinfo

from arena.cli.client import Client, RefusedError
from arena.i18n import _, written_time
from arena.server.core.config.schemas import ShownConfig
from arena.server.people.schemas import Me
from arena.words.terminal import say
from arena.words.times import parse_time_or_never


def arena_zone(client: Client) -> tzinfo | None:
    return client.get(ShownConfig, "/config").zone


def typed_time(client: Client, text: str) -> str | None:
    """What was typed, with its offset, for a request. `never` and `none` give None."""
    moment = parse_time_or_never(text, arena_zone(client), or_local=True)
    return moment.isoformat() if moment else None


def shown_time(moment: datetime | None, zone: tzinfo | None) -> str:
    """With the name of its zone."""
    return written_time(moment.astimezone(zone)) if moment else _("never")


def say_deadline(client: Client) -> None:
    """The caller's own, if they are signed in and one binds them."""
    with suppress(RefusedError):
        if deadline := client.get(Me, "/me").deadline:
            say(_("Your deadline is {at}.", at=deadline.astimezone(arena_zone(client))))
