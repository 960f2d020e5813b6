"""Many games at once, between one set of bot processes."""

import time
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from queue import Empty, SimpleQueue
from typing import Self

from referee.links.link import FAREWELL_SECONDS, POLL_SECONDS, Link
from referee.links.server import Connection, Event, Listener
from referee.plan.matches import TimeControl
from referee.play.live_game import LiveGame
from referee.play.player import RESTARTS, Conduct, Player, State
from referee.play.turn_queue import Router

# A round trip costs as much as some 30 quick decisions, so a small batch is worth a short wait.
_FULL_BATCH = 128
_PATIENCE_SECONDS = 0.01
_BY_NUMBER = attrgetter("number")


class Rotation:
    """For each seat, `LiveGame.players` has the index in `links` of the bot that plays it.

    A seat that the caller plays itself, as for a person, has the index `len(links)`.

    `in_step`, one bot thinks at a time, so what each is sent follows from the moves alone.
    """

    def __init__(
        self,
        links: Sequence[tuple[Link, Conduct]],
        clock: TimeControl,
        restarts: int = RESTARTS,
        in_step: bool = False,
    ) -> None:
        self._in_step = in_step
        self._router = Router(len(links) + 1)
        self._queues = self._router.queues[:-1]
        self._players = [
            Player(link, queue, clock, conduct, restarts)
            for (link, conduct), queue in zip(links, self._queues, strict=True)
        ]
        self._inbox: SimpleQueue[tuple[Player, Connection, Event, float]] = SimpleQueue()
        self._held_until: float | None = None

    def __enter__(self) -> Self:
        try:
            for player in self._players:
                player.start(self._listener_for(player))
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None:
                for player in self._players:
                    player.dismiss()
                for player in self._players:
                    player.finish(time.monotonic() + FAREWELL_SECONDS)
        finally:
            self._stop()

    def await_joins(self, on_poll: Callable[[], None]) -> bool:
        """For a caller with no game yet. Says whether every bot has joined."""
        while any(player.state is State.STARTING for player in self._players):
            self._hear(POLL_SECONDS)
            self._poll(time.monotonic())
            on_poll()
        return all(player.state is State.PLAYING for player in self._players)

    def play(self, games: Iterable[LiveGame], on_poll: Callable[[], None]) -> None:
        """Return when each game is over or waits for the caller. `on_poll` may raise."""
        self._router.queues[-1].waiting.clear()
        for game in games:
            self._router.route(game)
        next_poll = time.monotonic() + POLL_SECONDS
        while self._send_in_step() if self._in_step else self._send():
            wake_at = min(next_poll, self._held_until or next_poll)
            self._hear(max(wake_at - time.monotonic(), 0))
            now = time.monotonic()
            if now >= next_poll:
                self._poll(now)
                if not self._in_step:
                    self._send_ends()
                on_poll()
                next_poll = now + POLL_SECONDS
        self._send_ends()

    def _poll(self, now: float) -> None:
        # An answer that came in time counts, however late the referee is to read it.
        for _ in range(self._inbox.qsize()):
            self._hear(0)
        for player in self._players:
            player.poll(now)

    def _send(self) -> bool:
        """Send what is due, and say whether any bot has a game to play."""
        # A forfeit may pass a game to a player that was served before, so look again each time.
        while due := [player for player in self._players if player.turns_due]:
            player = max(due, key=lambda each: each.turns_due)
            if self._holds_back(player):
                break
            player.send_turns()
            self._held_until = None
        if not due:
            self._held_until = None
        return any(self._queues)

    def _send_in_step(self) -> bool:
        """As `_send`, but only while no bot is thinking or starting."""
        starting = any(each.state in (State.STARTING, State.REJOINING) for each in self._players)
        while not starting and any(self._queues) and not any(each.open for each in self._queues):
            self._router.ended.sort(key=_BY_NUMBER)
            for queue in self._queues:
                queue.waiting.sort(key=_BY_NUMBER)
            self._send_ends()
            max(self._players, key=lambda each: each.turns_due).send_turns()
        return any(self._queues)

    def _send_ends(self) -> None:
        """Results go out at each poll, and not as they come, which would take a message each."""
        ended, self._router.ended = self._router.ended, []
        for index, player in enumerate(self._players):
            player.send_end([(game, game.players.index(index)) for game in ended])

    def _holds_back(self, player: Player) -> bool:
        """Whether to wait a moment for a rival's answers, which would make this batch larger."""
        if player.turns_due >= _FULL_BATCH or not any(queue.open for queue in self._queues):
            return False
        if player.pace > _PATIENCE_SECONDS / 2:  # it had better think meanwhile
            return False
        now = time.monotonic()
        self._held_until = self._held_until or now + _PATIENCE_SECONDS
        return now < self._held_until

    def _hear(self, seconds: float) -> None:
        try:
            player, connection, event, at = self._inbox.get(timeout=seconds)
        except Empty:
            return
        player.hear(connection, event, at)

    def _listener_for(self, player: Player) -> Listener:
        return lambda connection, event, at: self._inbox.put((player, connection, event, at))

    def _stop(self) -> None:
        for player in self._players:
            player.stop()
