"""What is left to play in the tournaments that have not ended, or that failed."""

from dataclasses import dataclass
from datetime import datetime

from arena.server.bots.queries.entrants import ONLINE
from arena.server.core.database import Connection
from arena.server.core.rows import fetch
from arena.server.tournaments.queries import policy
from arena.server.tournaments.schemas import KindName, State
from referee.messages import Message

_SAME_OWNER = """r.bot_id IN (
    SELECT id FROM bots
    WHERE owner_id IN (SELECT unnest(team_of(owner_id)) FROM bots WHERE id = t.bot_id))"""
_OWNERS_TRIALS = f"""SELECT id, has_turn, {policy.IS_FURTHER_TRIAL} AS is_further
                     FROM {policy.running(f"t.kind = 'trial' AND {_SAME_OWNER}")} mine"""
# 300 bots have 44,850 matches. What they need is of interest only while none is in play.
_STALLED = """FROM matches
              WHERE tournament_id = t.id AND state = 'waiting' AND leased.matches_playing = 0"""


@dataclass(frozen=True)
class Backlog:
    tournament: int
    kind: KindName
    name: str
    state: State
    entries_until: datetime | None
    group_name: str | None
    failure: Message | None
    retry_at: datetime | None
    games_planned: int
    games_played: int
    """With those of the matches that are not finished yet."""
    games_queued: int
    """Those still to play in the matches that are planned."""
    seconds_running: float
    matches_playing: int
    matches_waiting: int
    matches_remote: int
    """Of those waiting while none is in play, the ones with a remote seat."""
    remote_bots_away: int
    """Of the remote bots at those, how many are not connected."""
    remote_bots_busy: int
    """And how many are playing another match."""
    behind_own_trial: bool
    """Whether it is a trial, and another of the same bot goes first."""
    owner_on_trial: bool
    """Whether it is a trial, and one of its owner's is in play, so that it gets no spare slot."""
    matches_needing_sandbox: int
    """Of those waiting while none is in play, the ones that start a participant's code."""
    runtimes: list[str]
    """What those waiting while none is in play need of a worker, besides Python."""


def listed(connection: Connection, tournament_id: int | None = None) -> list[Backlog]:
    """Of all that is open or needs another try, most urgent first, or of just one."""
    query = f"""
        SELECT t.id AS tournament, t.kind, t.name, t.state, t.games_planned,
               t.entries_until, t.group_name, t.failure, t.retry_at,
               t.games_played + leased.games + (
                   SELECT coalesce(sum(games), 0) FROM matches
                   WHERE tournament_id = t.id AND state = 'played') AS games_played,
               coalesce(extract(epoch FROM now() - t.started_at), 0)::float AS seconds_running,
               waiting.matches_waiting, waiting.games + leased.to_play AS games_queued,
               ARRAY(SELECT DISTINCT unnest(runtimes) {_STALLED}) AS runtimes,
               leased.matches_playing, stalled.*, remote.*, share.*
        FROM tournaments t, LATERAL (
            SELECT count(*) AS matches_playing, coalesce(sum(progress), 0) AS games,
                   coalesce(sum(games - progress), 0) AS to_play
            FROM matches WHERE tournament_id = t.id AND state = 'leased'
        ) leased, LATERAL (
            SELECT count(*) AS matches_waiting, coalesce(sum(games), 0) AS games
            FROM matches WHERE tournament_id = t.id AND state = 'waiting'
        ) waiting, LATERAL (
            SELECT count(*) FILTER (WHERE remote_bots <> '{{}}') AS matches_remote,
                   count(*) FILTER (WHERE needs_sandbox) AS matches_needing_sandbox {_STALLED}
        ) stalled, LATERAL (
            SELECT count(*) FILTER (WHERE NOT {ONLINE}) AS remote_bots_away,
                   count(*) FILTER (WHERE EXISTS (
                       SELECT FROM matches WHERE state = 'leased' AND b.id = ANY(remote_bots)
                   )) AS remote_bots_busy
            FROM bots b WHERE b.id IN (SELECT unnest(remote_bots) {_STALLED})
        ) remote, LATERAL (
            SELECT count(*) FILTER (WHERE NOT has_turn) > 0 AS behind_own_trial,
                   count(*) FILTER (WHERE is_further) > 0 AS owner_on_trial
            FROM ({_OWNERS_TRIALS}) own WHERE own.id = t.id
        ) share
        WHERE t.id = coalesce(%s, t.id) AND (t.state IN ('queued', 'running')
              OR t.retry_at IS NOT NULL OR (t.state = 'failed' AND t.kind <> 'trial'))
        ORDER BY t.urgency, t.id"""
    return fetch(connection, Backlog, query, [tournament_id])
