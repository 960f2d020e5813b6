"""Runs a bot's function on the referee's batches, and keeps an eye on its clock."""

import faulthandler
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from time import perf_counter

from arena.sdk import stream
from arena.sdk.hooks import Hooks, OnEnd, OnStart, report
from arena.sdk.stream import Send
from referee.rules import Move, NotationError, Turn
from referee.rules.turn import Timer
from referee.wire.answers import answer, answers_request, error_answer
from referee.wire.turn_reader import GAME_ENDS, TURNS, Batch, kind_of

LONGEST_HOLD = 0.02  # an answer earns its time only once the referee has it
_PATIENCE = 0.1  # for a large batch, while the clock has room for so many moves
_AMPLE_MOVES = 10
_SAFE_SHARE = 0.8  # of the move time; the rest is for sending


def run(
    choose: Callable[[Turn], Move],
    *,
    on_game_start: OnStart | None = None,
    on_game_end: OnEnd | None = None,
) -> None:
    """Play until the referee is done. An exception in `choose` forfeits that game alone."""
    _show_stack_on_timeout()
    stream.play(_OneByOne(choose, Hooks(on_game_start, on_game_end)))


def run_batch(
    choose_many: Callable[[list[Turn]], Sequence[Move]],
    *,
    on_game_start: OnStart | None = None,
    on_game_end: OnEnd | None = None,
) -> None:
    """Like `run`, for a function that takes turns of different games and returns a move for each.

    The lists are as long as the clock allows, up to 512.
    """
    _show_stack_on_timeout()
    stream.play(_Together(choose_many, Hooks(on_game_start, on_game_end)))


def _show_stack_on_timeout() -> None:
    """The referee sends this signal just before it stops a bot whose clock has run out."""
    if sys.platform != "win32":
        faulthandler.register(signal.SIGVTALRM, 2, all_threads=False, chain=True)


def _as_move(chosen: object) -> object:
    """A move's text stands for the move."""
    try:
        return Move.parse(chosen) if isinstance(chosen, str) else chosen
    except NotationError:
        return chosen


class BatchPlayer:
    """Reads each batch and keeps the clock. A subclass chooses the moves."""

    batch_type, as_lines = Batch, False

    def __init__(self, hooks: Hooks) -> None:
        self.hooks = hooks
        self.timer = Timer()

    def on_join(self) -> None:
        self.hooks.forget_games()

    def on_response(self, response: bytes, send: Send) -> None:
        kind, arrived = kind_of(response), perf_counter()
        if kind == TURNS:
            batch = self.batch_type(response, self.timer)
            self.timer.deadline = arrived + batch.time_left
            self.timer.budget = _SAFE_SHARE * batch.move_time
            self.play(batch, send)
        elif kind == GAME_ENDS and self.hooks.wanted:
            self.hooks.on_game_ends(response)

    def play(self, batch: Batch, send: Send) -> None:
        raise NotImplementedError

    def deliver(self, answers: list[bytes], batch: Batch, send: Send) -> None:
        send(answers_request(answers))
        if self.timer.deadline < inf:
            earned = self.timer.deadline + len(answers) * batch.move_time
            self.timer.deadline = min(earned, perf_counter() + batch.move_time + batch.bank)


class _OneByOne(BatchPlayer):
    def __init__(self, choose: Callable[[Turn], Move], hooks: Hooks) -> None:
        super().__init__(hooks)
        self._choose = choose
        self._waited = 0.0

    def play(self, batch: Batch, send: Send) -> None:
        choose, hooks = self._choose, self.hooks if self.hooks.wanted else None
        hold = min(LONGEST_HOLD, batch.move_time / 4)
        # Each message costs the referee, so with time to spare a batch goes back in two halves.
        answers, since, left = [], perf_counter(), len(batch.turns)
        for turn, turn_id, offered in zip(batch.turns, batch.ids, batch.offered, strict=True):
            try:
                if hooks:
                    hooks.before(turn)
                answers.append(answer(turn_id, offered, _as_move(choose(turn)), turn.noted))
            except Exception as error:
                answers.append(error_answer(turn_id, report(error), turn.noted))
            now, left = perf_counter(), left - 1
            if now - since <= hold:
                continue
            is_low = self.timer.deadline - now < _AMPLE_MOVES * batch.move_time
            if now - since > _PATIENCE:  # a hosted bot is not charged its wait for a core
                since = min(since + self._waited_for_a_core(), now)
            if is_low or now - since > _PATIENCE or 1 < left <= len(answers):
                self.deliver(answers, batch, send)
                answers, since = [], perf_counter()
        if answers:
            self.deliver(answers, batch, send)

    def _waited_for_a_core(self) -> float:
        """Seconds, since this was last asked. Only Linux tells."""
        before = self._waited
        with suppress(OSError), open("/proc/thread-self/schedstat", "rb") as stats:  # noqa: PTH123
            self._waited = int(stats.read().split()[1]) / 1e9
        return self._waited - before


class _Together(BatchPlayer):
    def __init__(self, choose_many: Callable[[list[Turn]], Sequence[Move]], hooks: Hooks) -> None:
        super().__init__(hooks)
        self._choose_many = choose_many
        self._pace = inf  # seconds a turn in the last call

    def play(self, batch: Batch, send: Send) -> None:
        done = 0
        while done < len(batch.turns):
            # A call earns nothing until it returns, so it must fit well within the clock.
            spare = min(self.timer.deadline - perf_counter(), batch.move_time + batch.bank)
            size = max(int(spare / 2 / min(batch.move_time, 2 * self._pace)), 1)
            places = range(done, min(done + size, len(batch.turns)))
            started = perf_counter()
            answers = self._answer(batch, places)
            self._pace = max((perf_counter() - started) / len(places), 1e-6)
            self.deliver(answers, batch, send)
            done = places.stop

    def _answer(self, batch: Batch, places: range) -> list[bytes]:
        turns = batch.turns[places.start : places.stop]
        try:
            if self.hooks.wanted:
                for turn in turns:
                    self.hooks.before(turn)
            moves = list(self._choose_many(turns))
            if len(moves) != len(places):
                raise ValueError(f"choose_many gave {len(moves)} moves for {len(places)} turns.")
        except Exception as error:
            if len(places) == 1:
                return [error_answer(batch.ids[places[0]], report(error), turns[0].noted)]
            report(error)
            for turn in turns:  # each is about to be asked again
                turn.noted = ""
        else:
            return [
                answer(batch.ids[at], batch.offered[at], _as_move(move), batch.turns[at].noted)
                for at, move in zip(places, moves, strict=True)
            ]
        # Halve the list until the turn that fails is alone, so that only its game is lost.
        middle = len(places) // 2
        return self._answer(batch, places[:middle]) + self._answer(batch, places[middle:])
