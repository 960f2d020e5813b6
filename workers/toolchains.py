"""Fetches the toolchains of the arena's languages that this machine lacks."""

import logging
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import partial

from arena.bots.runtimes import available_runtimes
from arena.bots.toolchains import TOOLCHAINS
from arena.server.core.database import Connection, UnavailableError, transaction
from arena.server.languages import queries as language_queries
from arena.words.errors import ArenaError, cause_of
from referee.messages import Message

_RETRY_SECONDS = 60
_log = logging.getLogger(__name__)


class Fetcher:
    """One at a time, in the background: a worker that stops reporting is taken for dead."""

    def __init__(self, worker: str) -> None:
        self._worker = worker
        self._thread: threading.Thread | None = None
        self._due: dict[tuple[str, datetime], float] = {}  # by each language, and when it was asked

    def fetch_what_is_lacking(self, connection: Connection, runtimes: Collection[str]) -> None:
        if self._thread and self._thread.is_alive():
            return
        for name, row in language_queries.added(connection).items():
            lacks = name in TOOLCHAINS and set(TOOLCHAINS[name].programs) - set(runtimes)
            if lacks and time.monotonic() > self._due.get((name, row.asked_at), 0):
                work = partial(self._fetch, name, row.asked_at)
                self._thread = threading.Thread(target=work, daemon=True)
                self._thread.start()
                return

    def _fetch(self, name: str, asked_at: datetime) -> None:
        toolchain = TOOLCHAINS[name]
        try:
            toolchain.fetch(_log.info, partial(_report, name))
            if set(toolchain.programs) - available_runtimes().keys():
                raise ArenaError(
                    "toolchain_does_not_run",
                    "What was fetched into {folder} does not run on this machine. Remove that "
                    "folder, or install the language yourself.",
                    folder=str(toolchain.fetched()),
                )
        except (ArenaError, OSError) as error:
            _log.warning("%s", error)
            failure = Message(
                "language_not_fetched",
                "{cause}\nThe worker {worker} tries again each minute, and bots in this language "
                "wait for it. Check its network and its disk, or set ARENA_CONDA_CHANNEL to a "
                "mirror. To start a tournament without those bots, cancel their trials in the "
                "queue, which names them.",
                cause=cause_of(error),
                worker=self._worker,
            )
            _report(name, failure, failed=True)
        self._due[name, asked_at] = time.monotonic() + _RETRY_SECONDS


def _report(name: str, news: Message, failed: bool = False) -> None:
    with suppress(UnavailableError), transaction() as connection:
        language_queries.report(connection, name, news, failed)
