"""What the other seats may hold, weighted by how well it explains their plays in this hand."""

from math import comb
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.coach.network import Network, leads, rows_of
from arena.coach.position import Branches, Position
from arena.coach.turns import plays_in_hand
from referee.rules import Turn, masks

# Others are taken to choose among moves with odds that fall by e for each `_SLIP` points lost,
# and now and then at random.
_SLIP, _LAST_SLIP = 0.12, 0.3  # the network, which judges that loss, errs more in a last hand
_AT_RANDOM = 0.1
_SPARE = 3  # deals that are weighed for each that is kept


class Deals(NamedTuple):
    """Ways in which the unseen cards may lie."""

    hands: list[list[int]]
    """Each deal's hands by seat, with the viewer's left empty."""
    weights: NDArray[np.float64]
    complete: bool
    """They are all the ways that there are, and no sample."""


def likely_deals(turn: Turn, positions: list[Position], network: Network, count: int) -> Deals:
    """At most `count` deals. `positions` are those of `positions_in_hand`."""
    now = positions[-1]
    rng = Random(turn.hand.mask << 40 | turn.table.mask)  # one view always gets one answer
    deals = (
        _every_deal(now) if turn.rules.players == 2 else _sampled(turn, now, _SPARE * count, rng)
    )
    deals = _thinned(deals, _SPARE * count, rng)
    weights = deals.weights
    for position, play in zip(positions, plays_in_hand(turn), strict=False):
        if play.seat != turn.seat:
            weights = weights * _likelihoods(position, deals, play.move.code, network)
    return _thinned(deals._replace(weights=weights), count, rng)


def dealt(position: Position, deals: Deals) -> list[Position]:
    """The position under each deal."""
    known = position.hands
    return [position.holding(list(map(int.__or__, known, hands))) for hands in deals.hands]


def _every_deal(position: Position) -> Deals:
    """The one rival's possible hands. Those that play alike are one hand of greater weight."""
    rival = 1 - position.to_play
    alike: dict[int, list[int]] = {}
    for card in masks.indexes(position.unseen(position.to_play) & ~position.ruled_out[rival]):
        alike.setdefault(position.variant.move_likeness(card), []).append(1 << card)
    size = position.hand_size(rival)
    by_size: list[list[tuple[int, int]]] = [[(0, 1)], *([] for _ in range(size))]
    for cards in alike.values():
        for total in range(size, 0, -1):
            for taken in range(1, min(len(cards), total) + 1):
                more, ways = sum(cards[:taken]), comb(len(cards), taken)
                by_size[total] += [(hand | more, n * ways) for hand, n in by_size[total - taken]]
    hands = [[0, hand] if rival else [hand, 0] for hand, _ in by_size[size]]
    return Deals(hands, np.array([ways for _, ways in by_size[size]], float), complete=True)


def _sampled(turn: Turn, position: Position, count: int, rng: Random) -> Deals:
    """Deals that play alike are one of greater weight, so a last hand has few."""
    alike: dict[tuple[int, ...], list[list[int]]] = {}
    for _ in range(count):
        hands = turn.sample(rng).hand_masks
        hands[turn.seat] = 0
        alike.setdefault(tuple(map(position.variant.likeness, hands)), []).append(hands)
    weights = np.array([len(each) for each in alike.values()], float)
    return Deals([each[0] for each in alike.values()], weights, complete=False)


def _thinned(deals: Deals, count: int, rng: Random) -> Deals:
    """By systematic resampling, which spreads its draws evenly and so adds little noise."""
    if len(deals.hands) <= count:
        return deals
    shares = np.cumsum(deals.weights) / deals.weights.sum()
    drawn = np.searchsorted(shares[:-1], (np.arange(count) + rng.random()) / count)
    kept, times = np.unique(drawn, return_counts=True)
    return Deals([deals.hands[at] for at in kept.tolist()], times.astype(float), complete=False)


def _likelihoods(
    position: Position, deals: Deals, code: int, network: Network
) -> NDArray[np.float64]:
    """The chance of this move under each deal. Only the mover's own hand bears on it."""
    variant, seat = position.variant, position.to_play
    kinds = np.array([variant.likeness(hands[seat]) for hands in deals.hands], np.int64)
    _, examples, by_deal = np.unique(kinds, return_index=True, return_inverse=True)
    distinct = deals._replace(hands=[deals.hands[at] for at in examples.tolist()])
    branches = Branches(dealt(position, distinct))
    values = leads(network.forecast(rows_of(branches.outcomes), variant.sides))
    slip = _LAST_SLIP if position.is_last_hand() else _SLIP
    odds = np.exp((values - values.max()).astype(float) / slip)
    likeness = variant.move_likeness(code)
    made = np.array([variant.move_likeness(each) == likeness for each in branches.codes])
    choices = np.diff(branches.starts, append=len(odds))
    skilled = odds[made] / np.add.reduceat(odds, branches.starts)
    chances: NDArray[np.float64] = (1 - _AT_RANDOM) * skilled + _AT_RANDOM / choices
    return np.take(chances, by_deal)
