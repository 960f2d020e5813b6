"""The TCP ports that the web server and the public referee listen on."""

import errno
import socket
from contextlib import ExitStack
from ipaddress import ip_address

from arena.words.errors import ArenaError

WEB_PORT = 8000
REFEREE_PORT = 50051


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def reachable(host: str) -> str:
    """Where this machine finds a server that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def outside_addresses() -> list[str]:
    import psutil

    known = [each for interface in psutil.net_if_addrs().values() for each in interface]
    return [a.address for a in known if a.family == socket.AF_INET and a.address[:4] != "127."]


def listen(host: str, port: int, option: str) -> socket.socket:
    """A listening socket. `::` takes IPv4 too, as it does for the referee."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        both = host == "::"
        return socket.create_server((host, port), family=family, backlog=1024, dualstack_ipv6=both)
    except (OSError, ValueError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            raise ArenaError(
                "port_in_use",
                "Port {port} is already in use. Choose another with {option}; 0 picks a free one.",
                port=port,
                option=option,
            ) from None
        if code == errno.EACCES:
            raise ArenaError(
                "port_needs_root",
                "Port {port} needs root. Choose another with {option}; 0 picks a free one.",
                port=port,
                option=option,
            ) from None
        raise ArenaError(
            "host_not_here",
            "{host} is not an address of this machine. Use --host 0.0.0.0 to listen on all.",
            host=host,
        ) from None


def choose_ports(host: str, web: int | None, referee: int | None) -> tuple[int, int]:
    """A port that was asked for must be free. A default gives way to a free one."""
    wanted = [(web, WEB_PORT, "--port"), (referee, REFEREE_PORT, "--referee-port")]
    chosen = {}
    with ExitStack() as held:
        for port, default, option in sorted(wanted, key=lambda each: not each[0]):
            try:
                listener = listen(host, default if port is None else port, option)
            except ArenaError:
                if port is not None:
                    raise
                listener = listen(host, 0, option)
            chosen[option] = held.enter_context(listener).getsockname()[1]
    return chosen["--port"], chosen["--referee-port"]


def accepts(host: str, port: int) -> bool:
    try:
        socket.create_connection((reachable(host), port), timeout=1).close()
    except OSError:
        return False
    return True
