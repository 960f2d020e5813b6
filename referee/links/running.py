"""One process of a hosted bot, with a server, a socket and a token of its own."""

import secrets
import time
from contextlib import ExitStack
from pathlib import Path

import grpc

from referee.launch import Launcher, Program
from referee.launch.process import exit_cause
from referee.links.link import POLL_SECONDS, Deals
from referee.links.server import Connection, Listener, Refusal, make_server
from referee.links.sockets import socket_folder
from referee.messages import Message
from referee.results import Trouble
from referee.wire import HOSTED_PREFIX

START_SECONDS = 30
_START_WALL_FACTOR = 20  # however busy the machine is
_EXIT_SECONDS = 0.5
_IDLE_SECONDS = 0.005  # so long without any CPU, and a bot is taken to have nothing left to do
_SERVER_OPTIONS = [("grpc.max_allowed_incoming_connections", 4), ("grpc.http2.bdp_probe", 0)]


class RunningBot:
    """Making one starts it, or raises `LaunchError`. The listener hears when it has joined."""

    def __init__(
        self, program: Program, launcher: Launcher, unix_socket: bool, listener: Listener
    ) -> None:
        self.program = program
        self.launcher = launcher
        self.connection: Connection | None = None
        self.seen: set[Deals] = set()
        self.private_to: int | None = None  # the private tournament that it has played in
        self._listener: Listener | None = listener
        self._token = HOSTED_PREFIX + secrets.token_hex(16)
        self._refusal: Message | None = None
        self._waited, self._polled_at = 0.0, time.monotonic()
        self._socket = ExitStack()
        self._server = make_server(self._admit, 2, _SERVER_OPTIONS, join_seconds=None)
        try:
            address = self._listen(unix_socket)
            self._server.start()
            self.process = launcher.start(program, address, self._token)
        except BaseException:
            self._stop_server()
            raise
        self._referee_before = self.process.usage().referee

    def trouble(self) -> Trouble | None:
        """Why it cannot play, if it cannot."""
        if breach := self.process.breach():
            return Trouble("crash", breach)
        connection = self.connection
        closed = connection is not None and connection.closed
        status = self.process.exit_status(_EXIT_SECONDS if closed else 0)
        if connection is None:
            return self._trouble_starting(status)
        if status is not None:
            return Trouble(
                "crash", Message("process_ended", "It {ending}.", ending=exit_cause(status))
            )
        return (
            Trouble(
                "crash",
                Message(
                    "stream_closed_by_bot",
                    "Its stream ended: it closed it, or sent over 1 MiB at once.",
                ),
            )
            if closed
            else None
        )

    def slept_through_its_start(self, trouble: Trouble) -> bool:
        """Then what it waited for may have been the machine."""
        return trouble.cause.code == "did_not_join" and self.process.usage().cpu < START_SECONDS

    def falls_idle(self, deadline: float) -> bool:
        """Wait until it has stopped using the CPU. False if it has not by the deadline."""
        cpu = None
        while time.monotonic() < deadline:
            before, cpu = cpu, self.process.usage().cpu
            if cpu == before and self.process.tree.is_asleep():
                return True
            time.sleep(_IDLE_SECONDS)
        return False

    def park(self) -> str:
        """Freeze it, out of any match's hearing. Returns what it printed in its last match."""
        assert self.connection
        self.connection.hand_to(None)
        self.process.freezer.freeze()
        self._socket.close()  # it never dials again, and a killed worker then leaves no folder
        return self.process.output.take()

    def resume(self, listener: Listener) -> None:
        """Thaw it. To its new listener it has just joined."""
        assert self.connection
        self.connection.hand_to(listener)
        self.process.output.take()  # what it printed after it was parked belongs to no match
        self.process.freezer.thaw()
        listener(self.connection, "joined", time.monotonic())

    def stop(self) -> str:
        """End it, and return what it printed."""
        try:
            return self.process.stop()
        finally:
            self._stop_server()

    def _admit(self, token: str, connection: Connection) -> None:
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            self._refusal = Message(
                "joined_with_wrong_token", "Its Join did not hold the value of REFEREE_TOKEN."
            )
            raise Refusal(grpc.StatusCode.UNAUTHENTICATED, "Send REFEREE_TOKEN as Join.token.")
        listener, self._listener = self._listener, None
        if listener is None:
            raise Refusal(grpc.StatusCode.ABORTED, "A hosted bot has one stream.")
        self.connection, connection.listener = connection, listener
        connection.welcome(self.program.name)
        listener(connection, "joined", time.monotonic())

    def _trouble_starting(self, status: int | None) -> Trouble | None:
        if status == 0:
            hint = self._refusal or Message(
                "must_call_run",
                "A Python bot must call run(choose). One that reads stdin needs protocol = "
                '"lines" in its bot.toml.',
            )
            return Trouble(
                "absent",
                Message(
                    "ended_without_joining",
                    "It ended without joining the referee. {hint}",
                    hint=hint,
                ),
            )
        if status is not None:
            return Trouble(
                "crash",
                Message(
                    "ended_before_joining",
                    "It {ending} before it joined the referee.",
                    ending=exit_cause(status),
                ),
            )
        now, usage = time.monotonic(), self.process.usage()
        self._waited += min(now - self._polled_at, 5 * POLL_SECONDS)  # not our own stalls
        self._polled_at = now
        # To wait for a core is free, and so is to wait for the referee to hear its Join.
        charged = max(usage.cpu, self._waited - usage.wait - (usage.referee - self._referee_before))
        if charged > START_SECONDS or self._waited > _START_WALL_FACTOR * START_SECONDS:
            cause = Message(
                "did_not_join",
                "It did not join the referee within {seconds} s. {hint}",
                seconds=START_SECONDS,
                hint=self._refusal,
            )
            return Trouble("absent", cause)
        return None

    def _listen(self, unix_socket: bool) -> str:
        if not unix_socket:
            return f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        socket = Path(self._socket.enter_context(socket_folder()), "referee")
        self._server.add_insecure_port(f"unix:{socket}")
        socket.chmod(0o666)  # for the sandbox's user; the folder keeps everyone else out
        return f"unix:{socket}"

    def _stop_server(self) -> None:
        with self._socket:
            self._server.stop(0).wait(1)
