"""The ladder: one fit of every placement under the current terms, shared by all readers.

A small ladder is fitted while its reader waits. A large one takes seconds and much memory, so a
process of its own fits it, and readers get the last fit meanwhile.
"""

import logging
import threading
import time
from collections import defaultdict
from concurrent.futures import Future
from typing import NamedTuple

from arena.machine.background import process_apart
from arena.ratings import Entrant, Fit, RankingRow, Rankings
from arena.ratings.evidence import Match
from arena.server.bots.queries import bots, entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core import database
from arena.server.core.config.queries import load_config
from arena.server.core.database import Connection, transaction
from arena.server.tournaments.queries import ladder

MOST_WAITED_FOR = 2000
"""Matches. So many are loaded and fitted in about a fifth of a second."""
_NICENESS = 1  # before matches, which would otherwise keep the ladder stale while they last
_log = logging.getLogger(__name__)


class LadderGames(NamedTuple):
    versions: list[EntrantRow]
    """The active ones, and every one that has played. All of them inform the fit."""
    matches: list[Match]

    def fit(self) -> Fit:
        """It takes seconds for thousands of versions, so call it outside a transaction."""
        everyone = [Entrant(row.bot, row.version, row.owner, row.active) for row in self.versions]
        return Fit(everyone, self.matches)


def load_ladder(connection: Connection, ladder_key: str) -> LadderGames:
    played = ladder.summaries(connection, ladder_key)
    active = [row.version_id for row in entrants.active(connection)]
    rows = entrants.with_ids(
        connection, {*active, *(each for table, _ in played for each in table)}
    )
    index = {row.version_id: place for place, row in enumerate(rows)}
    return LadderGames(rows, [([index[each] for each in table], sums) for table, sums in played])


class LadderState(NamedTuple):
    """All that a fit depends on, and who is still being placed."""

    database: str
    key: str
    games: int
    active: tuple[tuple[str, int, str], ...]
    """Each bot's name, version and owner."""
    version_ids: tuple[int, ...]
    """Of those, since a name can pass to another bot."""
    placing: tuple[str, ...]


class Fitted(NamedTuple):
    state: LadderState
    rankings: Rankings
    versions: dict[int, list[str]]
    """By bot id, the row of each version that has played. As JSON, they take little memory."""
    matches: int

    def rows_of(self, bot_id: int) -> list[RankingRow]:
        return [RankingRow.model_validate_json(row) for row in self.versions.get(bot_id, ())]


def read_state(connection: Connection) -> LadderState:
    config = load_config(connection)
    # Read before the games: a placement that ends in between is then still said to be under way.
    placing = ladder.being_placed(connection, config.ladder_key) if config.placement_games else []
    games = ladder.games_played(connection, config.ladder_key)
    rows = entrants.active(connection)
    active = tuple((row.bot, row.version, row.owner) for row in rows)
    url, ids = database.current_url(), tuple(row.version_id for row in rows)
    return LadderState(url, config.ladder_key, games, active, ids, tuple(placing))


class _Fitter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: Fitted | None = None
        self._running: Future[Fitted] | None = None
        self._rest_until = 0.0

    def fitted(self, state: LadderState) -> Fitted:
        while True:
            with self._lock:
                last = self._last if self._last and self._last.state[:2] == state[:2] else None
                if last and last.state[:-1] == state[:-1]:
                    return last._replace(state=state)
                if not self._is_large(state, last):
                    self._last = _fit(state.key)
                    return self._last
                if self._running is None and (last is None or time.monotonic() > self._rest_until):
                    self._running = Future()
                    threading.Thread(target=self._fit_apart, args=(state,), daemon=True).start()
                running = self._running
            if last:
                return last
            assert running
            running.result()

    def _is_large(self, state: LadderState, last: Fitted | None) -> bool:
        if last and last.matches > MOST_WAITED_FOR:
            return True
        with transaction() as connection:  # it may have grown by any amount since it was last read
            return ladder.count_matches(connection, state.key) > MOST_WAITED_FOR

    def _fit_apart(self, state: LadderState) -> None:
        running, started = self._running, time.monotonic()
        assert running
        fitted: Fitted | Exception
        try:
            with process_apart(_NICENESS) as apart:
                apart.submit(database.use, state.database).result()
                fitted = apart.submit(_fit, state.key).result()
        except Exception as error:
            _log.exception("The ladder could not be fitted")
            fitted = error
        with self._lock:
            # It rests as long as it worked, so that it never takes more than half a core.
            self._running, self._rest_until = None, 2 * time.monotonic() - started
            if isinstance(fitted, Exception):
                running.set_exception(fitted)
            else:
                self._last = fitted
                running.set_result(fitted)


fitted_ladder = _Fitter().fitted
"""The fit for this state, or for a large ladder perhaps the one before. Call it outside a
transaction."""


def _fit(ladder_key: str) -> Fitted:
    with transaction() as connection:
        state = read_state(connection)._replace(key=ladder_key)
        games = load_ladder(connection, ladder_key)
        last_played = bots.last_played(connection)
    fit, versions = games.fit(), defaultdict(list)
    for at, version in enumerate(games.versions):
        if fit.evidence.games[at]:
            shows_rivals = version.active or version.version_id in last_played
            row = fit.row(at).model_dump_json(exclude=None if shows_rivals else {"against"})
            versions[version.bot_id].append(row)
    return Fitted(state, fit.rankings(), dict(versions), len(games.matches))
