"""A bot's stream to the referee: joining it, and passing on what it says."""

import os
import sys
from collections.abc import Callable, Iterable
from typing import Protocol

from arena.sdk.unix_call import Gone, UnixCall
from referee.garbage import collect_less
from referee.wire import HOSTED_PREFIX, METHOD, PROTOCOL_VERSION
from referee.wire.answers import REST_REQUEST, join_request
from referee.wire.turn_reader import REST, WELCOME, kind_of, read_welcome

MAX_TURNS = 512
_NO_ADDRESS = """\
This is an Escoba bot: a referee starts it. Try `arena match {program} greedy`.
To start it yourself, set REFEREE_ADDRESS and REFEREE_TOKEN: see `arena match "@wait" greedy`."""

Send = Callable[[bytes], None]


class Handler(Protocol):
    as_lines: bool

    def on_join(self) -> None: ...

    def on_response(self, response: bytes, send: Send) -> None: ...


def play(handler: Handler) -> None:
    """Return when the referee has nothing left to play. Exit with a message on a refusal."""
    address = os.environ.get("REFEREE_ADDRESS", "").strip()
    if not address:
        sys.exit(_NO_ADDRESS.format(program=sys.argv[0]))
    token = os.environ.get("REFEREE_TOKEN", "").strip()
    stream = Stream(token, handler)
    collect_less()
    try:
        # The socket of a sandboxed `connect` leads to a distant referee, which may drop or refuse.
        if address.startswith("unix:") and token.startswith(HOSTED_PREFIX):
            _play_hosted(address.removeprefix("unix:"), stream)
        else:
            from arena.sdk.dialling import play_remote  # half of a bot's start is to load grpcio

            play_remote(address, stream)
    except KeyboardInterrupt:
        sys.exit(130)


class Stream:
    def __init__(self, token: str, handler: Handler) -> None:
        self._token = token
        self._handler = handler
        self.grace: float | None = None  # until the first welcome
        self.joined = False

    def converse(self, responses: Iterable[bytes], send: Send) -> None:
        """Join, and play until the responses end."""
        self.joined = False
        send(join_request(PROTOCOL_VERSION, self._token, MAX_TURNS, True, self._handler.as_lines))
        for response in responses:
            if kind_of(response) == WELCOME:
                self._on_welcome(*read_welcome(response))
            elif kind_of(response) == REST:
                send(REST_REQUEST)
            else:
                self._handler.on_response(response, send)

    def _on_welcome(self, name: str, grace: float) -> None:
        self.grace, self.joined = grace, True
        if grace:
            print(f"Connected as {name}. Waiting for games.", file=sys.stderr)
        self._handler.on_join()


def _play_hosted(path: str, stream: Stream) -> None:
    try:
        with UnixCall(path, METHOD) as call:
            stream.converse(call.responses(), call.send)
    except Gone:
        sys.exit("The referee has gone.")
    if not stream.joined:  # the referee puts its reason in the bot's log
        sys.exit("The referee refused this bot.")
