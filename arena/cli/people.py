"""Commands for people: signing in, and the organiser's list of participants."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.i18n import _, pgettext, terms
from arena.words.errors import UsageError
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from arena.cli.client import Client
    from arena.server.people.schemas import Access

app = typer.Typer()
users = typer.Typer(no_args_is_help=True, epilog="Example: arena user add Ana")
app.add_typer(users, name="user", help="Participants and their tokens.")
Name = Annotated[str, Argument(help="The participant's name.")]
StudentId = Annotated[str | None, Option(help="As on the class list. Only the staff see it.")]
Groups = Annotated[
    list[str] | None, Option("--group", help="Their class, or any other group. Repeat it for more.")
]
Email = Annotated[str | None, Option(help="Their e-mail address. The arena sends nothing to it.")]
Team = Annotated[str | None, Option(help="Their pair or team.")]
Role = Annotated[
    Literal["participant", "assistant"] | None,
    Option(
        help="An assistant reads the code of, extends, hands in for and marks the people of their "
        "groups, or with no group everyone."
    ),
]
terms("role", "organiser", "assistant", "participant", "revoked")


@app.command(epilog="Example: arena login https://arena.example.org")
def login(
    url: Annotated[str, Argument(help="The arena's address.")],
    token: Annotated[str | None, Option(help="Else ARENA_TOKEN, or it is asked for.")] = None,
    authority: Annotated[
        Path | None,
        Option(metavar="FILE", help="The arena's own certificate authority, if it has one."),
    ] = None,
    json: o.Json = False,
) -> None:
    """Remember an arena and your token, for all later commands."""
    from getpass import getpass

    from arena.cli.client import Client, clean_url, remember, remembered_authority
    from arena.cli.times import say_deadline
    from arena.server.people.schemas import Caller

    url, _mark, linked = url.partition("/sign-in#")
    if authority and "://" not in url:
        url = f"https://{url.strip()}"
    authority = authority or remembered_authority(clean_url(url))
    # A wrong address is better found before the token is typed.
    Client(url, authority=authority).request("GET", "/config")
    token = token or linked or os.environ.get("ARENA_TOKEN")
    token = (
        token or (getpass(_("Token") + ": ") if sys.stdin.isatty() else sys.stdin.readline())
    ).strip()
    if not token:
        raise UsageError("no_token_given", "No token was given. The organiser has one for you.")
    client = Client(url, token.rpartition("/sign-in#")[2], authority)
    caller = client.get(Caller, "/me")
    remember(client)
    if json:
        say_json({"url": client.url, "name": caller.name, "role": caller.role})
    else:
        say(_("Signed in to {url} as {name}.", url=client.url, name=caller.name))
        say_deadline(client)


@app.command(epilog="Example: arena logout")
def logout(json: o.Json = False) -> None:
    """Forget the arena and token of `arena login`."""
    from arena.cli.client import forget

    if json:
        say_json({"signed_out": forget()})
    else:
        say(_("Signed out.") if forget() else _("You were not signed in."))


@app.command(rich_help_panel="Compete", epilog="Example: arena new-link")
def new_link(json: o.Json = False) -> None:
    """Make yourself a sign-in link, to choose a new password. A participant's token changes too."""
    from arena.cli.client import Client, connect, is_logged_in, remember
    from arena.server.people.schemas import Access, Caller, Link

    client = connect()
    if client.get(Caller, "/me").is_organiser:
        own = client.post(Link, "/me/link")
        own.link = client.url + own.link
        if json:
            say_json(own)
        else:
            say(_("Your sign-in link, which works once:\n\n  {link}", link=own.link))
        return
    stays = is_logged_in(client)
    user = client.post(Access, "/me/reset")
    _show_access(client, user, json)
    if stays:  # last, so that a full disk cannot lose the token
        remember(Client(client.url, user.token, client.authority))
        if not json:
            say(_("You stay signed in here."))


@users.command(epilog='Example: arena user add "Ana Peña"')
def add(
    name: Name,
    id: StudentId = None,
    groups: Groups = None,
    email: Email = None,
    team: Team = None,
    role: Role = "participant",
    json: o.Json = False,
) -> None:
    """Add a participant or an assistant, and print their sign-in link and their token once."""
    from arena.cli.client import connect
    from arena.server.people.schemas import Enrolled

    person = {"name": name, "id": id, "groups": groups or [], "email": email, "team": team}
    client = connect()
    added = client.post(Enrolled, "/users", person | {"role": role})
    _show_access(client, added, json)
    if added.role == "assistant":
        note(added.reach)
    else:
        say_who_reads(client)


