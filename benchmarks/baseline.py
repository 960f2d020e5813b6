"""A bare synchronous gRPC stream between two Python processes, one small message a round trip."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from statistics import median

import grpc

_MESSAGE = b"x" * 16
_ROUND_TRIPS = 3000


def round_trips_a_second() -> float:
    def echo(requests: Iterator[bytes], _: grpc.ServicerContext) -> Iterator[bytes]:
        yield from requests

    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(echo)
    service = grpc.method_handlers_generic_handler("bare", {"Echo": handler})
    with tempfile.TemporaryDirectory() as folder:
        server = grpc.server(ThreadPoolExecutor(1), handlers=[service])
        server.add_insecure_port(f"unix:{folder}/socket")
        server.start()
        try:
            return float(
                subprocess.check_output([sys.executable, __file__, f"unix:{folder}/socket"])
            )
        finally:
            server.stop(0).wait()


def _client(address: str) -> float:
    outbox: SimpleQueue[bytes | None] = SimpleQueue()
    rates = []
    with grpc.insecure_channel(address) as channel:
        call: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream("/bare/Echo")
        responses = call(iter(outbox.get, None))
        for _ in range(5):
            started = time.perf_counter()
            for _ in range(_ROUND_TRIPS):
                outbox.put(_MESSAGE)
                next(responses)
            rates.append(_ROUND_TRIPS / (time.perf_counter() - started))
        outbox.put(None)
    return median(rates)


if __name__ == "__main__":
    print(_client(sys.argv[1]))
