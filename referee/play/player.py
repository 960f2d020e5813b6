"""One bot process in one rotation: its batches, its clock, and what its failures cost."""

import time
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

import grpc
from google.protobuf.message import DecodeError

from referee.launch.output import shorten
from referee.links.link import Link
from referee.links.server import Connection, Event, Listener
from referee.messages import Message
from referee.plan.matches import TimeControl
from referee.play import causes
from referee.play.clock import Clock
from referee.play.game_ends import game_ends_response
from referee.play.last_output import with_last_output
from referee.play.live_game import LiveGame
from referee.play.turn_queue import TurnQueue
from referee.results import Tally, Trouble
from referee.v1 import referee_pb2 as pb
from referee.wire.turn_writer import turns_response

RESTARTS = 6
# A rare fault takes two restarts to pin down, and must not cost a long match all of its games.
_ANSWERS_FOR_A_RESTART = 2000
_STRAY_ANSWERS = 2000
_LAST_WORDS = 2000  # from the start too: some runtimes give the cause first


class State(Enum):
    """Where a player stands. It has a connection in PLAYING and OVERDUE, and in no other."""

    STARTING = auto()
    """It has not joined yet. A failure now would only come again, so it is given up."""
    PLAYING = auto()
    OVERDUE = auto()
    """Its clock has run out. A remote bot gets one wait, in case its connection has dropped."""
    REJOINING = auto()
    """Its process was started again, or its connection dropped."""
    GIVEN_UP = auto()
    """It forfeits each game that comes to it."""


@dataclass
class Conduct:
    """What a match knows of a bot, across its rotations."""

    tally: Tally
    never_played: Trouble | None = None
    """Why it was given up before it gave any answer. Later rotations then do not start it."""