@users.command("list", epilog="Example: arena user list")
def list_users(json: o.Json = False) -> None:
    """List the participants, with their deadlines and active bots."""
    from arena.cli.client import connect
    from arena.cli.times import arena_zone, shown_time
    from arena.server.people.schemas import User

    client = connect()
    found = list(client.items(User, "/users"))
    if json:
        say_json(found)
        return
    zone = arena_zone(client)
    rows = [
        (
            user.name,
            user.id or "-",
            ", ".join(user.groups) or "-",
            user.team or "-",
            pgettext("role", "revoked" if user.revoked else user.role),
            shown_time(user.deadline, zone) if user.deadline else "-",
            ", ".join(user.bots),
        )
        for user in found
    ]
    show_table(
        [_("Name"), _("Id"), _("Group"), _("Team"), _("Role"), _("Deadline"), _("Bots")], rows
    )


@users.command(epilog="Example: arena user reset Ana")
def reset(name: Name, json: o.Json = False) -> None:
    """Give a participant a new link and token. The old ones, and their password, stop working."""
    from arena.cli.client import connect, segment
    from arena.server.people.schemas import Access

    client = connect()
    _show_access(client, client.post(Access, f"/users/{segment(name)}/reset"), json)


@users.command(epilog="Example: arena user revoke Ana")
def revoke(name: Name, json: o.Json = False) -> None:
    """Shut a participant out. Their bots are left out of tournaments that name no bots."""
    from arena.cli.client import connect, segment
    from arena.server.people.schemas import Revoked

    user = connect().post(Revoked, f"/users/{segment(name)}/revoke")
    if json:
        say_json(user)
    else:
        say(_("{name}'s token is revoked. `arena user reset` lets them back in.", name=user.name))
        say(_("Their bots stay in the rankings, but join a new tournament only if it names them."))


@users.command(epilog="Example: arena user invite")
def invite(
    withdraw: Annotated[bool, Option("--withdraw", help="Let nobody else join.")] = False,
    json: o.Json = False,
) -> None:
    """Make one link by which a whole class can join. Any earlier link stops working."""
    from arena.cli.client import connect
    from arena.server.people.schemas import Invitation

    client = connect()
    token = client.send(Invitation, "DELETE" if withdraw else "POST", "/invitation").token
    link = token and f"{client.url}/join#{token}"
    if json:
        say_json({"token": token, "link": link})
    elif link:
        say(link, end="\n\n")
        warn_if_local(client.url)
    else:
        say(_("The invitation is withdrawn."))
    if link:
        say_who_reads(client)


@users.command(epilog="Example: arena user links")
def links(json: o.Json = False) -> None:
    """Print new sign-in links for all who have not chosen a password. Their old links end."""
    from arena.cli.client import connect

    client = connect()
    cards = client.request("POST", "/links").json()
    cards = [card | {"link": client.url + card["link"]} for card in cards]
    if json:
        say_json(cards)
    else:
        lines = [f"{each['name']}  {each['id'] or '-'}  {each['link']}" for each in cards]
        say("\n".join(lines) or Message("no_unused_links", "Everyone has chosen a password."))


def warn_if_local(url: str) -> None:
    from urllib.parse import urlsplit

    from arena.machine.ports import is_loopback

    if is_loopback(urlsplit(url).hostname or ""):
        note(
            _(
                "Links to {url} open only on this machine. For others, put in the address by which "
                "they reach this arena; `arena up --domain` gives it one.",
                url=url,
            )
        )


def say_who_reads(client: "Client") -> None:
    """Unless the organiser has chosen, enrolling people closes the arena."""
    from arena.server.core.config.schemas import ShownConfig

    if not client.get(ShownConfig, "/config").readers_chosen:
        note(
            Message(
                "only_members_read",
                "With a participant in it, only members can read this arena. "
                "<command>`arena config readers anyone` opens it to all.",
            )
        )


def _show_access(client: "Client", user: "Access", json: bool) -> None:
    user.link = client.url + user.link
    if json:
        say_json(user)
    else:
        say(_("{name}'s link, which works once, to choose a password:", name=user.name))
        say(f"\n  {user.link}\n")
        say(_("The token, for `arena login URL`:\n\n  {token}\n", token=user.token))
        say(_("Neither is shown again."))
