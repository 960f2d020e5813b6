"""A bot's clock: a capped balance, charged only for time that the bot could have used."""

from collections.abc import Callable
from typing import NamedTuple

from referee.launch.tree import OWN_THREADS, Usage
from referee.links.link import POLL_SECONDS
from referee.plan.matches import TimeControl

_QUICK_SECONDS = 0.02
_LONGEST_GAP = 2 * POLL_SECONDS  # a longer one means that the referee itself stalled
_AMPLE_SHARE = 0.75  # of a full balance; below it, every delay of the referee's is looked for
_WALL_FACTOR = 5
_LEAST_WALL_SECONDS = 5  # a busy machine can hold any process up for seconds
# Workers yield to pages, so a bot may get very little of a core. Its wait still counts a little
# as silence, since a bot can lower its own priority.
_WAIT_WEIGHT = 0.2


class Pace(NamedTuple):
    """Where the time went, since the balance was last full."""

    this_move: float
    earlier_moves: int
    each_earlier: float


class Clock:
    """Times are from one monotonic source. `charge` must be called every `POLL_SECONDS`."""

    def __init__(self, control: TimeControl, usage: Callable[[], Usage], allowance: float) -> None:
        """`allowance` is free time for each round trip."""
        self._move_time = control.move_time
        self._cap = self.balance = control.move_time + control.bank
        self._longest_silence = max(_WALL_FACTOR * self._cap, _LEAST_WALL_SECONDS) + allowance
        self._allowance = allowance
        self._allowance_left = 0.0
        self._charged_to: float | None = None  # None while it is stopped
        self._silence = 0.0  # wall time since the last answer, less most waiting for a core
        self._held = 0.0  # wall time in all
        self._usage = usage
        self._first_reading: Usage | None = None
        self._reading = Usage()
        self._read_at = float("-inf")
        self._charged_unread = 0.0  # since the last reading
        self._after_last_answer = self._cap  # the balance then
        self._answers_since_full = 0

    @property
    def expired(self) -> bool:
        """Whether the balance is spent, or the bot has been silent too long for any excuse."""
        return self.balance < 0 or self._silence > self._longest_silence

    @property
    def pace(self) -> Pace:
        answers, before = self._answers_since_full, self._after_last_answer
        each = self._move_time + (self._cap - before) / answers if answers else 0
        return Pace(before - self.balance if self.balance < 0 else self._silence, answers, each)

    def start(self, now: float) -> None:
        """The bot has been sent turns."""
        if now - self._read_at > POLL_SECONDS:
            self._read(now)
        self._charged_to, self._allowance_left = now, self._allowance

    def stop(self) -> None:
        """The bot holds no turn."""
        self._charged_to = None

    def charge(self, now: float) -> None:
        """Bring the balance up to date."""
        if self._charged_to is None or now <= self._charged_to:
            return
        cost = wall = min(now - self._charged_to, _LONGEST_GAP)
        self._charged_to = now
        self._silence += wall
        self._held += wall
        if wall < min(_QUICK_SECONDS, self._move_time / 2):  # not worth a reading
            self._charged_unread += wall
        else:
            before, charged = self._reading, self._charged_unread
            if self.balance - wall < _AMPLE_SHARE * self._cap:
                OWN_THREADS.read_all_next()
            self._read(now)
            used = self._reading.since(before)
            cost = max(used.cpu - charged, wall - used.delay, 0)
            self._silence -= (1 - _WAIT_WEIGHT) * min(used.wait, wall)
        waived = min(cost, self._allowance_left)
        self._allowance_left -= waived
        self.balance -= cost - waived

    def credit(self, answers: int) -> None:
        """Each answer earns the move time, up to the cap."""
        self.balance = min(self.balance + answers * self._move_time, self._cap)
        self._silence, self._after_last_answer = 0.0, self.balance
        is_full = self.balance == self._cap
        self._answers_since_full = 0 if is_full else self._answers_since_full + answers

    def own_seconds(self) -> float:
        """The time that the bot has itself taken. Ask before its process is stopped.

        Quick answers are charged their wall time, which costs a bot nothing but would overstate
        this figure on a busy machine. So it is worked out from the totals.
        """
        if self._first_reading is None:
            return 0.0
        used = self._usage().since(self._first_reading)
        return max(min(used.cpu, self._held), self._held - used.delay)

    def _read(self, now: float) -> None:
        self._reading, self._read_at, self._charged_unread = self._usage(), now, 0.0
        self._first_reading = self._first_reading or self._reading
