"""A sandboxed bot has no network, so its stream to a distant referee passes through here."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import grpc

from arena.sdk.dialling import dial
from referee.links.server import SERVICE
from referee.links.sockets import socket_folder
from referee.wire import METHOD

_STREAMS = 4


@contextmanager
def relay_to(address: str) -> Iterator[str]:
    """The address of a Unix socket that leads to that referee, and nowhere else."""
    dial(address).close()  # which exits if REFEREE_CA_FILE cannot be read
    play: grpc.RpcMethodHandler[bytes, bytes]
    play = grpc.stream_stream_rpc_method_handler(partial(_pass_on, address))
    server = grpc.server(
        ThreadPoolExecutor(_STREAMS),
        handlers=[grpc.method_handlers_generic_handler(SERVICE, {"Play": play})],
        maximum_concurrent_rpcs=_STREAMS,
        options=[("grpc.http2.max_ping_strikes", 0)],
    )
    with socket_folder() as folder:
        socket = Path(folder, "referee")
        server.add_insecure_port(f"unix:{socket}")
        socket.chmod(0o666)  # for the sandbox's user; the folder keeps everyone else out
        server.start()
        try:
            yield f"unix:{socket}"
        finally:
            server.stop(0).wait(1)


def _pass_on(address: str, requests: Iterator[bytes], bot: grpc.ServicerContext) -> Iterator[bytes]:
    def until_it_leaves() -> Iterator[bytes]:
        with suppress(grpc.RpcError):
            yield from requests

    with dial(address) as channel:
        call: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(METHOD)
        responses = call(until_it_leaves())
        bot.add_callback(channel.close)
        try:
            yield from responses
        except grpc.RpcError as error:
            bot.abort(error.code(), error.details() or "")
