"""Commands that run an arena: all of it, or one part."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer import Option

from arena.cli import options as o
from arena.cli.output import say_json
from arena.i18n import _
from arena.machine.cores import cores
from arena.words.errors import ArenaError, UsageError
from arena.words.terminal import note, say

if TYPE_CHECKING:
    from arena.machine.home import Home

app = typer.Typer()
_Host = Annotated[str, Option(help="Listen here; 0.0.0.0 lets other machines in.")]
_NoTls = Annotated[bool, Option("--no-tls", help="Let --host serve other machines in the clear.")]
_Slots = Annotated[
    int | None, Option("--workers", min=1, max=512, help="Matches at once; by default, the cores.")
]


def _port(what: str) -> Any:
    return Option(min=0, max=65535, help=f"The port of {what}; 0 picks a free one.")


@app.command(epilog="Example: arena up --detach --domain arena.example.org")
def up(
    detach: Annotated[bool, Option("--detach", "-d", help="Return once it is ready.")] = False,
    workers: _Slots = None,
    domain: Annotated[
        str | None,
        Option(metavar="NAME", help="Let other machines in, over TLS, at this name or IP address."),
    ] = None,
    host: Annotated[
        str | None, Option(help="Listen here; by default on loopback, or with --domain on all.")
    ] = None,
    no_tls: _NoTls = False,
    port: Annotated[int | None, _port("the web site, by default 8000, or 443 with TLS")] = None,
    referee_port: Annotated[int | None, _port("remote bots, by default 50051")] = None,
    json: o.Json = False,
) -> None:
    """Run the whole arena: PostgreSQL, Redis, referee, workers and web site."""
    home = hosting_home()
    from arena.stack import control
    from arena.stack.domain import read_domain
    from arena.stack.wanted import Wanted

    domain = None if domain is None else read_domain(domain)
    if domain and no_tls:
        raise UsageError("domain_without_tls", "--domain serves TLS. Give either it or --no-tls.")
    _refuse_clear(host, unless=domain or no_tls)
    wanted = Wanted(workers or cores(), host, port, referee_port, domain=domain)
    if control.is_up(home):
        if not detach:
            raise ArenaError(
                "already_up",
                "This arena is already up. <command>See `arena status`, or run `arena down`.",
            )
        running = home.running()
        if domain and not (running and running.tls and running.tls.domain == domain):
            raise ArenaError(
                "up_without_domain",
                "This arena is already up, and not at {domain}. Run `arena down`, and then this "
                "again.",
                domain=domain,
            )
        note(_("This arena was already up. To change its options, run `arena down` first."))
    elif detach:
        control.start_detached(home, wanted)
    else:
        from arena.stack.supervisor import supervise

        supervise(wanted, lambda: _announce(home, host, json, "Ctrl-C"))
        return
    _announce(home, host, json, "`arena down`")


@app.command(epilog="Example: arena down")
def down(json: o.Json = False) -> None:
    """Stop the arena. Its data stays, and unfinished tournaments resume at the next start."""
    home = hosting_home()
    from arena.stack import control

    stopped = control.stop(home)
    if json:
        say_json({"stopped": stopped})
    else:
        say(_("The arena has stopped.") if stopped else _("The arena was not running."))


@app.command(epilog="Example: arena status --json")
def status(json: o.Json = False) -> None:
    """Show the arena's parts and their health."""
    from arena.cli.status import read_status, show_status

    found = read_status()
    if json:
        say_json(found)
    else:
        show_status(found)


@app.command(epilog="Example: ARENA_DATABASE_URL=... ARENA_REDIS_URL=... arena worker")
def worker(workers: _Slots = None) -> None:
    """Run a worker alone, for Compose or on another machine."""
    _become("workers.worker", workers or cores())


@app.command(epilog="Example: arena referee --host 0.0.0.0 --no-tls")
def referee(
    host: _Host = "127.0.0.1",
    port: Annotated[int, _port("remote bots")] = 50051,
    workers: _Slots = None,
    no_tls: _NoTls = False,
) -> None:
    """Run the public referee alone, which remote bots dial."""
    hosting_home()
    from arena.machine.environment import Environment
    from arena.machine.ports import address, listen

    _refuse_clear(host, unless=no_tls or Environment().referee_tls())
    with listen(host, port, "--port") as trial:
        port = trial.getsockname()[1]
    note(_("The referee listens on {address}.", address=address(host, port)))
    _become("workers.public_referee", address(host, port), workers or cores())


@app.command(epilog="Example: arena web --host 0.0.0.0 --no-tls")
def web(
    host: _Host = "127.0.0.1",
    port: Annotated[int, _port("the web site")] = 8000,
    no_tls: _NoTls = False,
) -> None:
    """Run the web site and the API alone."""
    hosting_home()
    _refuse_clear(host, unless=no_tls)
    from arena.server.app import serve

    serve(host, port)


def hosting_home() -> "Home":
    if sys.platform == "win32":
        raise ArenaError(
            "hosting_needs_linux",
            "Hosting an arena needs Linux, or WSL on Windows. "
            "<command>`arena match`, `compare` and `play` work here, and so does an arena "
            "elsewhere, after `arena login URL`.",
        )
    from arena.machine.extras import require_server
    from arena.machine.home import Home

    require_server()
    return Home()


def _refuse_clear(host: str | None, unless: object) -> None:
    from arena.machine.ports import is_loopback

    if host is not None and not (unless or is_loopback(host)):
        raise UsageError(
            "host_in_the_clear",
            "With --host {host}, passwords and tokens would cross the network in the clear. Use "
            "`arena up --domain`, with this machine's name or IP address, to serve them over "
            "TLS. On a network that you trust, or behind your own proxy, add --no-tls.",
            host=host,
        )


def _announce(home: "Home", host: str | None, json: bool, way_to_stop: str) -> None:
    from arena.cli.status import read_status
    from arena.machine.ports import outside_addresses

    found = read_status(home_only=True)
    if found.sandbox_problem:
        note(_("Warning: bots run without a sandbox. {problem}", problem=found.sandbox_problem))
    if found.problem:
        note(found.problem)
    if json:
        say_json(found)
    else:
        say(
            _(
                "The arena is up at {url}, and remote bots dial {referee}.",
                url=found.url,
                referee=found.referee,
            )
        )
        if found.authority:
            say(
                _(
                    "Its certificate is from the arena's own authority, so browsers warn once. "
                    "`arena login {url} --authority FILE` needs this file, which the Learn page "
                    "offers too:\n  {file}",
                    url=found.url,
                    file=found.authority,
                )
            )
        if host in ("0.0.0.0", "::") and found.url.startswith("http:"):
            port = found.url.rpartition(":")[2]
            for address in outside_addresses():
                say(_("Other machines reach it at {url}", url=f"http://{address}:{port}"))
        if not os.environ.get("ARENA_ORGANISER_TOKEN"):
            say(
                _(
                    "The organiser's token is in {file}. To choose a password for the site, run "
                    "`arena new-link`.",
                    file=str(home.token_file),
                )
            )
        say(_("{way} stops it.", way=way_to_stop))


def _become(module: str, *arguments: object) -> NoReturn:
    hosting_home()
    os.execv(sys.executable, [sys.executable, "-P", "-m", module, *map(str, arguments)])