class Player:
    """Its methods are all called from its rotation's thread."""

    def __init__(
        self, link: Link, queue: TurnQueue, control: TimeControl, conduct: Conduct, restarts: int
    ) -> None:
        self._link = link
        self._queue = queue
        self._control = control
        self._conduct = conduct
        self._restarts_left: float = restarts
        self._state = State.GIVEN_UP if conduct.never_played else State.STARTING
        self._given_up_for = conduct.never_played
        self._connection: Connection | None = None
        self._listener: Listener | None = None
        self._clock = Clock(control, link.usage, link.allowance)
        self._answers = self._strays = 0
        self._sent_at, self._batch_size = 0.0, 1
        self.pace = 0.0
        """The wall time of its last batch, for each turn."""
        self._wait_ends: float | None = None
        """The end of the wait in OVERDUE. It stands until the bot answers, so there is only one."""

    def start(self, listener: Listener) -> None:
        """Return at once. The listener passes what it hears to `hear`."""
        self._listener = listener
        if self._state is State.STARTING:
            self._link.start(listener)

    def stop(self) -> str:
        """End its process, and return what that printed. Safe to call twice."""
        self._renew_clock()
        self._connection = None
        return self._log(self._link.stop())

    def dismiss(self) -> None:
        """Its games are over. `finish` follows, when every player has been told."""
        self._renew_clock()
        if self._connection:
            self._link.dismiss(faultless=self._queue.bad_answer is None)

    def finish(self, deadline: float) -> None:
        """Let its process deal with its last results, and then exit or be kept warm."""
        if self._connection:
            self._log(self._link.finish(deadline))

    @property
    def state(self) -> State:
        return self._state

    @property
    def turns_due(self) -> int:
        """How many games wait for `send_turns`; 0 while it could do nothing."""
        if self._queue.open or self._state in (State.STARTING, State.REJOINING):
            return 0
        return len(self._queue.waiting) + len(self._queue.suspects)

    def hear(self, connection: Connection, event: Event, at: float) -> None:
        """Deal with what happened on a connection, which may be one that it has left behind."""
        if isinstance(event, bytes):
            connection.message_read()
            if connection is self._connection:
                self._take_answers(event, at)
        elif event == "joined":
            if connection.listener is self._listener:
                self._on_joined(connection)
        elif connection is self._connection:
            self._on_closed()

    def send_turns(self) -> None:
        """Send the next batch, unless it still holds one."""
        queue, connection, control = self._queue, self._connection, self._control
        if self._given_up_for:
            queue.forfeit_unsent(*self._given_up_for)
        elif connection and self.turns_due:
            first_id, as_lines = connection.next_turn_id, connection.as_lines
            turns = queue.open_batch(first_id, connection.max_turns, as_lines)
            connection.next_turn_id += len(turns)
            time_left = self._clock.balance if self._link.timed else inf
            response = turns_response(
                turns, time_left, control.move_time, control.bank, first_id if as_lines else 0
            )
            self._sent_at, self._batch_size = time.monotonic(), len(turns)
            self._clock.start(self._sent_at)
            connection.send(response)

    def send_end(self, games: list[tuple[LiveGame, int]]) -> None:
        """Report ended games, each with this player's seat in it."""
        if self._connection and games:
            self._connection.send(game_ends_response(games))

    def poll(self, now: float) -> None:
        """`now` must be a time by which everything that had arrived has been heard."""
        if self._connection and self._connection.closed and not self._link.is_process:
            self._on_closed()
        if self._state is State.GIVEN_UP:
            return
        if self._has_run_out(now):
            self._state = State.OVERDUE
            self._wait_ends = self._wait_ends or now + self._link.overdue_wait
            if now >= self._wait_ends:
                self._time_out()
        elif trouble := self._link.trouble():
            self._fail(trouble)

    def _on_joined(self, connection: Connection) -> None:
        if self._connection not in (None, connection):
            self._on_closed()
        if self._state in (State.STARTING, State.REJOINING):
            self._state, self._connection = State.PLAYING, connection

    def _on_closed(self) -> None:
        if self._link.is_process:
            self._fail(
                self._link.trouble()
                or Trouble("crash", Message("stream_ended", "Its stream ended."))
            )
            return
        # The network's doing, perhaps: the clock keeps its balance, and nothing is forfeited.
        self._state, self._connection = State.REJOINING, None
        self._clock.stop()
        if self._clock.expired:
            self._renew_clock()
            self._wait_ends = None
        self._queue.take_back(suspected=False)
        self._conduct.tally.log.append(Message("connection_dropped", "Its connection dropped."))
        if self._link.timed:
            self._spend_restart(
                Trouble(
                    "absent",
                    Message("connection_dropped_often", "Its connection dropped too often."),
                )
            )

    def _take_answers(self, request: bytes, at: float) -> None:
        if self._has_run_out(at):
            self._time_out()
            return
        try:
            answers = pb.PlayRequest.FromString(request).answers.answers
        except DecodeError:
            self._fail(
                Trouble(
                    "illegal",
                    Message("sent_no_request", "It sent bytes that are not a PlayRequest."),
                )
            )
            return
        if applied := self._queue.apply(answers, forfeits=not self._link.is_reused):
            self._clock.credit(applied)
            self._wait_ends = None
            self._answers += applied
            self._restarts_left += applied / _ANSWERS_FOR_A_RESTART
            self._conduct.tally.decisions += applied
        if not self._queue.open:
            self._clock.stop()
            self.pace = (at - self._sent_at) / self._batch_size
        self._strays += max(len(answers), 1) - applied
        if self._link.is_reused and self._queue.bad_answer:
            self._fail(self._queue.bad_answer)
        elif self._connection and self._strays > _STRAY_ANSWERS + self._answers:
            reason = "It flooded the referee with messages that answer no open turn."
            self._connection.close(grpc.StatusCode.RESOURCE_EXHAUSTED, reason)
            self._fail(
                Trouble(
                    "illegal",
                    Message(
                        "flooded_the_referee",
                        "It flooded the referee with messages that answer no open turn.",
                    ),
                )
            )

    def _has_run_out(self, now: float) -> bool:
        self._clock.charge(now)
        return self._link.timed and self._clock.expired

    def _time_out(self) -> None:
        self._link.ask_for_stack()
        self._fail(causes.timeout(self._control, not self._answers, *self._clock.pace))

    def _fail(self, trouble: Trouble) -> None:
        """Only a turn that fails alone loses its game; several are tried again one at a time."""
        if self._connection and self._link.is_process:
            self._connection.listener = None
        if self._link.is_reused:
            self._start_afresh(trouble)
            return
        output = self.stop()
        self._conduct.tally.log.append(trouble.cause)
        trouble = with_last_output(trouble, shorten(output, _LAST_WORDS).strip())
        if len(self._queue.open) == 1:
            self._queue.forfeit_open(*trouble)
        self._queue.take_back(suspected=True)
        self._strays = 0
        if trouble.kind == "absent" or self._state is State.STARTING:
            self._give_up(trouble)
            return
        self._state = State.REJOINING
        if self._spend_restart(trouble) and self._listener:
            self._link.start(self._listener)

    def _start_afresh(self, trouble: Trouble) -> None:
        """A reused process may have failed because of its earlier matches, so it costs nothing."""
        self.stop()
        self._conduct.tally.log.append(
            Message(
                "reused_process_failed",
                "A process that was kept from an earlier match failed, so a fresh one takes its "
                "turns, and nothing is forfeited. {cause}",
                cause=trouble.cause,
            )
        )
        self._queue.take_back(suspected=False)
        self._queue.bad_answer, self._strays = None, 0
        self._state = State.STARTING
        if self._listener:
            self._link.start(self._listener)

    def _spend_restart(self, trouble: Trouble) -> bool:
        """Whether one was left. If none was, the player is given up."""
        self._restarts_left -= 1
        if self._restarts_left < 0:
            self._give_up(
                Trouble(
                    trouble.kind,
                    Message(
                        "failed_too_often",
                        "It failed too often, so its unfinished games are forfeited. {cause}",
                        cause=trouble.cause,
                    ),
                )
            )
        return self._state is not State.GIVEN_UP

    def _give_up(self, trouble: Trouble) -> None:
        self._state, self._given_up_for = State.GIVEN_UP, trouble
        self.stop()
        if not self._conduct.tally.decisions:
            self._conduct.never_played = trouble

    def _log(self, output: str) -> str:
        if output:
            self._conduct.tally.log.append(output)
        return output

    def _renew_clock(self) -> None:
        self._conduct.tally.seconds += self._clock.own_seconds()
        self._clock = Clock(self._control, self._link.usage, self._link.allowance)
