"""One gRPC call on a Unix socket, in the caller's own thread: how a hosted bot meets its referee.

grpcio takes half of such a bot's start and memory, and passes each message through three threads.
A stream to our own referee needs little of HTTP/2 (RFC 9113): no TLS, no second stream, and no
header of the answer. Every other address goes through grpcio: see `dialling`.
"""

import socket
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from struct import Struct, iter_unpack, pack
from typing import Self

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 8
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_INITIAL_WINDOW_SIZE, _MAX_FRAME_SIZE = 4, 5
_CONNECTION, _STREAM = 0, 1
_FRAME = Struct(">IBI")  # length and type; flags; stream
_FIRST_WINDOW = 65_535
_OUR_WINDOW = 1 << 30
_REFILL_BYTES = 1 << 20
_LONGEST_SENT, _LONGEST_READ = 16_384, (1 << 24) - 1
_MESSAGE_PREFIX = 5  # not compressed; length


class Gone(Exception):
    """The connection ended before the referee had ended the call."""


class UnixCall:
    def __init__(self, path: str, method: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(None)  # whatever default the bot has set
        self._file = self._socket.makefile("rb", 1 << 16)
        self._room = [_FIRST_WINDOW, _FIRST_WINDOW]  # the bytes that we may send, by stream
        self._initial_window = _FIRST_WINDOW
        self._unrefilled = 0
        self._partial = b""
        self._arrived: deque[bytes] = deque()
        self._ended = False
        if self._socket.connect_ex(path):
            self.__exit__()
            raise Gone
        headers = {":method": "POST", ":scheme": "http", ":path": method, ":authority": "localhost"}
        headers |= {"content-type": "application/grpc", "te": "trailers"}
        block = "".join(f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in headers.items()).encode()
        settings = pack(">HIHI", _INITIAL_WINDOW_SIZE, _OUR_WINDOW, _MAX_FRAME_SIZE, _LONGEST_READ)
        self._write(_SETTINGS, 0, _CONNECTION, settings, before=_PREFACE)
        self._write(_WINDOW_UPDATE, 0, _CONNECTION, pack(">I", _OUR_WINDOW))
        self._write(_HEADERS, _END_HEADERS, _STREAM, block)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        self._socket.close()

    def responses(self) -> Iterator[bytes]:
        while self._arrived or not self._ended:
            if self._arrived:
                yield self._arrived.popleft()
            else:
                self._read_frame()

    def send(self, request: bytes) -> None:
        rest = pack(">BI", 0, len(request)) + request
        while rest and not self._ended:
            if (size := min(len(rest), _LONGEST_SENT, *self._room)) <= 0:
                self._read_frame()
                continue
            self._write(_DATA, 0, _STREAM, rest[:size])
            self._room = [room - size for room in self._room]
            rest = rest[size:]

    def _read_frame(self) -> None:
        first, flags, stream = _FRAME.unpack(self._read(_FRAME.size))
        kind, content = first & 255, self._read(first >> 8)
        if kind == _DATA:
            self._on_data(content)
        elif kind == _WINDOW_UPDATE:
            self._room[stream] += int.from_bytes(content)
        elif kind == _SETTINGS and not flags & _ACK:
            size = dict(iter_unpack(">HI", content)).get(_INITIAL_WINDOW_SIZE, self._initial_window)
            self._room[_STREAM] += size - self._initial_window
            self._initial_window = size
            self._write(_SETTINGS, _ACK, _CONNECTION, b"")
        elif kind == _PING and not flags & _ACK:
            self._write(_PING, _ACK, _CONNECTION, content)
        elif kind == _HEADERS and flags & _END_STREAM:
            self._ended = True
        elif kind == _RESET:
            raise Gone

    def _on_data(self, content: bytes) -> None:
        data = self._partial + content
        while len(data) >= (end := _MESSAGE_PREFIX + int.from_bytes(data[1:_MESSAGE_PREFIX])):
            self._arrived.append(data[_MESSAGE_PREFIX:end])
            data = data[end:]
        self._partial = data
        self._unrefilled += len(content)
        if self._unrefilled >= _REFILL_BYTES:
            for stream in (_CONNECTION, _STREAM):
                self._write(_WINDOW_UPDATE, 0, stream, pack(">I", self._unrefilled))
            self._unrefilled = 0

    def _read(self, size: int) -> bytes:
        with suppress(ConnectionError):
            if len(data := self._file.read(size)) == size:
                return data
        raise Gone

    def _write(
        self, kind: int, flags: int, stream: int, content: bytes, before: bytes = b""
    ) -> None:
        frame = _FRAME.pack(len(content) << 8 | kind, flags, stream) + content
        with suppress(ConnectionError):  # reading on tells whether the call had ended
            self._socket.sendall(before + frame)
