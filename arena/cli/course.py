"""Commands for running a course: extensions, names, erasure and pruning."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from arena.cli import class_list, tournaments
from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.cli.people import Email, Groups, Name, Role, StudentId, Team, users
from arena.i18n import _
from arena.words.errors import UsageError
from arena.words.numbers import Ungrouped
from arena.words.terminal import note, say
from referee.messages import Message

app = typer.Typer()
users.add_typer(class_list.app)
_NewName = Annotated[str, Argument(metavar="NEW", help="The new name.")]


@users.command("set", epilog="Example: arena user set Ana --id 0042 --group A")
def set_user(
    name: Name,
    id: StudentId = None,
    groups: Groups = None,
    email: Email = None,
    team: Team = None,
    role: Role = None,
    json: o.Json = False,
) -> None:
    """Give someone an id, groups, an e-mail address, a team or a role. An empty one is removed."""
    changes = {"id": id, "groups": groups, "email": email, "team": team, "role": role}
    if all(each is None for each in changes.values()):
        raise UsageError("nothing_to_set", "Give --id, --group, --email, --team or --role.")
    _change(name, changes, json)


@users.command("rename", epilog='Example: arena user rename ana "Ana Peña"')
def rename_user(name: Name, new: _NewName, json: o.Json = False) -> None:
    """Rename a participant. Their token, bots and results stay."""
    _change(name, {"name": new}, json)


def _change(name: str, changes: Mapping[str, object], json: bool) -> None:
    from arena.cli.client import connect, segment
    from arena.server.people.schemas import Member

    person = connect().send(Member, "PATCH", f"/users/{segment(name)}", changes)
    if json:
        say_json(person)
    else:
        cells = [person.name, person.id, ", ".join(person.groups), person.email, person.team]
        show_table(
            [_("Name"), _("Id"), _("Group"), _("E-mail"), _("Team")],
            [[each or "-" for each in cells]],
        )
        if person.role == "assistant":
            say(person.reach)


@users.command(epilog='Example: arena user extend Ana "2030-06-03 18:00"')
def extend(
    words: Annotated[list[str], Argument(metavar="[NAME] TIME", help="A TIME of none removes it.")],
    group: Annotated[str | None, Option(help="Extend this group, and give no NAME.")] = None,
    assignment: o.Assignment = None,
    json: o.Json = False,
) -> None:
    """Give one person, or one group, a later deadline."""
    from arena.cli.client import connect
    from arena.cli.times import arena_zone, typed_time
    from arena.server.grading.schemas import Extension

    name, time = (None, words) if group else (words[0], words[1:])
    if not time:
        raise UsageError(
            "extend_whom", "An extension takes a time, and either a person or a group."
        )
    client = connect()
    until = typed_time(client, " ".join(time))
    wanted = {"name": name, "group": group, "until": until, "assignment": assignment}
    done = client.post(Extension, "/extensions", wanted)
    if done.warning:
        note(_("Warning: {text}", text=done.warning))
    if json:
        say_json(done)
    else:
        say(done.summary(arena_zone(client)))


@users.command(epilog="Example: arena user delete Ana --yes")
def delete(
    name: Annotated[str | None, Argument(help="The participant's name.")] = None,
    group: Annotated[str | None, Option(help="Erase this group's participants.")] = None,
    everyone: Annotated[bool, Option("--all", help="Erase everyone but the organiser.")] = False,
    yes: Annotated[bool, Option("--yes", help="It cannot be undone.")] = False,
    json: o.Json = False,
) -> None:
    """Erase the name, id, code and logs of a person, a group or everyone. Their games stay."""
    from arena.cli.client import connect, read_reply, segment
    from arena.server.admin.schemas import Erased, ErasedMany

    if [bool(name), bool(group), everyone].count(True) != 1:
        raise UsageError(
            "erase_whom", "Say whom to erase. <command>Give one of a NAME, --group and --all."
        )
    if not (yes or name):
        raise UsageError(
            "erasing_many_needs_yes",
            "This erases their names, ids, code, logs and marks, and cannot be undone. Save the "
            "marks that you need, and then add --yes.",
        )
    if not yes:
        raise UsageError(
            "erasure_needs_yes",
            "This erases {name}'s name, id, code and logs, and cannot be undone. Add --yes to do "
            "it.",
            name=name,
        )
    # With no time limit, since a term's games may have to be written anew.
    ask, whom = partial(connect().request, timeout=None), {"group": group, "all": everyone}
    done = (
        read_reply(Erased, ask("DELETE", f"/users/{segment(name)}"))
        if name
        else read_reply(ErasedMany, ask("POST", "/erasures", json=whom))
    )
    if done.warning:
        note(_("Warning: {text}", text=done.warning))
    if json:
        say_json(done)
        return
    say(done.summary)
    if done.titles:
        say(
            _(
                "These tournaments' names may name them, and are as they were. Change any that "
                "does with `arena tournament rename ID NAME`."
            )
        )
        show_table([_("Id"), _("Name")], [(each.id, each.name) for each in done.titles])


@tournaments.group.command("rename", epilog='Example: arena tournament rename 7 "Resit"')
def rename_tournament(
    id: Annotated[int, Argument(min=1, help="From `arena tournament list`.")],
    new: _NewName,
    json: o.Json = False,
) -> None:
    """Rename a tournament. Its games and results stay."""
    from arena.cli.client import connect
    from arena.server.admin.schemas import Title

    title = connect().post(Title, f"/tournaments/{id}/rename", {"name": new})
    if json:
        say_json(title)
    else:
        say(_("Tournament {id} is now {name}.", id=title.id, name=title.name))


@app.command(epilog="Example: arena rename mybot la-sota")
def rename(
    bot: Annotated[str, Argument(help="The bot's name.")], new: _NewName, json: o.Json = False
) -> None:
    """Rename a bot. Its versions and results stay."""
    from arena.cli.client import connect, segment
    from arena.server.bots.schemas import Bot

    renamed = connect().post(Bot, f"/bots/{segment(bot)}/rename", {"name": new})
    if json:
        say_json(renamed)
    else:
        say(Message("bot_renamed", "The bot is now {name}.", name=renamed.name))


@app.command(epilog="Example: arena prune --older-than 30 --dry-run")
def prune(
    older_than: Annotated[
        float | None, Ungrouped, Option(metavar="DAYS", help="By default, 14.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    json: o.Json = False,
) -> None:
    """Free old trials' and placements' games and logs, rejected code, and workers' copies."""
    from arena.cli.client import connect
    from arena.server.admin.schemas import Pruned

    age = {} if older_than is None else {"older_than": older_than}
    done = connect().post(Pruned, "/prune", {**age, "dry_run": dry_run})
    if json:
        say_json(done)
    else:
        say(done.summary)
