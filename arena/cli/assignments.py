"""Commands for assignments: setting them, following them, overriding a mark, and releasing."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from arena.cli import options as o
from arena.cli.output import say_json, show_table
from arena.cli.terms import with_changes_of_terms
from arena.i18n import _, pgettext
from arena.words.errors import UsageError
from arena.words.numbers import Ungrouped
from arena.words.terminal import note, say
from referee.messages import Message

if TYPE_CHECKING:
    from datetime import tzinfo

    from arena.cli.client import Client
    from arena.server.assignments.schemas import Assignment, Entry

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, epilog="Example: arena assignment list")
app.add_typer(group, name="assignment", help="Set a term's assignments, and release their marks.")

_Name = Annotated[str, Argument(metavar="NAME", help="The assignment's name.")]
_MoreBaselines = Annotated[list[str] | None, Argument(hidden=True, metavar="")]
_Against = Annotated[
    list[str] | None, Option(metavar="BOT...", help="The baselines, which may be samples.")
]
_Closes = Annotated[str | None, Option(metavar="TIME", help="The deadline.")]
_Opens = Annotated[str | None, Option(metavar="TIME", help="When it begins to take entries.")]
_LateUntil = Annotated[str | None, Option(metavar="TIME", help="Take late entries until then.")]
_Penalty = Annotated[str | None, Option(metavar="MARKS", help="Taken off for each day begun.")]
_Games = Annotated[int | None, Ungrouped, Option(help="Against each baseline; by default, 400.")]
_Scale = Annotated[
    str | None,
    Option(help="Scores in percent with their marks, as in 50=5,75=10; by default, 100=10."),
]
_PassMark = Annotated[str | None, Option(metavar="MARK", help="By default, half of the highest.")]
_Coach = Annotated[
    bool | None,
    Option("--allow-coach/--no-allow-coach", help="Whether entries may use the coach's networks."),
]
_Group = Annotated[str | None, Option("--group", metavar="G", help="Only for this group.")]


@group.command(
    epilog='Example: arena assignment add P1 --closes "2030-06-01 18:00" --against greedy'
)
@with_changes_of_terms
def add(
    terms: dict[str, object],
    name: _Name,
    closes: _Closes,
    against: _Against,
    more: _MoreBaselines = None,
    opens: _Opens = None,
    late_until: _LateUntil = None,
    penalty: _Penalty = None,
    games: _Games = None,
    scale: _Scale = None,
    pass_mark: _PassMark = None,
    allow_coach: _Coach = None,
    only_group: _Group = None,
    json: o.Json = False,
) -> None:
    """Add an assignment. Each entry is graded by itself once its deadline has passed."""
    times = {"closes": closes, "opens": opens, "late_until": late_until}
    marks = {"penalty": penalty, "scale": scale, "pass_mark": pass_mark}
    play = {"against": _baselines(against, more), "games": games, "allow_coach": allow_coach}
    _send("POST", "/assignments", times, terms | marks | play, name, only_group, json)


@group.command("set", epilog="Example: arena assignment set P1 --games 1600")
@with_changes_of_terms
def set_assignment(
    terms: dict[str, object],
    name: _Name,
    more: _MoreBaselines = None,
    new_name: Annotated[str | None, Option("--name", help="The new name.")] = None,
    closes: _Closes = None,
    against: _Against = None,
    opens: _Opens = None,
    late_until: _LateUntil = None,
    penalty: _Penalty = None,
    games: _Games = None,
    scale: _Scale = None,
    pass_mark: _PassMark = None,
    allow_coach: _Coach = None,
    only_group: _Group = None,
    json: o.Json = False,
) -> None:
    """Change an assignment. Other games or baselines have every entry graded again."""
    times = {"closes": closes, "opens": opens, "late_until": late_until}
    marks = {"penalty": penalty, "scale": scale, "pass_mark": pass_mark}
    play = {"against": _baselines(against, more), "games": games, "allow_coach": allow_coach}
    _send("PATCH", path_of(name), times, terms | marks | play, new_name, only_group, json)


def _baselines(against: list[str] | None, more: list[str] | None) -> list[str] | None:
    if more and not against:
        raise UsageError(
            "stray_word",
            "{word} belongs to no option. Put quotes around a name or a time that has spaces.",
            word=repr(more[0]),
        )
    return [*against, *(more or [])] if against else None


def _send(
    method: str,
    path: str,
    times: dict[str, str | None],
    values: dict[str, Any],
    name: str | None,
    only_group: str | None,
    json: bool,
) -> None:
    from arena.cli.client import connect
    from arena.cli.times import typed_time
    from arena.server.assignments.schemas import Assignment

    client, values = connect(), values | {"name": name, "group": only_group}
    body = {key: value for key, value in values.items() if value is not None}
    for key, text in times.items():
        if text is not None:  # one that must close is refused `never` in its own words
            body[key] = typed_time(client, text) or (text if key == "closes" else None)
    if not body:
        raise UsageError("nothing_to_change", "Say what to change, as in --closes or --scale.")
    _show(client, client.send(Assignment, method, path, body), json, with_entries=False)


@group.command("list", epilog="Example: arena assignment list")
def list_assignments(json: o.Json = False) -> None:
    """List the assignments, in the order of their deadlines."""
    from arena.cli.client import connect
    from arena.cli.times import arena_zone, shown_time
    from arena.server.assignments.schemas import Assignment
    from arena.server.people.schemas import Caller

    client = connect()
    found = list(client.items(Assignment, "/assignments"))
    if json:
        say_json(found)
        return
    if not found:
        say(_("There are no assignments yet."))
        return
    is_staff, zone, rows = client.get(Caller, "/me").is_staff, arena_zone(client), []
    for each in found:
        handed_in = _(
            "{n} of {all}", n=sum(bool(e.bot) for e in each.entries), all=len(each.entries)
        )
        due = each.closes_at if is_staff else each.entries[0].deadline
        last = handed_in if is_staff else _version(each.entries[0])
        rows.append((each.name, pgettext("assignment", each.state), shown_time(due, zone), last))
    show_table([_("Name"), _("State"), _("Deadline"), _("Handed in")], rows)


@group.command(epilog="Example: arena assignment show P1 --wait")
def show(
    name: _Name,
    wait: Annotated[
        bool, Option("--wait", help="Until every entry whose deadline has passed is graded.")
    ] = False,
    json: o.Json = False,
) -> None:
    """Show an assignment, and who has handed in what."""
    from arena.cli.client import connect
    from arena.cli.waiting import wait_for_gradings
    from arena.server.assignments.schemas import Assignment

    client, path = connect(), path_of(name)
    _show(client, wait_for_gradings(client, path) if wait else client.get(Assignment, path), json)


@group.command(epilog='Example: arena assignment mark P1 Ana 7.5 --why "Oral exam"')
def mark(
    name: _Name,
    person: Annotated[str, Argument(help="The participant's name.")],
    value: Annotated[str, Argument(help="The mark. none removes the override.")],
    why: Annotated[str, Option(metavar="TEXT", help="They read this with their mark.")] = "",
    json: o.Json = False,
) -> None:
    """Override one person's mark."""
    from arena.cli.client import connect
    from arena.server.grading.schemas import AssignmentMark

    wanted = None if value.strip().lower() == "none" else value
    body = {"name": person, "mark": wanted, "why": why}
    done = connect().post(AssignmentMark, f"{path_of(name)}/overrides", body)
    if json:
        say_json(done)
    else:
        say(done.summary())


