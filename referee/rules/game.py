"""A whole game in one process, for self-play."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import Any, Final

from referee.rules.cards import CARDS
from referee.rules.chance import shuffled
from referee.rules.loop import GameLoop
from referee.rules.moves import IllegalMoveError, Move
from referee.rules.options import Rules
from referee.rules.round import PLAYS
from referee.rules.turn import Timer, Turn, turn_in

_NO_CLOCK: Final = Timer()
_SEED_BYTES: Final = 6


class Game:
    """Every play is a turn here, forced ones too. One seed always gives the same decks."""

    def __init__(self, rules: Rules | None = None, seed: Any = None) -> None:
        self.rules: Final = rules or Rules()
        self.seed: Final = Random().getrandbits(64) if seed is None else seed
        self._rng: Final = Random(self.seed)
        self.id = f"game-{self.seed}"
        self._loop: Final = GameLoop(self.rules, partial(_shuffled_deck, self._rng))
        self._board: Final = self._loop.board
        self._decks: Final[list[bytes]] = []
        self._moves: Final[list[Move]] = []
        self._points: Final[list[list[int]]] = []  # by round and seat
        self._seeds = b""
        self._begin_round()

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

    @property
    def rounds(self) -> int:
        """How many have been played out."""
        return self._board.rounds

    @property
    def to_play(self) -> int:
        return self._loop.round.to_play

    def legal_moves(self) -> list[Move]:
        """Those of `turn()`, which takes longer to make. There are none once the game is over."""
        return self._loop.round.legal_moves()

    def turn(self) -> Turn:
        """The turn of the seat to play."""
        self._refuse_if_over()
        board, history = self._board, list(self._loop.round.plays)
        turn = turn_in(self._loop.round, board.rounds, history, board.scores, _NO_CLOCK)
        start = _SEED_BYTES * len(history)
        turn.game_id = self.id
        turn.seed = int.from_bytes(self._seeds[start : start + _SEED_BYTES], "little")
        return turn

    def play(self, move: Move) -> None:
        self._refuse_if_over()
        self._loop.round.play(move)
        self._moves.append(move)
        if self._loop.round.over:
            points = self._loop.round.points()
            self._points.append(self._by_seat(points))
            self._loop.end_round(points)
            if not self._board.over:
                self._begin_round()

    def record(self, names: Sequence[str] = ()) -> dict[str, Any]:
        """The finished game, as docs/records.md describes. `names` are by side."""
        rules = self.rules
        if not self.over:
            raise ValueError("Only a game that is over has a record.")
        if names and len(names) != rules.sides:
            raise ValueError(f"Give one name for each of the {rules.sides} sides, not {names!r}.")
        sides = [seat % rules.sides for seat in range(rules.players)]
        rounds = [
            {
                "deck": [str(CARDS[index]) for index in deck],
                "moves": [str(move) for move in self._moves[number * PLAYS : (number + 1) * PLAYS]],
                "points": self._points[number].copy(),
            }
            for number, deck in enumerate(self._decks)
        ]
        return {
            "format": 1,
            "id": self.id,
            "block": f"deals-{self.seed}",
            "rules": rules.as_dict(),
            "seats": [names[side] if names else f"side {side}" for side in sides],
            "rounds": rounds,
            "scores": self.scores,
            "places": self.places,
            "faults": [],
        }

    def _begin_round(self) -> None:
        self._decks.append(self._loop.deck)
        self._seeds = self._rng.randbytes(_SEED_BYTES * PLAYS)

    def _refuse_if_over(self) -> None:
        if self.over:
            raise IllegalMoveError("The game is over.")

    def _by_seat(self, by_side: list[int]) -> list[int]:
        return [by_side[seat % len(by_side)] for seat in range(self.rules.players)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _replay, (self.rules, self.seed, self._moves, self.id)


def _shuffled_deck(rng: Random, round: int) -> bytes:
    return bytes(shuffled(list(range(40)), rng.random))


def _replay(rules: Rules, seed: Any, moves: list[Move], id: str) -> Game:
    game = Game(rules, seed)
    game.id = id
    for move in moves:
        game.play(move)
    return game
