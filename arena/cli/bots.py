"""Commands for one's bots in an arena."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _, pgettext, terms
from arena.words.terminal import note, quoted, say
from referee.messages import Message, lines

if TYPE_CHECKING:
    from arena.cli.client import Client
    from arena.server.bots.schemas import Bot
    from arena.server.submissions.schemas import Submission

app = typer.Typer()
_To = Annotated[
    str | None,
    Option(metavar="NAME", help="The assignment, if several are open; none for the ladder alone."),
]
_SHOWN_FAULTS = 10
terms("bot", "active", "pending", "rejected", "retired")
_RETIRED = {
    "hosted": Message(
        "retired_bot_is_hosted",
        "{name} is retired, and plays in no new tournament. `arena activate` brings it back.",
    ),
    "remote": Message(
        "retired_bot_is_remote",
        "{name} is retired, and plays in no new tournament. `arena remote` brings it back.",
    ),
}


@app.command(epilog="Example: arena submit mybot --name la-sota")
def submit(
    path: Annotated[str, Argument(help="A .py file, folder, .zip or .tar.gz, or a sample's name.")],
    name: Annotated[str | None, Option(help="Else its manifest's, file's or folder's.")] = None,
    for_: Annotated[
        str | None, Option("--for", metavar="NAME", help="The organiser hands in for them.")
    ] = None,
    to: _To = None,
    json: o.Json = False,
) -> None:
    """Upload a bot, or a new version of it, and wait for its trial games."""
    from arena.bots.errors import BotError
    from arena.cli.client import RefusedError, connect
    from arena.cli.times import say_deadline
    from arena.cli.waiting import wait_for_trial
    from arena.server.core.config.schemas import Config

    client = connect()
    try:
        submission = upload(client, path, name, owner=for_, to=to)
    except (BotError, RefusedError) as error:
        if json:
            say_json({"bot": name, "version": None, "state": "rejected", "reason": str(error)})
        raise BotError(error.message) from None
    version = f"{submission.bot}@{submission.version}"
    if submission.unchanged:
        note(
            _(
                "These are the same files as {version}, so there is no new version. It is being "
                "tried again.",
                version=version,
            )
        )
    else:
        note(_("Uploaded {version}. It is playing its trial games.", version=version))
    submission = wait_for_trial(client, submission)
    if submission.warning:
        note(_("Warning: {text}", text=submission.warning))
    if json:
        say_json(submission)
    if submission.state == "rejected":
        raise BotError(
            "version_was_rejected",
            "{version} was rejected. {reason}",
            version=version,
            reason=lines(submission.reason, submission.entered)
            if submission.assignment
            else submission.reason,
        )
    if submission.assignment:
        if not json:
            say(_("{version} passed its trial. {text}", version=version, text=submission.entered))
        return
    if submission.entered:
        note(_("Warning: {text}", text=submission.entered))
    if not json and client.get(Config, "/config").placement_games:
        say(
            _(
                "{version} passed its trial and is active. `arena rankings` shows where it stands.",
                version=version,
            )
        )
    elif not json:
        say(
            _(
                "{version} passed its trial and is active. This arena has no ladder, so it plays "
                "when the organiser runs a tournament.",
                version=version,
            )
        )
    if not json:
        say_deadline(client)


def upload(
    client: "Client",
    text: str,
    name: str | None,
    place: bool = True,
    owner: str | None = None,
    to: str | None = None,
) -> "Submission":
    """Packing here catches most mistakes before anything is sent. The arena checks it all again."""
    from arena.bots.archive import pack
    from arena.bots.errors import BotError
    from arena.bots.lone_file import refuse_if_it_needs_neighbours
    from arena.bots.samples import SAMPLES, locate
    from arena.bots.source import open_source
    from arena.server.core.config.schemas import Config
    from arena.server.people.schemas import Caller
    from arena.server.submissions.schemas import Submission

    is_sample = text in SAMPLES and not Path(text).exists()
    if is_sample and not client.get(Caller, "/me").is_organiser:
        raise BotError(
            "sample_is_not_yours",
            "{name} is a sample that comes with the arena, so it is not your work. Start a bot of "
            "your own with `arena new mybot`.",
            name=text,
        )
    path = locate(text, note)
    limits = client.get(Config, "/config").size_limits
    with open_source(path, limits) as source:
        if source.lone_file:
            refuse_if_it_needs_neighbours(source.lone_file)
        content = pack(source, limits).content
    # With no name given, the arena chooses one, as it does for a file that is sent to its site.
    naming = {"filename": f"{source.name}.zip"} | ({} if name is None else {"name": name})
    return client.upload(
        Submission, "/submissions", content, place=place, to=to, **naming, **{"for": owner}
    )


@app.command(epilog="Example: arena remote my-gpu-bot")
def remote(name: Annotated[str, Argument(help="The bot's name.")], json: o.Json = False) -> None:
    """Register a bot that runs on your own machine, and print its token once."""
    from arena.cli.client import connect
    from arena.server.bots.schemas import RemoteBot

    client = connect()
    bot = client.post(RemoteBot, "/remote-bots", {"name": name})
    if json:
        say_json(bot)
        return
    address = bot.referee or _("<ask the organiser>")
    say(_("{bot} is registered. In its folder, run this and leave it running:\n", bot=bot.name))
    say(" ".join(["  arena connect", ".", "--address", address, "--token", bot.token]), end="\n\n")
    say(_("To start it in another way, give it these variables:\n"))
    say(f"  REFEREE_ADDRESS={address}")
    if client.authority:
        say(f"  REFEREE_CA_FILE={quoted(str(client.authority))}")
    say(f"  REFEREE_TOKEN={bot.token}\n")
    say(_("The token is not shown again. Running this command again replaces it."))


@app.command(epilog="Example: arena bots")
def bots(json: o.Json = False) -> None:
    """List the arena's bots."""
    from arena.cli.client import connect
    from arena.server.bots.schemas import Bot

    found = list(connect().items(Bot, "/bots"))
    if json:
        say_json(found)
    elif not found:
        say(_("There are no bots yet. Add one with `arena submit PATH`, or `arena submit greedy`."))
    else:
        rows = [(b.name, b.version or "-", b.owner, _state(b), _runs(b)) for b in found]
        show_table([_("Bot"), _("Version"), _("Owner"), _("State"), _("Runs")], rows)


