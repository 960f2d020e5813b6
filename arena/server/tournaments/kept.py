"""What follows from a tournament's matches is worked out once, and kept until they change.

A large tournament's matches take seconds and much memory to read, so a process of its own does
that. While it plays, a page gets the last result and does not wait for the next.
"""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from cachetools import LRUCache

from arena.machine.background import process_apart
from arena.server.bots.queries import entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core import database
from arena.server.core.database import Connection, transaction
from arena.server.tournaments.ladder import MOST_WAITED_FOR
from arena.server.tournaments.queries import matches, tournaments
from arena.server.tournaments.queries.matches import PlannedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow

_Value = TypeVar("_Value")
_Work = Callable[[TournamentRow, Sequence[EntrantRow], list[PlannedMatch]], _Value]
_NICENESS = 1  # before matches, which would otherwise keep it stale while they last
_REST = 3
"""How many times as long as it worked a process apart rests, to leave the cores to the games."""
_log = logging.getLogger(__name__)


@dataclass
class _Entry(Generic[_Value]):
    working: threading.Lock = field(default_factory=threading.Lock)
    """So a hundred spectators wait for one fit, and do not start a hundred."""
    last: tuple[Hashable, _Value] | None = None
    rest_until: float = 0


class Kept(Generic[_Value]):
    def __init__(self, work: _Work[_Value], most_tournaments: int) -> None:
        self._work = work
        self._entries: LRUCache[Hashable, _Entry[_Value]] = LRUCache(most_tournaments)
        self._lock = threading.Lock()

    def get(
        self,
        connection: Connection,
        tournament: TournamentRow,
        may_lag: bool = False,
        meanwhile: _Value | None = None,
    ) -> _Value:
        """Only results ever lag. After a bot is renamed or erased, all is worked out anew.

        One who may lag waits for the first result alone, unless `meanwhile` stands in for it.
        """
        rows = entrants.of_tournament(connection, tournament.id)
        key = tournament.id, tournament.created_at, tuple((row.bot, row.owner) for row in rows)
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
        last = entry.last
        if last and last[0] == _progress(tournament):
            return last[1]
        is_large = tournaments.has_more_matches_than(connection, tournament.id, MOST_WAITED_FOR)
        lags = is_large and may_lag and tournament.open
        if lags and (so_far := last[1] if last else meanwhile) is not None:
            if time.monotonic() > entry.rest_until and entry.working.acquire(blocking=False):
                job = entry, tournament, rows
                threading.Thread(target=self._catch_up, args=job, daemon=True).start()
            return so_far
        with entry.working:
            if entry.last and (lags or entry.last[0] == _progress(tournament)):
                return entry.last[1]
            if is_large:
                return self._work_apart(entry, tournament, rows)
            value = self._work(tournament, rows, matches.planned(connection, tournament.id))
            entry.last = _progress(tournament), value
            return value

    def _catch_up(
        self, entry: _Entry[_Value], tournament: TournamentRow, rows: Sequence[EntrantRow]
    ) -> None:
        try:
            self._work_apart(entry, tournament, rows)
        except Exception:
            _log.exception("Tournament %d could not be ranked", tournament.id)
        finally:
            entry.working.release()

    def _work_apart(
        self, entry: _Entry[_Value], tournament: TournamentRow, rows: Sequence[EntrantRow]
    ) -> _Value:
        started = time.monotonic()
        try:
            with process_apart(_NICENESS, self._work) as apart:
                url = database.current_url()
                value = apart.submit(_read_and, self._work, url, tournament, rows).result()
        finally:
            entry.rest_until = time.monotonic() + _REST * (time.monotonic() - started)
        entry.last = _progress(tournament), value
        return value


def _progress(tournament: TournamentRow) -> Hashable:
    return tournament.state, tournament.stages, tournament.games_played


def _read_and(
    work: _Work[_Value], url: str, tournament: TournamentRow, rows: Sequence[EntrantRow]
) -> _Value:
    database.use(url)
    with transaction() as connection:
        planned = matches.planned(connection, tournament.id)
    return work(tournament, rows, planned)
