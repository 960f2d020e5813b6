"""The SDK's own gRPC call, against grpcio's server."""

import socket
from concurrent.futures import ThreadPoolExecutor
from random import Random

import grpc
import pytest

from arena.sdk.unix_call import Gone, UnixCall
from referee.links.sockets import socket_folder


def echo(requests, context):
    for request in requests:
        if request == b"end":
            return
        yield request


@pytest.fixture
def serve():
    """Starts a server with these options, and returns its socket's path."""
    servers = []
    with socket_folder() as folder:

        def start(options=()):
            methods = {"Echo": grpc.stream_stream_rpc_method_handler(echo)}
            handlers = [grpc.method_handlers_generic_handler("test", methods)]
            servers.append(grpc.server(ThreadPoolExecutor(1), handlers, options=options))
            servers[0].add_insecure_port(f"unix:{folder}/socket")
            servers[0].start()
            return f"{folder}/socket"

        yield start
        servers[0].stop(0).wait()


SMALL_WINDOW = [("grpc.http2.lookahead_bytes", 1000), ("grpc.http2.bdp_probe", 0)]


@pytest.mark.parametrize("options", [[], SMALL_WINDOW], ids=["with pings", "with a small window"])
def test_messages_of_any_size_come_back_whole_and_in_order(serve, monkeypatch, options):
    monkeypatch.setattr("arena.sdk.unix_call._OUR_WINDOW", 2 << 20)  # so that it must be refilled
    sizes = [0, 1, 16_379, 16_380, 70_000, 0, 1_000_000] * 4
    messages = [Random(size).randbytes(size) for size in sizes]
    with UnixCall(serve(options), "/test/Echo") as call:
        responses = call.responses()
        for pair in zip(messages[::2], messages[1::2], strict=True):
            call.send(pair[0]), call.send(pair[1])
            assert (next(responses), next(responses)) == pair
        call.send(b"last"), call.send(b"end")
        assert list(responses) == [b"last"]


def test_a_call_that_is_refused_ends_with_no_response(serve):
    with UnixCall(serve(), "/test/Other") as call:
        call.send(bytes(100_000))
        assert list(call.responses()) == []


def test_a_server_that_hangs_up_or_is_not_there_has_gone():
    with socket_folder() as folder:
        path = f"{folder}/socket"
        with socket.create_server(path, family=socket.AF_UNIX) as server:
            call = UnixCall(path, "/test/Echo")
            server.accept()[0].close()
        with call, pytest.raises(Gone):
            call.send(b"one")
            next(call.responses())
        with pytest.raises(Gone):
            UnixCall(path, "/test/Echo")