def _state(bot: "Bot") -> str:
    state = pgettext("bot", bot.state)
    if bot.counts and not bot.owner_revoked:
        return _("{state}, counts for marks", state=state)
    return _("{state} (owner revoked)", state=state) if bot.owner_revoked else state


def _runs(bot: "Bot") -> str:
    if bot.kind == "hosted":
        return _("hosted")
    return _("remote, online") if bot.online else _("remote, offline")


@app.command(epilog="Example: arena retire la-sota")
def retire(bot: Annotated[str, Argument(help="The bot's name.")], json: o.Json = False) -> None:
    """Take a bot out of future play. Its results stay, and `activate` brings it back."""
    from arena.cli.client import connect, segment
    from arena.server.bots.schemas import Bot

    retired = connect().post(Bot, f"/bots/{segment(bot)}/retire")
    if json:
        say_json(retired)
    else:
        say(_RETIRED[retired.kind].having(name=retired.name))


@app.command(epilog="Example: arena activate la-sota@2")
def activate(
    bot: Annotated[str, Argument(metavar="BOT@VERSION", help="A name alone: its last one.")],
    to: _To = None,
    json: o.Json = False,
) -> None:
    """Go back to an earlier version, bring back a retired bot, or choose the one for marks."""
    from arena.cli.client import connect, segment
    from arena.server.assignments.schemas import Activated

    activated = connect().send(Activated, "POST", f"/bots/{segment(bot)}/activate", to=to)
    if activated.entered and not activated.assignment:
        note(_("Warning: {text}", text=activated.entered))
    if json:
        say_json(activated)
    elif activated.entered and activated.assignment:
        say(activated.entered)
    else:
        say(_("{name}@{version} is active.", name=activated.name, version=activated.version))


@app.command(epilog="Example: arena logs la-sota@2")
def logs(
    bot: Annotated[str, Argument(help="name, or name@version.")], json: o.Json = False
) -> None:
    """Show a bot's latest faults, each with its position, and what it printed."""
    from arena.cli.client import connect, segment
    from arena.cli.times import arena_zone, shown_time
    from arena.server.bots.schemas import Logs
    from referee.results import KIND_OF_FAULT

    client = connect()
    found = client.get(Logs, f"/bots/{segment(bot)}/logs")
    if json:
        say_json(found)
        return
    zone = arena_zone(client)
    for output in reversed(found.outputs):
        match = f"{output.tournament}-{output.match}"
        at = shown_time(output.finished_at, zone)
        say(_("== Output of version {n} in match {id}, {at}", n=output.version, id=match, at=at))
        say(output.text, end="\n\n")
    for fault in reversed(found.faults[:_SHOWN_FAULTS]):
        place: dict[str, Any] = {"game": fault.game, "round": fault.round, "move": fault.move}
        say(
            _(
                "== Fault of version {n}: {kind}, in game {game}, round {round}, move {move}",
                n=fault.version,
                kind=KIND_OF_FAULT[fault.kind],
                **place,
            )
        )
        say(fault.detail, end="\n\n")
    if total := found.total_faults:
        shown = _("The latest {n} are above.", n=_SHOWN_FAULTS) if total > _SHOWN_FAULTS else None
        say(
            _(
                "Games forfeited: {n}. {shown} `arena replay GAME_ID` shows one.",
                n=total,
                shown=shown,
            )
        )
    elif found.outputs:
        say(_("{bot} has no faults.", bot=found.bot))
    else:
        say(_("{bot} has no faults, and printed nothing.", bot=found.bot))
