"""Makes the bots' moves in friendlies, in the public referee.

A turn stands alone, so one set of processes serves everyone who plays that bot. Each friendly has
its own secret, so no process meets a deal twice.
"""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import NamedTuple, Self

import psutil

from arena.kit.friendly import awaits_bot, live_game
from arena.server.bots.queries import entrants
from arena.server.core.config.queries import load_config
from arena.server.core.config.schemas import Config
from arena.server.core.database import UnavailableError, transaction
from arena.server.play import queries as play_queries
from arena.server.play.queries import FriendlyRow
from referee.links.hosted import Hosted
from referee.messages import Message
from referee.play.live_game import LiveGame
from referee.play.player import Conduct
from referee.play.rotation import Rotation
from referee.results import Tally
from workers.host import Host

_MOST_PROCESSES = 48
_IDLE_SECONDS = 300
_RETRY_SECONDS = 3
_SLOW_SECONDS_PER_MOVE = 0.05
_log = logging.getLogger(__name__)


class _Stopping(Exception):
    """The referee is shutting down. The games in hand stay as they were stored."""


class _Rival(NamedTuple):
    """A bot, and how many seats it fills."""

    version_id: int
    seats: int

    @classmethod
    def of(cls, row: FriendlyRow) -> Self:
        return cls(row.version_id, row.spec.rules.players - 1)


class _Table:
    """A rival's running processes, which are frozen while nobody waits for them."""

    def __init__(self, bot: Hosted, seats: int, config: Config) -> None:
        self.config = config
        self.used_at = time.monotonic()
        self._links = [bot.link() for _ in range(seats)]
        players = [(link, Conduct(Tally())) for link in self._links]
        self._running = ExitStack()
        self._rotation = self._running.enter_context(Rotation(players, config.clock))

    def await_joins(self, on_poll: Callable[[], None]) -> bool:
        """Whether all of its processes started."""
        return self._rotation.await_joins(on_poll)

    def play(self, games: list[LiveGame], on_poll: Callable[[], None]) -> None:
        """Return when each game is over, or waits for its person."""
        for link in self._links:
            link.thaw()
        self._rotation.play(games, on_poll)
        self.used_at = time.monotonic()

    def rest(self) -> bool:
        """Freeze its processes, and say whether they are fit to play again."""
        if any(link.trouble() for link in self._links):
            return False
        for link in self._links:
            link.freeze()
        return True

    def close(self) -> None:
        """End its processes at once."""
        self._running.pop_all()
        for link in self._links:
            link.stop()


