"""The referee that remote bots dial: `python -m workers.public_referee ADDRESS SLOTS`.

It leases the matches that have a remote seat, as workers lease the rest, and starts their hosted
rivals itself. It also makes the bots' moves in friendlies.
"""

import logging
import signal
import sys
import threading
import time
from datetime import datetime

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.machine.environment import Environment
from arena.server.bots.queries import bots, entrants
from arena.server.core.config.queries import load_config
from arena.server.core.database import UnavailableError, transaction
from arena.server.people.auth import token_hash
from arena.server.tournaments.queries import leases
from arena.server.tournaments.queries.leases import Abilities, Lease, RemoteBots
from arena.words.errors import ArenaError
from referee.links.lobby import PING_SECONDS, Guest, Lobby, Remote
from referee.links.server import SERVICE, Refusal, make_server
from workers import playing
from workers.friendlies import FriendlyReferee
from workers.host import Host
from workers.process import serving

_MOST_STREAMS = 1000
_LEASE_SECONDS = 0.2  # how often it looks for a match, while a remote bot is there
_ROLL_CALL_SECONDS = 1.0
_QUICK_SECONDS = 0.005  # a move
_QUICK_LOAD = 1 / 16
_PINGS = [
    (f"grpc.{option}_ms", 1000 * PING_SECONDS)
    for option in ("keepalive_time", "keepalive_timeout", "http2.ping_timeout")
] + [("grpc.http2.max_pings_without_data", 0)]
_log = logging.getLogger(__name__)


def identify(token: str) -> Guest | None:
    try:
        with transaction() as connection:
            bot = bots.by_token(connection, token_hash(token))
    except UnavailableError as error:
        raise Refusal(grpc.StatusCode.UNAVAILABLE, str(error)) from None
    return Guest(bot.id, bot.name) if bot else None


def listen(lobby: Lobby, address: str) -> grpc.Server:
    server = make_server(lobby.admit, _MOST_STREAMS, _PINGS)
    checks = health.HealthServicer()
    checks.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(
        [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    try:
        if tls := Environment().referee_tls():
            server.add_secure_port(address, _renewable(tls))
        else:
            server.add_insecure_port(address)
    except RuntimeError:
        raise ArenaError(
            "referee_cannot_listen",
            "Cannot listen on {address}. Choose another port with --port.",
            address=address,
        ) from None
    server.start()
    return server


def _renewable(first: tuple[bytes, bytes]) -> grpc.ServerCredentials:
    """The files are read again for each connection, so a renewed certificate needs no restart."""
    environment = Environment()

    def configured(tls: tuple[bytes, bytes]) -> grpc.ServerCertificateConfiguration:
        certificate, key = tls
        return grpc.ssl_server_certificate_configuration([(key, certificate)])

    def latest() -> grpc.ServerCertificateConfiguration | None:
        try:
            return configured(environment.referee_tls() or first)
        except (ArenaError, OSError):  # half written: None keeps the last
            return None

    return grpc.dynamic_ssl_server_credentials(configured(first), latest)  # type: ignore[arg-type]


class Scheduler:
    def __init__(self, host: Host, lobby: Lobby, stopping: threading.Event) -> None:
        self._host = host
        self._lobby = lobby
        self._stopping = stopping
        self._playing: dict[threading.Thread, Lease] = {}
        self._loads: dict[int, float] = {}  # by match, the share of a slot that it takes
        self._since: datetime | None = None  # since when it has been able to let bots in
        self._called_roll_at = 0.0

    def run(self) -> None:
        while not self._stopping.wait(_LEASE_SECONDS):
            try:
                if self._is_roll_call_due() or self._lobby.online():
                    since = self._call_roll()
                    while self._start_a_match(since):
                        pass
            except (UnavailableError, Refusal):
                self._since = None
            except Exception:
                _log.exception("Scheduling failed")
        for thread in self._playing:
            thread.join()

    def _is_roll_call_due(self) -> bool:
        return time.monotonic() - self._called_roll_at > _ROLL_CALL_SECONDS

    def _call_roll(self) -> datetime:
        if self._since is None or self._is_roll_call_due():
            self._called_roll_at = time.monotonic()
            self._lobby.expel_revoked()
            with transaction() as connection:
                entrants.mark_seen(connection, self._lobby.online())
                now = self._host.report(connection)
            self._since = self._since or now
        return self._since

    def _start_a_match(self, since: datetime) -> bool:
        host, lobby = self._host, self._lobby
        self._playing = {t: lease for t, lease in self._playing.items() if t.is_alive()}
        if host.full_disk():
            return False
        held = self._playing.values()
        busy = [bot for lease in held for bot in lease.remote_bots]
        # A match takes a core only while its hosted bots think, and quick ones mostly wait for
        # their guest. So slow guests hold up nobody.
        hosting = [
            self._loads[lease.match_id]
            for lease in held
            if len(lease.remote_bots) < len(lease.entrants)
            and all(map(lobby.is_online, lease.remote_bots))
        ]
        with transaction() as connection:
            trusted = host.may_run_participants(load_config(connection))
            remote = RemoteBots(lobby.online(), busy, lobby.grace, since)
            has_room = sum(hosting) < host.slots
            able = Abilities(trusted, host.runtimes, remote, has_room, host.warm_versions())
            lease = leases.take(connection, host.name, host.lease_seconds, able)
            if lease is None:
                return False
            offline = leases.seconds_offline(connection, lease, since)
            field = entrants.of_tournament(connection, lease.tournament_id)
        slowest = max(field[position].seconds_per_move for position in lease.entrants)
        self._loads = {each.match_id: self._loads[each.match_id] for each in held}
        self._loads[lease.match_id] = 1 if slowest > _QUICK_SECONDS else _QUICK_LOAD
        guests = {bot: Remote(lobby, bot, seconds) for bot, seconds in offline.items()}
        thread = threading.Thread(
            target=playing.play, args=(lease, host, self._stopping.is_set, guests)
        )
        self._playing[thread] = lease
        thread.start()
        return True


def main(address: str, slots: int) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with serving("referee", slots) as host:
        lobby = Lobby(identify, Environment().reconnect_grace)
        server = listen(lobby, address)
        friendlies = threading.Thread(target=FriendlyReferee(host, stopping).run)
        friendlies.start()
        host.copies.keep_clear(stopping)
        try:
            Scheduler(host, lobby, stopping).run()
        finally:
            stopping.set()
            friendlies.join()
            server.stop(0).wait()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
