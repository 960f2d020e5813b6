"""A bot's stream to the referee: dialling, joining, and dialling again."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol

import grpc

from referee.garbage import collect_less
from referee.wire import METHOD, PROTOCOL_VERSION
from referee.wire.answers import REST_REQUEST, join_request
from referee.wire.turn_reader import REST, WELCOME, kind_of, read_welcome

MAX_TURNS = 512
_FIRST_CONTACT_SECONDS = 10
_RETRY_SECONDS = 0.5
# Without pings, a connection that a router dropped in silence would be waited on for ever.
_PINGS = [
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]
_NO_ADDRESS = """\
This is an Escoba bot: a referee starts it. Try `arena match {program} greedy`.
To start it yourself, set REFEREE_ADDRESS and REFEREE_TOKEN: see `arena match "@wait" greedy`."""

Send = Callable[[bytes], None]


class Handler(Protocol):
    def on_join(self) -> None: ...

    def on_response(self, response: bytes, send: Send) -> None: ...


def play(handler: Handler) -> None:
    """Return when the referee has nothing left to play. Exit with a message on a refusal."""
    address = os.environ.get("REFEREE_ADDRESS", "").strip()
    if not address:
        sys.exit(_NO_ADDRESS.format(program=sys.argv[0]))
    stream = _Stream(address, os.environ.get("REFEREE_TOKEN", "").strip(), handler)
    os.environ.setdefault("GRPC_DNS_RESOLVER", "native")  # gRPC's own skips .local names
    collect_less()
    give_up_at = time.monotonic() + _FIRST_CONTACT_SECONDS
    try:
        while error := stream.hold():
            if error.code() not in _TRANSIENT:
                sys.exit(f"The referee refused this bot ({error.code().name}): {error.details()}")
            if stream.grace == 0:
                sys.exit("The referee has gone.")
            if stream.grace is None and time.monotonic() > give_up_at:
                sys.exit(
                    f"No referee answers at {address}: {error.details()}\n"
                    "Check REFEREE_ADDRESS. It begins with https:// if the arena uses TLS."
                )
            time.sleep(_RETRY_SECONDS)
    except KeyboardInterrupt:
        sys.exit(130)


_TRANSIENT = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
)


class _Stream:
    def __init__(self, address: str, token: str, handler: Handler) -> None:
        self._address = address
        self._token = token
        self._handler = handler
        self.grace: float | None = None  # until the first welcome

    def hold(self) -> grpc.RpcError | None:
        """Play on one stream until it ends, and return its error if it had one."""
        outbox: SimpleQueue[bytes | None] = SimpleQueue()
        outbox.put(join_request(PROTOCOL_VERSION, self._token, MAX_TURNS, answers_rest=True))
        joined = False
        with dial(self._address) as channel:
            call: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(METHOD)
            try:
                for response in call(iter(outbox.get, None)):
                    if kind_of(response) == WELCOME:
                        joined = True
                        self._on_welcome(*read_welcome(response))
                    elif kind_of(response) == REST:
                        outbox.put(REST_REQUEST)
                    else:
                        self._handler.on_response(response, outbox.put)
            except grpc.RpcError as error:
                if joined and self.grace and error.code() in _TRANSIENT:
                    print("The connection dropped. Dialling again.", file=sys.stderr)
                return error
            finally:
                outbox.put(None)
        return None

    def _on_welcome(self, name: str, grace: float) -> None:
        self.grace = grace
        if grace:
            print(f"Connected as {name}. Waiting for games.", file=sys.stderr)
        self._handler.on_join()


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
