"""What a bot prints. The pipe is always drained, so that printing never blocks the bot."""

import codecs
import os
import threading
from collections.abc import Callable
from typing import IO

_CHUNK = 65536


def shorten(text: str, limit: int) -> str:
    """Keep the start, which shows how a bot began, and the end, which shows how it failed."""
    if len(text) <= limit:
        return text
    gap = "\n[referee] Some output is left out here.\n"
    kept = max(limit - len(gap), 4)
    return text[: kept // 4] + gap + text[-(kept - kept // 4) :]


class Output:
    def __init__(self, pipe: IO[bytes], limit: int, echo: Callable[[str], None] | None) -> None:
        self._text = ""
        self._thread = threading.Thread(target=self._drain, args=(pipe, limit, echo), daemon=True)
        self._thread.start()

    def finish(self) -> str:
        self._thread.join(1)  # outside a sandbox, a stray child may hold the pipe open
        return self._text if self._text[-1:] in "\n" else self._text + "\n"

    def _drain(self, pipe: IO[bytes], limit: int, echo: Callable[[str], None] | None) -> None:
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        partial = ""
        with pipe:
            while chunk := os.read(pipe.fileno(), _CHUNK):
                text = decode(chunk)
                self._text = shorten(self._text + text, limit)
                if echo:
                    *lines, partial = (partial + text).split("\n")
                    if len(partial) > _CHUNK:
                        lines, partial = [*lines, partial], ""
                    for line in lines:
                        echo(line.removesuffix("\r"))
        if echo and partial:
            echo(partial)
