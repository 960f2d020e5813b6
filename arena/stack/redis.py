"""A home's private Redis, which listens only on a Unix socket and stores nothing on disk."""

import socket

import psutil

from arena.machine.fetch import Tell
from arena.machine.home import Home
from arena.stack.part import Part
from arena.stack.programs import redis_program
from arena.stack.sockets import make_socket_folder, socket_folder


class Redis(Part):
    def __init__(self, home: Home) -> None:
        super().__init__(home, "redis")
        self.environment = {**self.environment, "LC_ALL": "C"}  # it refuses a missing locale
        self.folder = home.logs  # holds no dump for it to load
        self._socket = socket_folder(home) / "redis"
        self.url = f"unix://{self._socket}"

    def prepare(self, tell: Tell) -> None:
        options = ("--port", "0", "--save", "", "--unixsocketperm", "700", "--unixsocket")
        self.command = [redis_program(tell), *options, self._socket]

    def start(self) -> None:
        make_socket_folder(self.home)
        super().start()

    def is_ready(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._socket)) == 0

    def owns(self, process: psutil.Process) -> bool:
        # Redis writes its title over its environment, so it is known by its folder.
        is_server = process.name() in ("redis-server", "valkey-server")
        return is_server and process.cwd() == str(self.folder)

    def kill_leftovers(self) -> bool:
        found = super().kill_leftovers()
        self._socket.unlink(missing_ok=True)
        return found
