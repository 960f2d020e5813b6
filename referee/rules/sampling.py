"""Deals the cards that a seat cannot see, in a way that agrees with what it has seen."""

from collections.abc import Callable
from random import Random

from referee.rules import masks
from referee.rules.chance import below, shuffled
from referee.rules.moves import Play
from referee.rules.round import HAND_SIZE, Round

_MOST_TRIES = 100_000


class Sampler:
    """Every deal that agrees with the play so far is equally likely."""

    def __init__(
        self, known: Round, leader: int, unseen: int, deck_size: int, history: list[Play]
    ) -> None:
        """`known` holds only the hand of the seat to play."""
        self._known = known
        self._unseen = unseen
        self._deck_size = deck_size
        players, own = known.rules.players, known.to_play
        held, ahead = masks.count(known.hand_masks[own]), (own - leader) % players
        self._sizes = [
            0 if seat == own else held - int((seat - leader) % players < ahead)
            for seat in range(players)
        ]
        self._allowed = [unseen] * players
        if known.rules.capture == "hand":
            since_deal = (HAND_SIZE - held) * players + ahead
            self._learn_from_discards(history[max(len(history) - since_deal, 0) :])

    def _learn_from_discards(self, plays: list[Play]) -> None:
        """A seat that discarded held no card that could capture."""
        table = self._known.table_mask
        for seat, move in reversed(plays):
            if move.takes:
                table |= move.takes.mask
            else:
                table ^= 1 << move.card.index
                self._allowed[seat] &= masks.ALL ^ masks.capturers(table)

    def sample(self, rng: Random) -> Round:
        random = rng.random
        sample = self._known.copy()
        rest = shuffled(masks.indexes(self._unseen ^ self._deal_bound(sample, random)), random)
        for seat, size in enumerate(self._sizes):
            if self._allowed[seat] == self._unseen:
                for _ in range(size):
                    sample.hand_masks[seat] |= 1 << rest.pop()
        sample.stock = bytes(rest[: self._deck_size])
        return sample

    def _deal_bound(self, sample: Round, random: Callable[[], float]) -> int:
        """Deal to the seats of which something is known, and return the cards dealt.

        Each draws as if alone, and a clash starts again: drawing in turn would favour some deals.
        """
        for _ in range(_MOST_TRIES):
            dealt = clash = 0
            for seat, size in enumerate(self._sizes):
                if size and self._allowed[seat] != self._unseen:
                    hand = _draw(self._allowed[seat], size, random)
                    sample.hand_masks[seat] = hand
                    clash |= dealt & hand
                    dealt |= hand
            if not clash:
                return dealt
        raise ValueError("No deal agrees with this turn's history.")


def _draw(cards: int, size: int, random: Callable[[], float]) -> int:
    choices, hand = masks.indexes(cards), 0
    for _ in range(size):
        hand |= 1 << choices.pop(below(len(choices), random))
    return hand
