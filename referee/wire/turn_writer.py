"""Writes `Turn` messages for the referee."""

from __future__ import annotations

from struct import pack
from typing import TYPE_CHECKING, Final

from referee.plan.deals import SEED_BYTES
from referee.records.packing import pack_move
from referee.rules import masks
from referee.rules.options import OPTIONS, Rules
from referee.rules.round import Round
from referee.wire.fields import fixed64, number, sized

if TYPE_CHECKING:
    from mypy_extensions import i64

# For each byte of a mask, and each value of that byte, its cards as `Card` numbers.
_CARD_BYTES: Final = [
    bytes([1 + index for index in masks.indexes(byte << shift)])
    for shift in range(0, 40, 8)
    for byte in range(256)
]
_DECK_SIZES: Final = [number(10, size) for size in range(40)]
_LAST_CAPTURERS: Final = [number(11, seat) for seat in range(4)]
_SEED_START: Final = fixed64(12, b"")
_SEED_END: Final = bytes(8 - SEED_BYTES)


class MoveBytes:
    """A move in each form that the referee writes."""

    def __init__(self, code: int) -> None:
        move = number(1, masks.card_of(code) + 1) + _cards(2, masks.takes_of(code))
        self.as_legal: Final = sized(9, move)
        self.as_play: Final = [sized(14, number(1, seat) + sized(2, move)) for seat in range(4)]
        self.packed: Final = pack_move(code)


_MOVES: Final[dict[int, MoveBytes]] = {}


def move_bytes(code: int) -> MoveBytes:
    key: int = masks.key_of(code)
    found = _MOVES.get(key)
    if found is None:
        found = _MOVES[key] = MoveBytes(code)
    return found


def rules_field(rules: Rules) -> bytes:
    """Each option is the field of its place, and a word is the number of its place, from 1."""
    fields = []
    for at, option in enumerate(OPTIONS):
        value = getattr(rules, option.name)
        is_word = isinstance(value, str)
        fields.append(number(at + 1, option.values.index(value) + 1 if is_word else int(value)))
    return sized(4, b"".join(fields))


class TurnWriter:
    """The turns of one round. It reads only what the seat to play may see."""

    def __init__(
        self, game_id: str, rules: bytes, round: Round, count: int, scores: list[int], seeds: bytes
    ) -> None:
        """`rules` is a `rules_field`, `count` the round's number, and `scores` are by side."""
        game = sized(2, game_id.encode())
        place = rules + number(5, count) + number(6, round.to_play)
        self._starts: Final = [game + number(3, s) + place for s in range(len(round.hand_masks))]
        self._round: Final = round
        self._scores: Final = scores
        self.seeds: Final = seeds
        self._piles: Final = [-1] * len(scores)  # those that `_sides` were written for
        self._sides: Final = [b""] * len(scores)
        self._history = b""
        self.plays: Final[list[int]] = []  # their codes

    def add_play(self, seat: int, code: int, move: MoveBytes) -> None:
        self._history = self._history + move.as_play[seat]
        self.plays.append(code)

    def write(self, turn_id: int, codes: list[int]) -> bytes:
        """The turn of the seat to play, as a field of `Turns`."""
        round = self._round
        parts = [
            number(1, turn_id),
            self._starts[round.to_play],
            _cards(7, round.hand_masks[round.to_play]),
            _cards(8, round.table_mask),
        ]
        for code in codes:
            parts.append(move_bytes(code).as_legal)
        parts.append(_DECK_SIZES[len(round.stock)])
        if round.last_capturer is not None:
            parts.append(_LAST_CAPTURERS[round.last_capturer])
        parts.append(_SEED_START)
        seed_at = SEED_BYTES * len(self.plays)
        parts.append(self.seeds[seed_at : seed_at + SEED_BYTES])
        parts.append(_SEED_END)
        for seat in range(len(self._starts)):
            parts.append(self._side(seat % len(self._sides)))
        parts.append(self._history)
        return sized(1, b"".join(parts))

    def _side(self, side: int) -> bytes:
        pile = self._round.pile_masks[side]
        if pile != self._piles[side]:
            self._piles[side] = pile
            counts = number(2, self._round.escobas[side]) + number(3, self._scores[side])
            self._sides[side] = sized(13, _cards(1, pile) + counts)
        return self._sides[side]


def turns_response(
    turns: list[bytes], time_left: float, move_time: float, bank: float, first_id: int = 0
) -> bytes:
    """`first_id` goes with lines, which have no ids."""
    clock = [fixed64(2 + at, pack("<d", s)) for at, s in enumerate([time_left, move_time, bank])]
    return sized(2, b"".join([*turns, *clock, number(6, first_id) if first_id else b""]))


def _cards(field: i64, mask: i64) -> bytes:
    cards = b""
    row: i64 = 0
    while mask:
        if mask & 255:
            more = _CARD_BYTES[row + (mask & 255)]
            cards = cards + more if cards else more
        mask >>= 8
        row += 256
    return sized(field, cards) if cards else cards
