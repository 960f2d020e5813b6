"""The queue's policy: what is played next, and what a worker has room for.

Only an owner's first trial is urgent. Among equals, the owner with the fewest matches in play
goes first; then the placement that has waited longest, or the shortest tournament.
A team is one owner.
`leases` follows it, and `backlogs` reads it to say what a tournament waits for.
"""

from collections import Counter
from enum import IntEnum
from typing import Literal


class Urgency(IntEnum):
    """The lowest is played first."""

    TRIAL = 0
    AWAITED = 1
    """Somebody started it, and waits for its result."""
    CHALLENGE = 2
    BACKGROUND = 3


Lane = Literal["any", "urgent", "trial"]
"""What a worker has room for. Beyond its slots it takes only work of owners who have none in play:
urgent is a trial, an awaited tournament, a challenge, or a placement's first match.
A class's gradings would fill that lane for as long as they last, so they take only slots."""
# Beyond its slots, a worker takes on what must not wait for a long match to end.
SPARE_LANES: tuple[Lane, ...] = ("urgent", "trial")

_IS_GRADING = f"(urgency = {Urgency.AWAITED} AND bot_id IS NOT NULL)"
LANES: dict[Lane, str] = {
    "any": "true",
    "urgent": f"""owners_playing = 0 AND NOT {_IS_GRADING}
                  AND (urgency < {Urgency.BACKGROUND} OR games_played = 0)""",
    "trial": f"owners_playing = 0 AND urgency = {Urgency.TRIAL}",
}
IS_FURTHER_TRIAL = f"(urgency = {Urgency.TRIAL} AND owners_playing > 0)"
"""It is not urgent, and waits for a worker with cores to spare."""
FAIR_ORDER = f"""
    CASE WHEN {IS_FURTHER_TRIAL} THEN {Urgency.BACKGROUND} ELSE urgency END,
    owners_playing, urgency, playing,
    CASE WHEN urgency = {Urgency.BACKGROUND}
         THEN (SELECT max(finished_at) FROM matches WHERE tournament_id = running.id)
    END NULLS FIRST,
    games_planned - games_played, id"""


def running(condition: str = "true") -> str:
    """SQL for the running tournaments, or those of one owner, with their share of the slots.

    `playing` counts a tournament's matches in play, and `owners_playing` those of all that its
    owner has of that urgency. A named tournament is its own owner. A bot has one trial at a time,
    newest first, since the others are not needed if that passes: `has_turn` is false for them.
    """
    return f"""(
        SELECT *, sum(playing) OVER (PARTITION BY urgency, coalesce(owner_id, -id))
                      AS owners_playing,
               urgency <> {Urgency.TRIAL} OR bot_id IS NULL
               OR (sum(playing) OVER same_bot = 0 AND id = max(id) OVER same_bot) AS has_turn
        FROM (SELECT r.id, r.urgency, r.bot_id, r.games_planned, r.games_played, r.created_at,
                     (SELECT (team_of(owner_id))[1] FROM bots WHERE id = r.bot_id) AS owner_id,
                     (SELECT count(*) FROM matches
                      WHERE tournament_id = r.id AND state = 'leased') AS playing
              FROM tournaments r WHERE r.state = 'running' AND {condition}) r
        WINDOW same_bot AS (PARTITION BY urgency, bot_id))"""


def free_lane(taken: Counter[Lane | None], slots: int) -> Lane | None:
    """Where a worker that plays so many matches in each lane has room for one more."""
    if taken["any"] < slots:
        return "any"
    return next((lane for lane in SPARE_LANES if not taken[lane]), None)


def has_cores_to_spare(playing: int, slots: int) -> bool:
    """Whether a worker takes further trials, each of which can keep two cores busy."""
    return 2 * playing < slots
