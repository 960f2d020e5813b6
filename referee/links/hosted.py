"""A bot that the referee starts itself, or borrows warm from a pool.

A process is never borrowed for deals that it has seen. That is all that fairness needs, since each
turn stands alone and each match has deals of its own.
"""

import sys
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass

from referee.launch import Launcher, LaunchError, Program
from referee.launch.process import SandboxError
from referee.launch.sandbox import limits_each_sandbox_apart
from referee.launch.stack import ask_for_stack
from referee.launch.tree import Usage
from referee.links.link import Deals, Link
from referee.links.pool import Pool
from referee.links.running import RunningBot
from referee.links.server import Listener
from referee.results import Trouble


@dataclass(frozen=True)
class Hosted:
    """Without a pool, each link starts a process and ends it."""

    program: Program
    launcher: Launcher
    unix_socket: bool = sys.platform != "win32"
    pool: Pool | None = None
    private_to: int | None = None
    """The private tournament that it is to play in. Its process then serves no other, since it
    could print what it remembers into a log that its owner may read."""
    forgets: bool = False
    """Whether it is known to play by its turn alone. Then its process may meet any deal again."""

    def link(self, deals: Collection[Deals] = ()) -> Link:
        """A process is reused only where it is known which deals it will see."""
        pooled = (deals or self.forgets) and self.pool and self.pool.budget.megabytes
        crowds_others = self.launcher.sandbox and not limits_each_sandbox_apart()
        pool = self.pool if pooled and not crowds_others else None
        return _HostedLink(self, () if self.forgets else deals, pool)


class _HostedLink(Link):
    def __init__(self, bot: Hosted, deals: Collection[Deals], pool: Pool | None) -> None:
        self._bot = bot
        self._deals = deals
        self._pool = pool
        self._running: RunningBot | None = None
        self._launch_failure: Trouble | None = None
        self._is_restart = self._had_second_start = False
        self._listener: Listener | None = None
        self._memory_before = 0
        self._caught_up: threading.Event | None = None  # from its dismissal, if it is to be kept

    def start(self, listener: Listener) -> None:
        bot, pool, self._listener = self._bot, self._pool, listener
        if pool and not self._is_restart:
            self._running = pool.lend(self._may_serve, listener)
        self._is_restart, self.is_reused = True, self._running is not None
        if self._running:
            self._memory_before = self._running.process.tree.private_memory()
        else:
            try:
                self._running = RunningBot(bot.program, bot.launcher, bot.unix_socket, listener)
            except LaunchError as error:
                self._launch_failure = Trouble("crash", error.message)
                return
        self._running.seen.update(self._deals)
        self._running.private_to = bot.private_to

    def trouble(self) -> Trouble | None:
        if self._pool:
            self._pool.touch()
        try:
            trouble = self._running.trouble() if self._running else self._launch_failure
        except SandboxError as error:
            if not self.is_reused:
                raise
            return Trouble("crash", error.message)  # perhaps while idle: a fresh one will tell
        return None if trouble and self._starts_again(trouble) else trouble

    def usage(self) -> Usage:
        return self._running.process.usage() if self._running else Usage()

    def ask_for_stack(self) -> None:
        if self._running:
            ask_for_stack(self._running.process)

    def freeze(self) -> None:
        if self._running:
            self._running.process.freezer.freeze()

    def thaw(self) -> None:
        if self._running:
            self._running.process.freezer.thaw()

    def dismiss(self, faultless: bool) -> None:
        self.thaw()
        if self._running and (connection := self._running.connection):
            if self._pool and faultless:
                connection.hand_to(None)
                self._caught_up = connection.catch_up()
            else:
                connection.close()

    def finish(self, deadline: float) -> str:
        running = self._running
        if running and not self._caught_up:
            running.process.exit_status(deadline - time.monotonic())
        elif running and self._pool and self._comes_to_rest(running, deadline):
            memory = running.process.tree.private_memory()
            if not self._would_outgrow_its_limit(memory):
                output, self._running = running.park(), None
                self._pool.keep(running, memory)
                return output
        return self.stop()

    def stop(self) -> str:
        running, self._running, self.is_reused = self._running, None, False
        return running.stop() if running else ""

    def _starts_again(self, trouble: Trouble) -> bool:
        """Once, since a start that stalls on a crowded machine would cost it a whole match."""
        stalled = self._running
        if self._had_second_start or not (stalled and stalled.slept_through_its_start(trouble)):
            return False
        self.stop()
        if stalled.connection:  # it joined at the last moment
            stalled.connection.hand_to(None)
        assert self._listener
        self._had_second_start = True
        self.start(self._listener)
        return True

    def _may_serve(self, idle: RunningBot) -> bool:
        bot = self._bot
        return (
            (idle.program, idle.launcher) == (bot.program, bot.launcher)
            and idle.seen.isdisjoint(self._deals)
            and idle.private_to in (None, bot.private_to)
        )

    def _comes_to_rest(self, running: RunningBot, deadline: float) -> bool:
        assert self._caught_up and running.connection
        return (
            self._caught_up.wait(deadline - time.monotonic())
            and (running.connection.answers_rest or running.falls_idle(deadline))
            and not running.connection.closed
        )

    def _would_outgrow_its_limit(self, memory: int) -> bool:
        """A bot that leaks is better replaced between games than in the middle of them."""
        limits = self._bot.launcher.limits
        growth = memory - self._memory_before if self.is_reused else 0
        return limits is not None and memory + 2 * growth > limits.memory_mb << 20