class FriendlyReferee:
    """Few rivals think at once, so that tournaments keep their share of the machine.

    Slow ones never take the last place, so that nobody who plays a quick one waits for them.
    """

    def __init__(self, host: Host, stopping: threading.Event) -> None:
        self._host = host
        self._stopping = stopping
        self._most_slow = max(host.slots, 2)
        self._most_thinking = self._most_slow + 1
        self._thinking: dict[_Rival, Future[_Table | None]] = {}
        self._thinking_slowly: set[_Rival] = set()
        self._resting: dict[_Rival, _Table] = {}
        self._dealt: list[str] = []  # games whose rival has yet to be started

    def run(self) -> None:
        """Until it is stopped. Whatever fails, the games stay as stored and are tried again."""
        # A sandbox dies with the thread that started it, and a pool's threads last.
        with ThreadPoolExecutor(self._most_thinking) as threads:
            while not self._stopping.is_set():
                try:
                    self._serve(threads)
                except Exception as error:
                    if not isinstance(error, UnavailableError):
                        _log.exception("Serving friendlies failed")
                    self._stopping.wait(1)
        self._collect()
        for table in self._resting.values():
            table.close()

    def _serve(self, threads: ThreadPoolExecutor) -> None:
        with play_queries.watching() as wait:
            while not self._stopping.is_set():
                if (dealt := wait(0.5)) is not None:
                    self._collect()
                    self._hand_out(threads, dealt)

    def _collect(self) -> None:
        for rival in [rival for rival, answer in self._thinking.items() if answer.done()]:
            self._thinking_slowly.discard(rival)
            if table := self._thinking.pop(rival).result():
                self._resting[rival] = table

    def _hand_out(self, threads: ThreadPoolExecutor, dealt: list[str]) -> None:
        """Those that wait come first. Then a new game's bot starts, while its person thinks."""
        waiting = defaultdict(list)
        with transaction() as connection:
            config = load_config(connection)
            for row in play_queries.due(connection):
                waiting[_Rival.of(row)].append(row)
            games = [play_queries.get(connection, key) for key in self._dealt + dealt]
        new = [game for game in games if game and not game.over]
        for rival, rows in waiting.items():
            is_slow = rows[0].seconds_per_move > _SLOW_SECONDS_PER_MOVE
            if rival not in self._thinking and self._has_room(is_slow):
                self._ask(threads, rival, rows, config, is_slow)
        self._dealt = [row.key for row in new if not self._expect(threads, _Rival.of(row), config)]
        self._close_surplus(config)

    def _expect(self, threads: ThreadPoolExecutor, rival: _Rival, config: Config) -> bool:
        """Have a rival running for its first turn. False if a start would take a needed place."""
        if table := self._resting.pop(rival, None):
            table.used_at, self._resting[rival] = time.monotonic(), table
        elif rival not in self._thinking:
            if len(self._thinking_slowly) >= self._most_slow - 1 or not self._has_room(False):
                return False
            self._ask(threads, rival, [], config, is_slow=True)
        return True

    def _ask(
        self,
        threads: ThreadPoolExecutor,
        rival: _Rival,
        rows: list[FriendlyRow],
        config: Config,
        is_slow: bool,
    ) -> None:
        if is_slow:
            self._thinking_slowly.add(rival)
        table = self._resting.pop(rival, None)
        self._thinking[rival] = threads.submit(self._answer, rival, rows, table, config)
        self._thinking[rival].add_done_callback(_wake)

    def _has_room(self, is_slow: bool) -> bool:
        if is_slow and len(self._thinking_slowly) >= self._most_slow:
            return False
        return len(self._thinking) < self._most_thinking

    def _close_surplus(self, config: Config) -> None:
        """Longest idle first, while there are too many, or memory is short."""
        for rival, table in list(self._resting.items()):
            processes = sum(each.seats for each in [*self._resting, *self._thinking])
            if (
                processes <= _MOST_PROCESSES
                and time.monotonic() - table.used_at < _IDLE_SECONDS
                and psutil.virtual_memory().available > 2 * config.memory_mb << 20
            ):
                return
            self._resting.pop(rival).close()

    def _answer(
        self, rival: _Rival, rows: list[FriendlyRow], table: _Table | None, config: Config
    ) -> _Table | None:
        """Play these games on, if there are any, and return the table if it can be used again."""
        if table and table.config != config:  # its clock, limits or leave to run may have changed
            table.close()
            table = None
        is_fresh, keys = table is None, [row.key for row in rows]
        try:
            if table is None:
                if (bot := self._bot(rival, config)) is None:
                    _put_off(
                        keys,
                        Message(
                            "friendly_needs_sandbox",
                            "This arena has no sandbox, so it does not run participants' bots. "
                            "Tell the organiser.",
                        ),
                    )
                    return None
                table = _Table(bot, rival.seats, config)
            if rows:
                is_sound = self._play(table, rows, is_fresh)
            else:
                is_sound = table.await_joins(self._check_stopping)
            if is_sound and table.rest():
                return table
        except _Stopping:
            pass
        except Exception as error:
            _log.warning("Version %s could not play a friendly: %r", rival.version_id, error)
            if is_fresh:  # else new processes are tried at once
                _put_off(
                    keys,
                    Message(
                        "friendly_bot_not_started",
                        "The arena could not run the bot, and is trying again. Your game is saved.",
                    ),
                )
        if table:
            table.close()
        return None

    def _play(self, table: _Table, rows: list[FriendlyRow], is_fresh: bool) -> bool:
        """Whether no bot faulted. Only a fresh process's fault counts; others are asked again."""
        games = [live_game(row.spec, row.rounds, row.faults) for row in rows]
        table.play(games, self._check_stopping)
        faulted = [len(g.faults) > len(row.faults) for g, row in zip(games, rows, strict=True)]
        with transaction() as connection:
            for row, game, has_faulted in zip(rows, games, faulted, strict=True):
                if is_fresh or not has_faulted:
                    result, over = game.result(), game.board.over
                    play_queries.save(connection, row.key, result, awaits_bot(game), over)
        return not any(faulted)

    def _bot(self, rival: _Rival, config: Config) -> Hosted | None:
        """None if it may not run here."""
        with transaction() as connection:
            [entrant] = entrants.with_ids(connection, [rival.version_id])
        if entrant.needs_sandbox and not self._host.may_run_participants(config):
            return None
        return self._host.hosted(entrant, config, warm=False)

    def _check_stopping(self) -> None:
        if self._stopping.is_set():
            raise _Stopping


def _put_off(keys: list[str], reason: Message) -> None:
    with suppress(UnavailableError), transaction() as connection:
        play_queries.put_off(connection, keys, _RETRY_SECONDS, reason)


def _wake(_: object) -> None:
    """More games may have fallen due while that rival was thinking."""
    with suppress(UnavailableError), transaction() as connection:
        play_queries.wake(connection)
