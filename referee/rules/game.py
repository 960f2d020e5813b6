"""A whole game in one process, for self-play."""

from __future__ import annotations

from random import Random
from typing import Any, Final

from referee.rules.chance import shuffled
from referee.rules.moves import IllegalMoveError, Move, Play
from referee.rules.options import Rules
from referee.rules.round import PLAYS, Round
from referee.rules.scoreboard import Scoreboard
from referee.rules.turn import Timer, Turn, turn_in

_NO_CLOCK: Final = Timer()
_SEED_BYTES: Final = 6


class Game:
    """Every play is a turn here, forced ones too. One seed always gives the same decks."""

    def __init__(self, rules: Rules | None = None, seed: Any = None) -> None:
        self.rules: Final = rules or Rules()
        self.seed: Final = Random().getrandbits(64) if seed is None else seed
        self._rng: Final = Random(self.seed)
        self._id: Final = f"game-{self.seed}"
        self._board: Final = Scoreboard(self.rules)
        self._moves: Final[list[Move]] = []
        self._history: list[Play] = []
        self._seeds = b""
        self._round = Round(self.rules)
        self._deal()

    @property
    def over(self) -> bool:
        return self._board.over

    @property
    def scores(self) -> list[int]:
        """By seat."""
        return self._by_seat(self._board.scores)

    @property
    def places(self) -> list[int]:
        """By seat, as the scores stand."""
        return self._by_seat(self._board.places())

    def turn(self) -> Turn:
        """The turn of the seat to play."""
        self._refuse_if_over()
        board, start = self._board, _SEED_BYTES * len(self._history)
        turn = turn_in(self._round, board.rounds, self._history, board.scores, _NO_CLOCK)
        turn.game_id = self._id
        turn.seed = int.from_bytes(self._seeds[start : start + _SEED_BYTES], "little")
        return turn

    def play(self, move: Move) -> None:
        self._refuse_if_over()
        seat = self._round.to_play
        self._round.play(move)
        self._history.append(Play(seat, move))
        self._moves.append(move)
        if self._round.over:
            self._board.add_round(self._round.points())
            if not self._board.over:
                self._deal()

    def _deal(self) -> None:
        deck = bytes(shuffled(list(range(40)), self._rng.random))
        self._round = Round.deal(self.rules, deck, self._board.rounds % self.rules.players)
        self._history = []
        self._seeds = self._rng.randbytes(_SEED_BYTES * PLAYS)

    def _refuse_if_over(self) -> None:
        if self.over:
            raise IllegalMoveError("The game is over.")

    def _by_seat(self, by_side: list[int]) -> list[int]:
        return [by_side[seat % len(by_side)] for seat in range(self.rules.players)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self.rules, self.seed, self._moves)


def _replay(rules: Rules, seed: Any, moves: list[Move]) -> Game:
    game = Game(rules, seed)
    for move in moves:
        game.play(move)
    return game
