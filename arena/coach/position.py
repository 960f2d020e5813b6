"""A position within one hand, lean enough to make a million a second. It is compiled.

Cards are masks and moves are codes, as in `referee.rules.masks`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from referee.rules import Cards, Round, Rules, masks

if TYPE_CHECKING:
    from mypy_extensions import i64

HAND_SIZE: Final = 3
PLAYS: Final = 36
NOBODY: Final = -1
_PLAIN_SUITS: Final = masks.ALL ^ masks.OROS
_SIEVE: Final = 0xF_0F0F_0F0F


def by_value(cards: i64) -> i64:
    """How many cards there are of each value, in four bits each."""
    oros: i64 = masks.OROS
    return (cards & oros) + (cards >> 1 & oros) + (cards >> 2 & oros) + (cards >> 3 & oros)


def count(cards: i64) -> i64:
    """As `masks.count`, since a call into another compiled library costs more than this does."""
    counts = by_value(cards)
    return ((counts & _SIEVE) + (counts >> 4 & _SIEVE)) % 255


class Variant:
    """The rules, in a form that compiled code reads quickly."""

    def __init__(self, rules: Rules) -> None:
        self.rules: Final = rules
        self.players: Final[i64] = rules.players
        self.sides: Final[i64] = rules.sides
        self.any_card: Final[bool] = rules.capture == "card"
        self.majority: Final[bool] = rules.sevens == "majority"
        self.setenta: Final[bool] = rules.sevens == "setenta"

    def likeness(self, cards: i64) -> i64:
        """Equal for sets that play and score alike: only a setenta tells copas from bastos."""
        if self.setenta:
            return cards
        return cards & masks.OROS | by_value(cards & _PLAIN_SUITS) << 1

    def move_likeness(self, code: i64) -> i64:
        """Equal for moves that play and score alike."""
        card = code & 63
        if card & 3 and not self.setenta:
            card |= 3
        return self.likeness(code >> 6) << 6 | card


class Position:
    """Never changed once it is made, so positions share their lists. An unknown hand is empty."""

    def __init__(
        self,
        variant: Variant,
        hands: list[int],
        ruled_out: list[int],
        piles: list[int],
        escobas: list[int],
    ) -> None:
        self.variant: Final = variant
        self.hands = hands  # by seat
        self.ruled_out = ruled_out  # by seat: cards that it cannot hold, or it would have captured
        self.piles = piles  # by side
        self.escobas = escobas  # by side
        self.table: i64 = 0
        self.to_play: i64 = 0
        self.played: i64 = 0  # plays so far in the round
        self.last_capturer: i64 = NOBODY  # a seat

    @staticmethod
    def opening(round: Round) -> Position:
        """A round that has just been dealt."""
        hands, piles = round.hand_masks.copy(), round.pile_masks.copy()
        variant, escobas = Variant(round.rules), round.escobas.copy()
        position = Position(variant, hands, [0] * len(hands), piles, escobas)
        position.table, position.to_play = round.table_mask, round.to_play
        if round.last_capturer is not None:
            position.last_capturer = round.last_capturer
        return position

    def holding(self, hands: list[int]) -> Position:
        """The same position with other hands."""
        twin = Position(self.variant, hands, self.ruled_out, self.piles, self.escobas)
        twin.table, twin.to_play = self.table, self.to_play
        twin.played, twin.last_capturer = self.played, self.last_capturer
        return twin

    def as_seen(self) -> Position:
        """Without the hands that the seat to play cannot see."""
        hands = [0] * len(self.hands)
        hands[self.to_play] = self.hands[self.to_play]
        return self.holding(hands)

    def unseen(self, seat: i64) -> i64:
        """The cards that are in the deck or in other hands."""
        seen: i64 = self.hands[seat]
        for pile in self.piles:
            cards: i64 = pile
            seen |= cards
        return masks.ALL ^ (seen | self.table)

    def plays_left_in_hand(self) -> i64:
        """Until the next deal. Between two hands, that is all of the coming one."""
        plays = HAND_SIZE * self.variant.players
        return plays - self.played % plays

    def hand_size(self, seat: i64) -> i64:
        """How many cards a seat holds, or is about to be dealt."""
        players = self.variant.players
        wait = (seat - self.to_play) % players
        return (self.plays_left_in_hand() - wait + players - 1) // players

    def is_last_hand(self) -> bool:
        return self.plays_left_in_hand() == PLAYS - self.played

    def between_hands(self) -> bool:
        return self.played % (HAND_SIZE * self.variant.players) == 0

    def legal_codes(self) -> list[int]:
        return masks.legal_codes(self.hands[self.to_play], self.table, self.variant.any_card)

    def distinct_codes(self) -> list[int]:
        """The first legal move of each set that play and score alike."""
        codes = self.legal_codes()
        if len(codes) == 1:
            return codes
        distinct: list[int] = []
        known: list[int] = []
        for code in codes:
            likeness = self.variant.move_likeness(code)
            if likeness not in known:
                known.append(likeness)
                distinct.append(code)
        return distinct

    def after(self, code: i64) -> Position:
        """The position after a legal move, and before any deal."""
        variant, seat = self.variant, self.to_play
        card, takes = 1 << (code & 63), code >> 6
        following = self.holding(self.hands.copy())
        following.hands[seat] = card ^ self.hands[seat]
        following.to_play = (seat + 1) % variant.players
        following.played += 1
        if takes:
            side = seat % variant.sides
            following.table ^= takes
            following.last_capturer = seat
            following.piles = self.piles.copy()
            following.piles[side] = card | takes | self.piles[side]
            if not following.table:
                following.escobas = self.escobas.copy()
                following.escobas[side] += 1
        else:
            following.table |= card
        if following.between_hands():
            following.ruled_out = [0] * len(self.hands)
        elif not takes and not variant.any_card:
            following.ruled_out = self.ruled_out.copy()
            following.ruled_out[seat] |= masks.capturers(self.table)
        return following

    def final_piles(self) -> list[Cards]:
        """By side, once the last capturer has what is left on the table."""
        piles = self.piles.copy()
        if self.last_capturer != NOBODY:
            side = self.last_capturer % self.variant.sides
            piles[side] = self.table | piles[side]
        return [Cards(pile) for pile in piles]


class Branches:
    """The distinct moves of many positions in one flat list, so that one call values them all."""

    def __init__(self, positions: list[Position]) -> None:
        self.codes: Final[list[int]] = []
        self.outcomes: Final[list[Position]] = []
        self.starts: Final[list[int]] = []  # of each position's moves
        for position in positions:
            self.starts.append(len(self.codes))
            for code in position.distinct_codes():
                self.codes.append(code)
                self.outcomes.append(position.after(code))

    def span(self, number: int) -> range:
        """Where one position's moves are."""
        last = number + 1 == len(self.starts)
        return range(self.starts[number], len(self.codes) if last else self.starts[number + 1])

    def best(self, values: list[float]) -> list[int]:
        """Where each position's move of the highest value is."""
        chosen = self.starts.copy()
        for number, start in enumerate(self.starts):
            end = self.starts[number + 1] if number + 1 < len(chosen) else len(values)
            for at in range(start + 1, end):
                if values[at] > values[chosen[number]]:
                    chosen[number] = at
        return chosen

    def outdone(self) -> list[tuple[int, int]]:
        """Pairs of captures that are alike, but that the second wins an oro more than the first.

        That can never do harm, except to a setenta.
        """
        pairs: list[tuple[int, int]] = []
        for number, start in enumerate(self.starts):
            end = self.starts[number + 1] if number + 1 < len(self.starts) else len(self.codes)
            if not self.outcomes[start].variant.setenta:
                for worse in range(start + 1, end):
                    for better in range(start, worse):  # legal moves list the oro first
                        if _outdoes(self.codes[better], self.codes[worse]):
                            pairs.append((worse, better))
        return pairs


def _outdoes(code: i64, other: i64) -> bool:
    if code < 64 or code & 60 != other & 60 or by_value(code >> 6) != by_value(other >> 6):
        return False
    won, others = code >> 6 | 1 << (code & 63), other >> 6 | 1 << (other & 63)
    return others & ~won & masks.OROS == 0
