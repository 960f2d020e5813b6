"""What `arena status` reports."""

from contextlib import suppress

from arena.cli.client import (
    Client,
    RefusedError,
    UnreachableError,
    clean_url,
    connect,
    connect_home,
)
from arena.cli.output import show_table
from arena.i18n import _, pgettext, terms, word
from arena.machine.home import Home, Running
from arena.schema import Schema, Worded
from arena.server.admin.schemas import Health
from arena.server.tournaments.schemas import Worker
from arena.words.terminal import say
from referee.messages import Message, lines

terms("part", "referee", "worker")

_OVERDUE_SHARE = 0.25  # of a certificate's life; Caddy renews it with a third left


class Status(Schema):
    """How an arena's parts are doing. Process ids are known only for the home's own."""

    url: str
    authority: str | None
    """The PEM file of the arena's own certificate authority, if it has one."""
    referee: str | None
    sandbox: bool
    sandbox_problem: Worded | None
    open_channels: Worded | None
    """Each worker whose machine leaves a way open between two sandboxes, and which."""
    workers: list[Worker]
    """On every machine. Only the organiser is shown them."""
    pids: dict[str, int | None]
    restarts: dict[str, int]
    healthy: dict[str, bool]
    disk_full: bool
    disk_of: str | None
    """The part that has no room."""
    problem: Worded | None
    """What needs the organiser, such as a full disk or a supervisor that was killed."""


class _Workers(Schema):
    workers: list[Worker]


def read_status(home_only: bool = False) -> Status:
    """Of the arena that commands talk to."""
    home = Home()
    left = home.unsupervised()
    try:
        client = connect_home() if home_only else connect()
    except UnreachableError:
        if left is None:
            raise
        alive = [part for part, pid in left.pids.items() if pid]
        raise UnreachableError(
            Message(
                "parts_left_over",
                "The arena's supervisor and web site are gone, but these parts still run: "
                "{parts}. "
                "<command>`arena up` replaces them, and `arena down` stops them.",
                parts=alive,
            )
        ) from None
    running = left or home.running()
    if not (running and running.ready and clean_url(running.url) == client.url):
        running = left = None

    health, workers, web_answers = None, [], True
    try:
        health = client.get(Health, "/health")
        problem, workers = health.problem, _workers(client)
    except UnreachableError as error:
        if running is None:
            raise
        problem, web_answers = error.message, error.answered
    disk_of = health.disk_of if health else None
    if not health and home.is_low_on_disk():
        disk_of, problem = (
            "postgres",
            Message(
                "database_disk_full",
                "The disk of the arena's database is full. Nothing is lost, and the arena goes on "
                "by itself once the organiser frees some space.",
            ),
        )
    answers = {
        "postgres": bool(health),
        "redis": bool(health and health.redis),
        "referee": bool(health and health.referees),
        "worker": bool(health and health.workers),
        "web": web_answers,
    }
    if running and running.tls:
        answers["caddy"] = bool(life_left := running.tls.life_left())
        if life_left < _OVERDUE_SHARE:
            problem = lines(
                problem,
                Message(
                    "certificate_not_renewed",
                    "The certificate of {domain} is not served, or its renewal is overdue. A "
                    "public name needs port 443 open to the internet. The cause is in "
                    "logs/caddy.log, in the arena's home.",
                    domain=running.tls.domain,
                ),
            )
    if left:
        problem = lines(
            problem,
            Message(
                "supervisor_gone",
                "The arena's supervisor was killed. Its parts still serve, but one that dies is "
                "not restarted. "
                "<command>`arena up` replaces them, and `arena down` stops them.",
            ),
        )
    known = running or Running(0)
    return Status(
        url=client.url,
        authority=str(client.authority) if client.authority else None,
        referee=known.referee or None,
        sandbox=bool(health and health.sandbox),
        sandbox_problem=next(filter(None, (each.sandbox_problem for each in workers)), None),
        open_channels=_open_channels(workers),
        workers=[each for each in workers if each.kind == "worker"],
        pids=known.pids,
        restarts=known.restarts,
        healthy={part: up and part != disk_of for part, up in answers.items()},
        disk_full=disk_of is not None,
        disk_of=disk_of,
        problem=problem,
    )


def show_status(status: Status) -> None:
    """Print it for a person, with what needs doing last."""
    lack = word(status.sandbox_problem) if status.sandbox_problem else _("no")
    say(_("Web site: {url}", url=status.url))
    if status.authority:
        say(_("Trust:    {file}", file=status.authority))
    if status.referee:  # only the host's own machine knows it
        say(_("Referee:  {referee}", referee=status.referee))
    has = word(status.open_channels) if status.open_channels else _("yes")
    say(_("Sandbox:  {state}\n", state=has if status.sandbox else lack))
    states = {part: _("up") if well else _("down") for part, well in status.healthy.items()}
    if status.disk_of:
        states[status.disk_of] = _("disk full")
    rows = [
        (pgettext("part", part), state, status.pids.get(part) or "-", status.restarts.get(part, 0))
        for part, state in states.items()
    ]
    show_table([_("Part"), _("Health"), _("Pid"), _("Restarts")], rows)
    if status.workers:
        say("")
        slots = [(each.name, each.slots, each.playing) for each in status.workers]
        show_table([_("Worker"), _("Slots"), _("Playing")], slots)
    if status.problem:
        say(f"\n{word(status.problem)}")


def _open_channels(workers: list[Worker]) -> Message | None:
    told = [
        Message(
            "channels_open_at",
            "On {worker}: {channels}",
            worker=each.name,
            channels=each.open_channels,
        )
        for each in workers
        if each.open_channels and not each.sandbox_problem
    ]
    return lines(*told) if told else None


def _workers(client: Client) -> list[Worker]:
    with suppress(RefusedError):  # only the organiser may ask
        return client.get(_Workers, "/queue").workers
    return []
