"""A move as actions, and a turn as the bytes of an observation. It is compiled, without NumPy.

An action is a card's index, 0 to 39. The first is the card to play. If that card can capture in
several ways, each further action is a card to take, until one way is left.
"""

from __future__ import annotations

from struct import pack
from typing import TYPE_CHECKING, Any, Final

from referee.rules import IllegalMoveError, Move, Rules, Turn

if TYPE_CHECKING:
    from mypy_extensions import i64

ACTIONS: Final = 40
_ALL: Final = (1 << ACTIONS) - 1
_MANY_ESCOBAS: Final = 9
# The eight columns that each byte of a mask stands for, as int8 and as float32.
_FLAGS: Final = [bytes([byte >> bit & 1 for bit in range(8)]) for byte in range(256)]
_FLOATS: Final = [pack("8f", *flags) for flags in _FLAGS]


class Choice:
    """A move that is being chosen, one action at a time. Sets of cards are masks."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._moves = turn.legal_moves
        self._chosen: i64 = 0
        self._offered: i64 = 0
        for move in self._moves:
            self._offered |= 1 << move.card.index

    @property
    def move(self) -> Move | None:
        """The move, once the actions leave only one."""
        return self._moves[0] if len(self._moves) == 1 else None

    def act(self, action: int) -> None:
        """Raises `IllegalMoveError` for an action that the mask forbids."""
        if not (0 <= action < ACTIONS and self._offered >> action & 1):
            raise IllegalMoveError(f"Action {action} is not legal here. See action_mask.")
        left = []
        in_every: i64 = _ALL
        in_any: i64 = 0
        for move in self._moves:
            cards: i64 = move.takes.mask | 1 << move.card.index
            if cards >> action & 1:
                left.append(move)
                in_every, in_any = in_every & cards, in_any | cards
        # A card that every way takes needs no action.
        self._moves, self._chosen, self._offered = left, in_every, in_any ^ in_every

    def mask(self) -> bytes:
        """An int8 for each action."""
        columns: list[bytes] = []
        _spread(self._offered, _FLAGS, columns)
        return b"".join(columns)

    def numbers(self) -> bytes:
        """What the seat may know, as float32. Sides are listed from its own, in playing order."""
        turn, rules = self.turn, self.turn.rules
        seat, sides, players, capturer = turn.seat, rules.sides, rules.players, turn.last_capturer
        captured, escobas, scores = turn.captured, turn.escobas, turn.scores
        order = [(seat + step) % sides for step in range(sides)]
        piles = [captured[side].mask for side in order]
        hand, table = turn.hand.mask, turn.table.mask
        columns: list[bytes] = []
        for cards in [hand, table, _ALL - hand - table - sum(piles), self._chosen, *piles]:
            _spread(cards, _FLOATS, columns)
        figures = [min(escobas[side] / _MANY_ESCOBAS, 1.0) for side in order]
        figures += [min(scores[side] / rules.target, 1.0) for side in order]
        figures += [float(capturer is not None and capturer % sides == side) for side in order]
        figures += [(seat - turn.leader) % players / (players - 1), turn.deck_size / ACTIONS]
        columns.append(pack(f"{len(figures)}f", *figures))
        return b"".join(columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return Choice, (self.turn,), self.__getstate__()


def observation_size(rules: Rules) -> int:
    """How many `numbers` there are under these rules."""
    return (4 + rules.sides) * ACTIONS + 3 * rules.sides + 2


def _spread(cards: i64, by_byte: list[bytes], columns: list[bytes]) -> None:
    for _ in range(ACTIONS // 8):
        columns.append(by_byte[cards & 255])
        cards >>= 8
