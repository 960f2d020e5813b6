"""Writes turns as lines of key=value words, for a bot by lines. docs/lines.md is the format."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from referee.plan.deals import SEED_BYTES
from referee.rules import masks
from referee.rules.cards import CARDS
from referee.rules.options import Rules
from referee.rules.round import Round
from referee.wire.fields import sized

if TYPE_CHECKING:
    from mypy_extensions import i64

_DIGITS: Final = [str(each).encode() for each in range(256)]
_NAMES: Final = [str(card).encode() for card in CARDS]
# Cards are looked up eight at a time: those joined by commas, and then those by plus signs.
_EIGHTS: Final = [
    between.join([_NAMES[at] for at in masks.indexes(eight << shift)])
    for between in (b",", b"+")
    for shift in range(0, 40, 8)
    for eight in range(256)
]
_BY_PLUS: Final = 5 * 256


def rules_words(rules: Rules) -> str:
    return " ".join(
        [f"{k}={int(v) if isinstance(v, bool) else v}" for k, v in rules.as_dict().items()]
    )


class LineWriter:
    """The turns of one round, as `TurnWriter` has them. The bridge adds the clock."""

    def __init__(
        self, game_id: str, rules: str, round: Round, count: int, scores: list[int], seeds: bytes
    ) -> None:
        """`rules` are `rules_words`, `count` the round's number, and `scores` are by side."""
        seats, sides = range(len(round.hand_masks)), len(scores)
        place = f"round={count} leader={count % len(seats)} deck_size="
        by_seat = ",".join([str(scores[seat % sides]) for seat in seats])
        self._starts: Final = [f"game={game_id} seat={seat} hand=".encode() for seat in seats]
        self._places: Final = [f" side={seat % sides} {place}".encode() for seat in seats]
        self._scores: Final = f" scores={by_seat} escobas=".encode()
        self._rules: Final = f" {rules}".encode()
        self._round: Final = round
        self._seeds: Final = seeds
        self._piles: Final = [0] * sides  # those that `_captured` was written for
        self._captured: Final = [b""] * sides
        self._history = b""
        self._plays = 0  # those in `_history`

    def write(self, plays: list[int], codes: list[int]) -> bytes:
        """The turn of the seat to play, as a field of `Turns`."""
        round = self._round
        hand: i64 = round.hand_masks[round.to_play]
        parts = [self._starts[round.to_play]]
        _add_cards(parts, hand, 0)
        parts.append(b" table=")
        _add_cards(parts, round.table_mask, 0)
        parts.append(b" legal=")
        for code in codes:
            _add_move(parts, code)
            parts.append(b",")
        parts[-1] = self._places[round.to_play]
        parts.append(_DIGITS[len(round.stock)])
        parts.append(b" last_capturer=")
        if round.last_capturer is not None:
            parts.append(_DIGITS[round.last_capturer])
        parts.append(self._scores)
        captured = self._add_seats(parts)
        parts.append(self._history_of(plays))
        parts.append(b" unseen=")
        _add_cards(parts, masks.ALL ^ (hand | round.table_mask | captured), 0)
        parts.append(b" seed=")
        parts.append(str(self._seed(len(plays))).encode())
        parts.append(self._rules)
        return sized(5, b"".join(parts))

    def _add_seats(self, parts: list[bytes]) -> i64:
        """Their escobas and their piles. Returns all that has been captured."""
        round, sides = self._round, len(self._piles)
        captured: i64 = 0
        for side, pile in enumerate(round.pile_masks):
            captured |= pile
            if pile != self._piles[side]:
                cards: list[bytes] = []
                _add_cards(cards, pile, _BY_PLUS)
                self._piles[side], self._captured[side] = pile, b"".join(cards)
        for seat in range(len(self._starts)):
            parts.append(_DIGITS[round.escobas[seat % sides]])
            parts.append(b",")
        parts[-1] = b" captured="
        for seat in range(len(self._starts)):
            parts.append(self._captured[seat % sides])
            parts.append(b",")
        parts[-1] = b" history="
        return captured

    def _history_of(self, plays: list[int]) -> bytes:
        parts = [self._history]
        for at in range(self._plays, len(plays)):
            if at:
                parts.append(b",")
            _add_move(parts, plays[at])
        self._history, self._plays = b"".join(parts), len(plays)
        return self._history

    def _seed(self, play: i64) -> i64:
        seed: i64 = 0
        at = SEED_BYTES * (play + 1)
        while at > SEED_BYTES * play:
            at -= 1
            seed = seed << 8 | self._seeds[at]
        return seed


def _add_move(parts: list[bytes], code: i64) -> None:
    parts.append(_NAMES[masks.card_of(code)])
    if takes := masks.takes_of(code):
        parts.append(b":")
        _add_cards(parts, takes, _BY_PLUS)


def _add_cards(parts: list[bytes], mask: i64, row: i64) -> None:
    between = b"+" if row else b","
    while mask:
        if mask & 255:
            parts.append(_EIGHTS[row + (mask & 255)])
            if mask >> 8:
                parts.append(between)
        mask, row = mask >> 8, row + 256
