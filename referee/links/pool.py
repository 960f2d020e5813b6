"""Warm bots: processes that are kept frozen between matches, so that they need not start again."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from referee.launch import Program
from referee.links.budget import Budget
from referee.links.link import FAREWELL_SECONDS
from referee.links.running import RunningBot
from referee.links.server import Listener

IDLE_SECONDS = 30.0
_MOST_PROCESSES = 80  # each holds about five of the 1,024 files that we may have open
_MOST_DEALS = 10_000  # then a process is retired, which bounds what is remembered of it
_STRAY_CPU_SECONDS = 0.05
_TIDY_SECONDS = 2.0


@dataclass(eq=False)
class _Idle:
    bot: RunningBot
    memory: int
    cpu: float


class Pool:
    """Any thread may use it. It empties itself when it has not been used for `idle_seconds`.

    Empty it before the program ends: Python waits for each open stream's thread.
    """

    def __init__(self, budget: Budget | None = None, idle_seconds: float = IDLE_SECONDS) -> None:
        self.budget = budget or Budget()
        self._idle_seconds = idle_seconds
        self._idle: list[_Idle] = []  # the least recently used first
        self._lock = threading.Lock()
        self._used_at = 0.0
        self._tidying = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.empty()

    @property
    def memory(self) -> int:
        """The bytes that its idle processes hold."""
        return sum(idle.memory for idle in self._idle)

    def programs(self) -> list[Program]:
        """That of each idle process."""
        with self._lock:
            return [idle.bot.program for idle in self._idle]

    def touch(self) -> None:
        """A match is in play, so the pool is not idle."""
        self._used_at = time.monotonic()

    def lend(self, suits: Callable[[RunningBot], bool], listener: Listener) -> RunningBot | None:
        """The most recently used of the idle processes that suit, if there is one."""
        with self._lock:
            self.touch()
            for idle in reversed(self._idle):
                if suits(idle.bot) and _is_connected(idle.bot):
                    self._idle.remove(idle)
                    idle.bot.resume(listener)
                    return idle.bot
        return None

    def keep(self, bot: RunningBot, memory: int) -> None:
        """Take a parked process, and end the least recently used while the budget is exceeded."""
        if len(bot.seen) >= _MOST_DEALS or memory > self.budget.megabytes << 20:
            _retire([bot])
            return
        with self._lock:
            self.touch()
            self._idle.append(_Idle(bot, memory, bot.process.usage().cpu))
            evicted = self._take_surplus()
            if not self._tidying:
                self._tidying = True
                threading.Thread(target=self._tidy, daemon=True).start()
        _retire(evicted)

    def empty(self) -> None:
        """End every idle process."""
        self._drop(lambda idle: True)

    def _tidy(self) -> None:
        while True:
            time.sleep(min(_TIDY_SECONDS, self._idle_seconds))
            unused = time.monotonic() - self._used_at > self._idle_seconds
            self._drop((lambda idle: True) if unused else _is_spoilt)
            with self._lock:
                if not self._idle:
                    self._tidying = False
                    return

    def _drop(self, unwanted: Callable[[_Idle], bool]) -> None:
        with self._lock:
            dropped = list(filter(unwanted, self._idle))
            self._idle = [idle for idle in self._idle if idle not in dropped]
            evicted = self._take_surplus()
        _retire([*(idle.bot for idle in dropped), *evicted])

    def _take_surplus(self) -> list[RunningBot]:
        granted, surplus = self.budget.grant(self.memory), []
        while self.memory > granted or len(self._idle) > _MOST_PROCESSES:
            surplus.append(self._idle.pop(0).bot)
        return surplus


def _is_connected(bot: RunningBot) -> bool:
    return bot.connection is not None and not bot.connection.closed


def _is_spoilt(idle: _Idle) -> bool:
    """It has died, or has thawed itself, as by a timer that sends SIGCONT."""
    used = idle.bot.process.usage().cpu - idle.cpu
    return used > _STRAY_CPU_SECONDS or not _is_connected(idle.bot)


def _retire(bots: list[RunningBot]) -> None:
    """Outside a sandbox a bot gets a moment to exit, since it may have something to save."""
    leaving = [bot for bot in bots if not bot.launcher.sandbox]
    for bot in leaving:
        bot.process.freezer.thaw()
        if bot.connection:
            bot.connection.close()
    deadline = time.monotonic() + FAREWELL_SECONDS
    for bot in leaving:
        bot.process.exit_status(deadline - time.monotonic())
    for bot in bots:
        bot.stop()
