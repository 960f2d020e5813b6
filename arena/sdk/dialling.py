"""A bot's stream over a network, by grpcio: dialling, and dialling again."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol

import grpc

from referee.wire import METHOD

os.environ.setdefault("GRPC_DNS_RESOLVER", "native")  # gRPC's own skips .local names

_FIRST_CONTACT_SECONDS = 10
_RETRY_SECONDS = 0.5
# Without pings, a connection that a router dropped in silence would be waited on for ever.
_PINGS = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_TRANSIENT = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)


class Conversation(Protocol):
    grace: float | None
    joined: bool

    def converse(self, responses: Iterable[bytes], send: Callable[[bytes], None]) -> None: ...


def play_remote(address: str, stream: Conversation) -> None:
    give_up_at = time.monotonic() + _FIRST_CONTACT_SECONDS
    while error := _hold(address, stream):
        if error.code() not in _TRANSIENT:
            sys.exit(f"The referee refused this bot ({error.code().name}): {error.details()}")
        if stream.grace == 0:
            sys.exit("The referee has gone.")
        if stream.grace is None and time.monotonic() > give_up_at:
            advice = "Check REFEREE_ADDRESS. It begins with https:// if the arena uses TLS."
            if "CERTIFICATE_VERIFY_FAILED" in str(error.details()):
                advice = "Set REFEREE_CA_FILE to the arena's authority.pem, from its Learn page."
            sys.exit(f"No referee answers at {address}: {error.details()}\n{advice}")
        time.sleep(_RETRY_SECONDS)


def _hold(address: str, stream: Conversation) -> grpc.RpcError | None:
    """Play on one stream until it ends, and return its error if it had one."""
    outbox: SimpleQueue[bytes | None] = SimpleQueue()
    with dial(address) as channel:
        call: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(METHOD)
        try:
            stream.converse(call(iter(outbox.get, None)), outbox.put)
        except grpc.RpcError as error:
            if stream.joined and stream.grace and error.code() in _TRANSIENT:
                print("The connection dropped. Dialling again.", file=sys.stderr)
            return error
        finally:
            outbox.put(None)
    return None


def dial(address: str) -> grpc.Channel:
    """A channel to the referee at this address, which may begin with https://."""
    options = [("grpc.use_local_subchannel_pool", 1)]  # or a new dial inherits a back-off
    if address.startswith(("unix:", "127.0.0.1:", "localhost:")):
        options += [("grpc.enable_http_proxy", 0), ("grpc.http2.bdp_probe", 0)]
        return grpc.insecure_channel(address, options)
    if not address.startswith("https://"):
        return grpc.insecure_channel(address.removeprefix("http://"), options + _PINGS)
    authority = os.environ.get("REFEREE_CA_FILE")
    try:
        roots = Path(authority).read_bytes() if authority else None
    except OSError as error:
        sys.exit(f"Cannot read REFEREE_CA_FILE, {authority}: {error.strerror}.")
    target = address.removeprefix("https://").rstrip("/")
    return grpc.secure_channel(target, grpc.ssl_channel_credentials(roots), options + _PINGS)
