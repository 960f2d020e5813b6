"""`RefereeService`: turns each bot's gRPC stream into a `Connection`."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Literal

import grpc
from google.protobuf.message import DecodeError

from referee.v1 import referee_pb2 as pb
from referee.wire import METHOD, PROTOCOL_VERSION
from referee.wire.answers import REST_REQUEST

SERVICE = METHOD.split("/")[1]
JOIN_SECONDS = 10
_MESSAGE_BYTES = 1 << 20
_UNREAD_MESSAGES = 32
_IDLE_MESSAGES = 5000
_REST_RESPONSE = pb.PlayResponse(rest=pb.Rest()).SerializeToString()

Event = Literal["joined", "closed"] | bytes
Listener = Callable[["Connection", Event, float], None]
"""Hears what happens on a connection, and when. It is called from any thread."""


class Refusal(Exception):
    """Ends a stream with a status."""

    def __init__(self, code: grpc.StatusCode, reason: str = "") -> None:
        super().__init__(reason)
        self.code = code


class Connection:
    """One bot's stream, from the referee's side."""

    def __init__(self) -> None:
        self.max_turns = 1
        self.answers_rest = self.as_lines = False
        self.next_turn_id = 1
        self.closed = False
        self.listener: Listener | None = None
        self._outbox: SimpleQueue[bytes | threading.Event | Refusal] = SimpleQueue()
        self._caught_up = threading.Event()
        self._room = threading.Semaphore(_UNREAD_MESSAGES)  # a flood must not fill our memory

    def welcome(self, name: str, grace: float = 0) -> None:
        welcome = pb.Welcome(bot_name=name, reconnect_grace=grace)
        self.send(pb.PlayResponse(welcome=welcome).SerializeToString())

    def send(self, response: bytes) -> None:
        self._outbox.put(response)

    def close(self, code: grpc.StatusCode = grpc.StatusCode.OK, reason: str = "") -> None:
        self.closed = True
        self._outbox.put(Refusal(code, reason))
        self._room.release()
        self._caught_up.set()

    def catch_up(self) -> threading.Event:
        """An event for when the bot has been sent everything, or the stream has closed.

        If the bot `answers_rest`, it has also dealt with everything by then.
        """
        self._caught_up = event = threading.Event()
        self._outbox.put(_REST_RESPONSE if self.answers_rest else event)
        return event

    def hand_to(self, listener: Listener | None) -> None:
        """What the last listener left unread no longer holds the stream up."""
        self.listener = listener
        full, self._room = self._room, threading.Semaphore(_UNREAD_MESSAGES)
        full.release()

    def message_read(self) -> None:
        """The listener calls this once for each message that it heard."""
        self._room.release()

    def serve(
        self,
        requests: Iterator[bytes],
        context: grpc.ServicerContext,
        admit: "Admit",
        join_seconds: float | None,
    ) -> Iterator[bytes]:
        context.add_callback(self.close)
        threading.Thread(target=self._read, args=(requests, admit), daemon=True).start()
        try:
            item = self._outbox.get(timeout=join_seconds)
        except Empty:
            item = Refusal(grpc.StatusCode.DEADLINE_EXCEEDED, "Send Join first, and at once.")
        while not isinstance(item, Refusal):
            if isinstance(item, bytes):
                yield item
            else:
                item.set()
            item = self._outbox.get()
        context.set_code(item.code)
        context.set_details(str(item))

    def _read(self, requests: Iterator[bytes], admit: "Admit") -> None:
        try:
            join = _join_in(next(requests, b""))
            self.max_turns, self.answers_rest = join.max_turns or 1, join.answers_rest
            self.as_lines = join.as_lines
            admit(join.token, self)
            self._relay(requests)
        except Refusal as refusal:
            self.close(refusal.code, str(refusal))
        except grpc.RpcError:
            pass
        finally:
            self.close()
            if listener := self.listener:
                listener(self, "closed", time.monotonic())

    def _relay(self, requests: Iterator[bytes]) -> None:
        unheard = 0
        for request in requests:
            if request == REST_REQUEST and self.answers_rest and not self._caught_up.is_set():
                self._caught_up.set()
            elif listener := self.listener:
                arrived, unheard = time.monotonic(), 0
                if not self.closed:
                    self._room.acquire()
                listener(self, request, arrived)
            elif (unheard := unheard + 1) > _IDLE_MESSAGES:
                raise Refusal(grpc.StatusCode.RESOURCE_EXHAUSTED, "Too many unasked messages.")


Admit = Callable[[str, Connection], None]
"""Given a token, welcomes the connection or raises a `Refusal`."""


def make_server(
    admit: Admit,
    streams: int,
    options: Sequence[tuple[str, Any]] = (),
    join_seconds: float | None = JOIN_SECONDS,
) -> grpc.Server:
    """A server with no port yet. Messages pass as bytes: see `referee.wire`."""

    def play(requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        return Connection().serve(requests, context, admit, join_seconds)

    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(play)
    return grpc.server(
        ThreadPoolExecutor(streams, "bot-stream"),
        handlers=[grpc.method_handlers_generic_handler(SERVICE, {"Play": handler})],
        maximum_concurrent_rpcs=streams,
        options=[
            ("grpc.max_receive_message_length", _MESSAGE_BYTES),
            ("grpc.so_reuseport", 0),  # or a taken port would be shared in silence
            ("grpc.http2.max_ping_strikes", 0),  # a bot may ping as often as it likes
            *options,
        ],
    )


def _join_in(request: bytes) -> pb.Join:
    message = pb.PlayRequest()
    with suppress(DecodeError):
        message = pb.PlayRequest.FromString(request)
    if not message.HasField("join"):
        raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, "The first message must be a Join.")
    if message.join.protocol_version != PROTOCOL_VERSION:
        raise Refusal(
            grpc.StatusCode.FAILED_PRECONDITION,
            f"This referee speaks protocol version {PROTOCOL_VERSION}, "
            f"and Join.protocol_version is {message.join.protocol_version}.",
        )
    return message.join
