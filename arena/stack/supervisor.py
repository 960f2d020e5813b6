"""Runs all the parts of an arena, and restarts any that dies."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import httpx

from arena.i18n import _, word
from arena.machine import ports
from arena.machine.environment import Environment
from arena.machine.home import Home, Running
from arena.server.core.doorbell import check_redis
from arena.server.core.health import encoding_advice
from arena.server.core.migrate import migrate
from arena.stack import processes
from arena.stack.caddy import Caddy
from arena.stack.part import Part, trim_log
from arena.stack.postgres import Postgres
from arena.stack.programs import bubblewrap
from arena.stack.redis import Redis
from arena.stack.servers import clear_leftovers, stop_together, wait_until_ready
from arena.stack.sockets import remove_socket_folder
from arena.stack.wanted import Wanted
from arena.words.errors import ArenaError
from arena.words.terminal import note
from referee.garbage import collect_less
from referee.launch import describe_exit

_LOOPBACK = "127.0.0.1"
_WATCH_SECONDS = 0.1
_RESTART_SECONDS = 2.0  # between starts of one part, so that one that cannot run does not spin
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Places(NamedTuple):
    """Where the two servers listen, what remote bots are told, and what else the parts need."""

    web: tuple[str, int]
    referee: tuple[str, int]
    dialled: str
    variables: dict[str, str]


class _Stop(BaseException):
    pass


def supervise(wanted: Wanted, on_ready: Callable[[], None] = lambda: None) -> None:
    """Return when told to stop, with nothing left running."""
    environment = Environment()
    home = Home(environment.home)

    def stop(*_: object) -> None:
        _ignore_stop_signals()
        raise _Stop

    with home.locked():
        supervisor = _Supervisor(home, environment, wanted)
        try:
            for number in _STOP_SIGNALS:
                if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                    signal.signal(number, stop)
            supervisor.start()
            on_ready()
            supervisor.watch()
        except _Stop:
            pass
        finally:
            _ignore_stop_signals()
            supervisor.stop()


def _ignore_stop_signals() -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: None)


class _Supervisor:
    def __init__(self, home: Home, environment: Environment, wanted: Wanted) -> None:
        self._home = home
        self._environment = environment
        self._wanted = wanted
        self._servers: list[Part] = []
        self._own: list[Part] = []
        self._running = Running(os.getpid())
        self._unpublished = False

    def start(self) -> None:
        wanted, running = self._wanted, self._running
        self._home.publish(running)
        processes.adopt_orphans()
        clear_leftovers(self._home)
        places = self._behind_caddy(wanted.domain) if wanted.domain else self._without_caddy()
        self._home.organiser_token()
        bubblewrap(note)
        self._start_servers()

        variables = {
            **os.environ,
            **self._environment.variables(),
            **places.variables,
            "ARENA_REFEREE_ADDRESS": self._environment.referee_address or places.dialled,
            "ARENA_DATABASE_URL": str(running.database_url),
            "ARENA_REDIS_URL": str(running.redis_url),
        }
        commands = {
            "web": ["arena", "web", "--host", places.web[0], "--port", places.web[1], "--no-tls"],
            "worker": ["workers.worker", wanted.workers],
            "referee": ["workers.public_referee", ports.address(*places.referee), wanted.workers],
        }
        for name, arguments in commands.items():
            command = [sys.executable, "-P", "-m", *map(str, arguments)]
            self._own.append(Part(self._home, name, command, variables))
            self._own[-1].start()
        url = running.inner_url or running.url
        with httpx.Client(base_url=url, trust_env=False, verify=False) as web:
            wait_until_ready(self._parts, lambda: _lagging(web, *places.referee))
        running.ready = True
        self._publish()

    def watch(self) -> None:
        started: dict[Part, float] = {}
        while self._wanted.follow in (None, os.getppid()):
            time.sleep(_WATCH_SECONDS)
            for part in self._parts:
                trim_log(part.log)
                if part.pid is None and time.monotonic() > started.get(part, 0) + _RESTART_SECONDS:
                    started[part] = time.monotonic()
                    self._restart(part)
            processes.reap_orphans(self._children)
            if self._unpublished:
                with suppress(OSError):  # on a full disk, it is tried until there is room
                    self._publish()

    def stop(self) -> None:
        stop_together(self._own)
        stop_together(self._servers)
        processes.kill_orphans([])
        remove_socket_folder(self._home)

    @property
    def _parts(self) -> list[Part]:
        return [*self._servers, *self._own]

    @property
    def _children(self) -> list[int]:
        return [part.process.pid for part in self._parts if part.process]

    def _without_caddy(self) -> _Places:
        wanted, running, host = self._wanted, self._running, self._wanted.host or _LOOPBACK
        port, referee_port = ports.choose_ports(host, wanted.port, wanted.referee_port)
        scheme = "https://" if self._environment.referee_tls() else ""
        running.url = f"http://{ports.address(ports.reachable(host), port)}"
        running.referee = scheme + ports.address(ports.reachable(host), referee_port)
        dialled = scheme + ports.address(host, referee_port)
        return _Places((host, port), (host, referee_port), dialled, {})

    def _behind_caddy(self, domain: str) -> _Places:
        """Caddy starts first: the referee needs its certificate, and a wrong name fails early."""
        wanted, running = self._wanted, self._running
        caddy = Caddy(self._home, domain, self._environment.acme_url)
        caddy.choose_address(wanted.host, wanted.port)
        with ports.listen(caddy.host, caddy.port, "--port"):
            # A firewall has that one open, so it does not give way.
            asked = ports.REFEREE_PORT if wanted.referee_port is None else wanted.referee_port
            port, referee_port = ports.choose_ports(caddy.host, 0, asked)
        caddy.prepare(note, port)
        self._own.append(caddy)
        caddy.start()
        wait_until_ready([caddy])
        tls = running.tls = caddy.tls()
        assert tls
        running.url, running.inner_url = caddy.url, f"http://{_LOOPBACK}:{port}"
        running.referee = f"https://{ports.address(domain, referee_port)}"
        variables = {
            "ARENA_TRUSTED_PROXIES": _LOOPBACK,
            "ARENA_REFEREE_CERTIFICATE": tls.certificate,
            "ARENA_REFEREE_KEY": tls.certificate.removesuffix(".crt") + ".key",
        }
        if tls.authority:
            variables["ARENA_AUTHORITY"] = tls.authority
        return _Places((_LOOPBACK, port), (caddy.host, referee_port), running.referee, variables)

    def _start_servers(self) -> None:
        running, environment = self._running, self._environment
        running.database_url, running.redis_url = environment.database_url, environment.redis_url
        if running.database_url is None:
            postgres = Postgres(self._home)
            postgres.prepare(note, self._wanted.workers)
            self._servers.append(postgres)
            running.database_url = postgres.url
        if running.redis_url is None:
            redis = Redis(self._home)
            redis.prepare(note)
            self._servers.append(redis)
            running.redis_url = redis.url
        for server in self._servers:
            server.start()
        wait_until_ready(self._servers)
        migrate(running.database_url)
        check_redis(running.redis_url)
        if advice := encoding_advice(running.database_url):
            note(word(advice))

    def _restart(self, part: Part) -> None:
        if part.process:
            with suppress(OSError):  # nobody is reading, which is no reason to stop
                ending = describe_exit(part.process.returncode)
                note(_("The {part} {ending}. Restarting it.", part=part.name, ending=ending))
        with suppress(OSError):  # such as a full disk; it is tried again shortly
            part.finish()
            processes.kill_orphans(self._children)
            part.start()
            self._running.restarts[part.name] = self._running.restarts.get(part.name, 0) + 1
            self._unpublished = True

    def _publish(self) -> None:
        pids = {part.name: part.pid for part in self._parts}
        self._running.pids = {"postgres": None, "redis": None, **pids}
        self._home.publish(self._running)
        self._unpublished = False


def _lagging(web: httpx.Client, host: str, referee_port: int) -> list[str]:
    try:
        health = web.get("/api/v1/health").raise_for_status().json()
    except httpx.HTTPError:
        return ["web"]
    ready = {
        "worker": health["workers"],
        "referee": health["referees"] and ports.accepts(host, referee_port),
    }
    return [name for name in ready if not ready[name]]


if __name__ == "__main__":
    collect_less()
    try:
        supervise(Wanted(*json.loads(sys.argv[1])))
    except (ArenaError, OSError) as error:
        note(str(error))
        sys.exit(1)