@group.command(epilog="Example: arena assignment release P1")
def release(name: _Name, json: o.Json = False) -> None:
    """Show each student their mark, its calculation and their games. It cannot be undone."""
    from arena.cli.client import connect
    from arena.server.assignments.schemas import Assignment

    done = connect().post(Assignment, f"{path_of(name)}/release")
    if json:
        say_json(done)
    else:
        say(
            Message("now_released", "{name} is released. Students see their marks.", name=done.name)
        )


@group.command(epilog="Example: arena assignment remove P1")
def remove(
    name: _Name,
    yes: Annotated[bool, Option("--yes", help="Even with its entries and marks.")] = False,
    json: o.Json = False,
) -> None:
    """Remove an assignment. The bots that were handed in to it stay."""
    from arena.cli.client import connect
    from arena.server.assignments.schemas import RemovedAssignment

    done = connect().send(RemovedAssignment, "DELETE", path_of(name), with_entries=yes)
    if json:
        say_json(done)
    else:
        say(Message("assignment_removed", "{name} is removed.", name=done.name))


def path_of(name: str) -> str:
    from arena.cli.client import segment

    return f"/assignments/{segment(name)}"


def _show(client: "Client", shown: "Assignment", json: bool, with_entries: bool = True) -> None:
    from arena.cli.times import arena_zone

    if shown.warning:
        note(_("Warning: {text}", text=shown.warning))
    if json:
        say_json(shown)
        return
    zone = arena_zone(client)
    say(f"{shown.name}: {pgettext('assignment', shown.state)}")
    for sentence in shown.terms(zone):
        say(sentence)
    if with_entries and shown.entries:
        headers = [_("Name"), _("Entry"), _("State"), _("Days late"), _("Deadline")]
        say("")
        show_table(headers, [_row(each, zone) for each in shown.entries])
        states = Counter(each.state_in_words for each in shown.entries)
        if len(shown.entries) > 1:
            say("\n" + "; ".join(f"{state}: {count}" for state, count in states.items()))


def _row(entry: "Entry", zone: "tzinfo | None") -> list[object]:
    from arena.cli.times import shown_time

    state, deadline = entry.state_in_words, shown_time(entry.deadline, zone)
    return [" · ".join(entry.people), _version(entry), state, entry.days_late or "", deadline]


def _version(entry: "Entry") -> str:
    return f"{entry.bot}@{entry.version}" if entry.bot else "-"
