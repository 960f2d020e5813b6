"""Cuts a match as it is leased, where slots would otherwise stand idle while it is played.

A part is a range of the match's blocks. Its games keep their numbers, and so their deals.
"""

from dataclasses import replace
from math import ceil, factorial
from statistics import fmean

from arena.server.core.database import Connection
from arena.server.tournaments.queries import parts, tournaments, workers
from arena.server.tournaments.queries.leases import Lease
from arena.server.tournaments.queries.policy import Urgency
from referee.plan.matches import TimeControl, slowest_seconds
from referee.rules import Rules

# Each part starts its own bots. This is by the cautious estimate, about twice what it takes.
_SHORTEST_SECONDS = 5
# A sample has had no trial, and one on a busy machine understates a bot that waits.
_LEAST_MOVE_SECONDS = 0.0025


def share_out(connection: Connection, lease: Lease) -> Lease:
    """What to play of a lease that this transaction took. The rest of it waits for other slots.

    On the same deals a match is never cut, since its slices must not depend on the workers.
    """
    if lease.deals_of is not None:
        return lease
    slots = workers.count_slots(connection) - parts.held_by_others(connection, lease)
    games_left = parts.games_left(connection, lease, slots)
    if lease.games * slots <= games_left:
        return lease
    tournament = tournaments.get(connection, lease.tournament_id)
    if tournament.urgency != Urgency.AWAITED:  # a trial is judged whole, and the others are short
        return lease
    pace = fmean(max(each, _LEAST_MOVE_SECONDS) for each in parts.paces(connection, lease))
    games = games_to_keep(lease.games, games_left / slots, pace, tournament.rules)
    if games < lease.games:
        parts.cut(connection, lease, games)
    return replace(lease, games=games)


def games_to_keep(games: int, share: float, seconds_per_move: float, rules: Rules) -> int:
    """The first of equal parts, each about a slot's `share` of all the games that are left.

    Every order of seats is played equally often in each. What does not divide goes to the first,
    which starts soonest.
    """
    unit = factorial(rules.sides)
    seconds = slowest_seconds(games, rules, TimeControl(move_time=1)) * seconds_per_move
    count = min(round(games / share), int(seconds / _SHORTEST_SECONDS), games // unit)
    return ceil(games // unit / count) * unit if count > 1 else games
