"""Who plays which match. A match, or a part of one, is leased for a while, as a new attempt.

Only the current attempt, within its time, may renew the lease or store a result.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from psycopg.rows import class_row, scalar_row, tuple_row
from psycopg.types.json import Jsonb

from arena.ratings import Summary
from arena.server.core import locks
from arena.server.core.database import Connection
from arena.server.core.rows import column
from arena.server.tournaments.queries import policy
from arena.server.tournaments.queries.policy import Lane
from referee.plan import deals

_OWNER = """(SELECT e.authors FROM entrants e
             WHERE (e.tournament_id, e.position) = ({0}.tournament_id, {0}.entrants[1]))"""
_SECRET = "(SELECT secret FROM tournaments WHERE id = {0})"


@dataclass(frozen=True)
class Lease:
    id: int
    """Of the row that is leased: see `parts`."""
    match_id: int
    tournament_id: int
    number: int
    entrants: list[int]
    first_game: int
    games: int
    match_games: int
    remote_bots: list[int]
    attempt: int
    deals_of: int | None

    @property
    def is_part(self) -> bool:
        return self.games < self.match_games

    @property
    def numbers(self) -> range:
        """Of its games, in their match."""
        return range(self.first_game, self.first_game + self.games)

    def __str__(self) -> str:
        part = f", games {self.numbers[0]} to {self.numbers[-1]}" if self.is_part else ""
        return f"match {self.tournament_id}-{self.number}{part} (attempt {self.attempt})"


@dataclass(frozen=True)
class RemoteBots:
    """What the public referee knows of the remote bots, by their ids."""

    online: Collection[int]
    busy: Collection[int]
    grace: float
    listening_since: datetime


@dataclass(frozen=True)
class Abilities:
    """Which matches a process can play."""

    participants_code: bool
    """Whether it may start participants' bots: it has a sandbox, or needs none."""
    runtimes: Collection[str] = ()
    remote: RemoteBots | None = None
    """None for a worker, which plays only matches between hosted bots."""
    hosted_rivals: bool = True
    """False while the public referee has no room to start another bot."""
    warm: Collection[int] = ()
    """The ids of the versions that it need not start. Their matches are taken first."""
    further_trials: bool = True
    """Whether it takes a trial whose owner has one in play."""


_PARTS = "FROM matches p WHERE (p.tournament_id, p.number) = (m.tournament_id, m.number)"
_LEASE = f"""m.id, m.tournament_id, m.number, m.entrants, m.first_game, m.games, m.remote_bots,
             m.attempt, m.deals_of, (SELECT p.id {_PARTS} AND p.first_game = 0) AS match_id,
             (SELECT sum(p.games) {_PARTS}) AS match_games"""
_HELD = """m.id = %(id)s AND m.attempt = %(attempt)s
           AND m.state = 'leased' AND m.due_at > clock_timestamp()"""
_LOOK_AHEAD = 500  # a class's whole round robin, and still a quick query
_OFFLINE_SINCE = "greatest(b.seen_at, %(listening_since)s, t.created_at)"


def take(
    connection: Connection, worker: str, seconds: float, able: Abilities, lane: Lane = "any"
) -> Lease | None:
    """Lease the most urgent match."""
    condition, values = _playable(able)
    query = f"""
        WITH chosen AS MATERIALIZED (
            SELECT m.id
            FROM (
                SELECT * FROM {policy.running()} running
                WHERE has_turn AND {policy.LANES[lane]}
                ORDER BY {policy.FAIR_ORDER}
            ) t, LATERAL (
                {_next_match(condition)}
            ) m
            LIMIT 1
        )
        UPDATE matches m
        SET state = 'leased', attempt = attempt + 1, progress = 0, worker = %(worker)s,
            slice = NULL,
            due_at = clock_timestamp() + %(seconds)s * interval '1 s'
        FROM chosen WHERE m.id = chosen.id RETURNING {_LEASE}"""
    cursor = connection.cursor(row_factory=class_row(Lease))
    return cursor.execute(query, {**values, "worker": worker, "seconds": seconds}).fetchone()


def _next_match(condition: str) -> str:
    """Locks, of the next matches of tournament `t`, the one with the fewest bots to start.

    On the same deals, first one whose deals the fewest of this worker's matches take turns at.
    Among equals, the rest of a cut match follows whole ones, so that the shortest parts start last.
    The planner is not shown the limit. If it were, it would often sort all the matches that wait.
    """
    return f"""
        SELECT m.id
        FROM (
            SELECT m.id, m.number, m.entrants FROM matches m
            WHERE m.tournament_id = t.id AND {condition}
            ORDER BY m.number LIMIT (SELECT {_LOOK_AHEAD})
        ) due JOIN matches m USING (id), (
            SELECT coalesce(array_agg(position), '{{}}') AS positions FROM entrants
            WHERE tournament_id = t.id AND version_id = ANY(%(warm)s::bigint[])
        ) warm, (
            SELECT array_agg(deals_of) AS deals FROM matches other
            WHERE state = 'leased' AND worker = %(worker)s AND deals_of IS NOT NULL
              AND {_SECRET.format("other.tournament_id")} = {_SECRET.format("t.id")}
        ) busy
        WHERE m.state = 'waiting' AND m.due_at <= now()
        ORDER BY cardinality(array_positions(busy.deals, m.deals_of)),
                 due.entrants <@ positions DESC, due.entrants && positions DESC,
                 m.first_game, due.number
        LIMIT 1 FOR NO KEY UPDATE OF m SKIP LOCKED"""


def any_due(connection: Connection, able: Abilities, lane: Lane) -> bool:
    """Whether a match that it can play is waiting to be played."""
    condition, values = _playable(able)
    query = f"""
        SELECT true FROM {policy.running()} t, LATERAL (
            SELECT FROM matches m WHERE m.tournament_id = t.id AND {condition} LIMIT 1
        ) m
        WHERE has_turn AND {policy.LANES[lane]} LIMIT 1"""
    return connection.execute(query, values).fetchone() is not None


def wait_for_turn(connection: Connection, worker: str) -> None:
    """A worker's processes lease one at a time. The turn ends with the transaction."""
    locks.take(connection, locks.Lock.WORKER, worker)


def _playable(able: Abilities) -> tuple[str, dict[str, Any]]:
    """A condition on match `m` of tournament `t`: it is due, and can be played."""
    conditions = ["m.state = 'waiting'", "m.due_at <= now()", "m.runtimes <@ %(has)s::text[]"]
    values: dict[str, Any] = {"has": list(able.runtimes), "warm": list(able.warm)}
    if not able.participants_code:
        conditions.append("NOT m.needs_sandbox")
    if not able.further_trials:
        conditions.append(f"NOT {policy.IS_FURTHER_TRIAL}")
    if not able.hosted_rivals:
        conditions.append("cardinality(m.remote_bots) = cardinality(m.entrants)")
    if able.remote is None:
        return " AND ".join([*conditions, "m.remote_bots = '{}'"]), values
    # A bot that may yet turn up is waited for here, where it holds up nobody else.
    conditions.append(f"""
        m.remote_bots <> '{{}}' AND NOT m.remote_bots && %(busy)s::bigint[] AND NOT EXISTS (
            SELECT FROM bots b
            WHERE b.id = ANY(m.remote_bots) AND b.id <> ALL(%(online)s::bigint[])
              AND {_OFFLINE_SINCE} + %(grace)s * interval '1 s' > now())""")
    remote = able.remote
    return " AND ".join(conditions), {
        **values,
        "busy": list(remote.busy),
        "online": list(remote.online),
        "grace": remote.grace,
        "listening_since": remote.listening_since,
    }


def seconds_offline(
    connection: Connection, lease: Lease, listening_since: datetime
) -> dict[int, float]:
    """For each remote bot at the table, how long this tournament has gone without seeing it."""
    query = f"""
        SELECT b.id, extract(epoch FROM now() - {_OFFLINE_SINCE})::float FROM bots b, tournaments t
        WHERE b.id = ANY(%(remote_bots)s) AND t.id = %(tournament_id)s"""
    values = {**vars(lease), "listening_since": listening_since}
    return dict(connection.cursor(row_factory=tuple_row).execute(query, values).fetchall())


def renew(connection: Connection, lease: Lease, seconds: float, progress: int) -> bool:
    """False if the lease is lost, or its tournament is no longer running."""
    query = f"""
        UPDATE matches m
        SET due_at = clock_timestamp() + %(seconds)s * interval '1 s', progress = %(progress)s
        FROM tournaments t WHERE {_HELD} AND t.id = m.tournament_id AND t.state = 'running'"""
    values = {**vars(lease), "seconds": seconds, "progress": progress}
    return connection.execute(query, values).rowcount == 1


def hold(connection: Connection, lease: Lease) -> bool:
    """Keep all other attempts at its match from writing. False if the lease is lost already."""
    locks.take(connection, locks.Lock.MATCH, lease.match_id)
    return bool(column(connection, f"SELECT true FROM matches m WHERE {_HELD}", vars(lease)))


def finish(connection: Connection, lease: Lease, summary: Summary) -> bool:
    """False, with nothing changed, if the lease is lost."""
    state = "state = 'played'" if lease.is_part else "state = 'finished', finished_at = now()"
    query = f"UPDATE matches m SET {state}, summary = %(summary)s WHERE {_HELD}"
    return connection.execute(query, {**vars(lease), "summary": Jsonb(summary)}).rowcount == 1


def release(
    connection: Connection, lease: Lease, failure: float = 0, back_off: float = 0
) -> float | None:
    """Put a match back. Returns its failures so far, or None if this attempt is already over.

    It is due again after `back_off` seconds, doubled for each earlier failure.
    """
    query = """
        UPDATE matches
        SET state = 'waiting', worker = NULL, failures = failures + %(failure)s,
            due_at = now() + %(back_off)s * 2 ^ failures * interval '1 s'
        WHERE id = %(id)s AND attempt = %(attempt)s AND state = 'leased'
        RETURNING failures"""
    values = {**vars(lease), "failure": failure, "back_off": back_off}
    return connection.cursor(row_factory=scalar_row).execute(query, values).fetchone()


def expired(connection: Connection) -> list[Lease]:
    query = f"""SELECT {_LEASE} FROM matches m WHERE m.state = 'leased' AND m.due_at <= now()
                ORDER BY m.tournament_id, m.number"""
    return connection.cursor(row_factory=class_row(Lease)).execute(query).fetchall()


def next_slice(
    connection: Connection, lease: Lease, machine: str, left: Sequence[int]
) -> int | None:
    """Leave its slice, and take the first of those left that is free, if one is.

    A slice is busy while another match plays it on this machine, or for this team on any. That
    goes for every tournament with this secret, as an assignment's gradings have.
    """
    [secret] = column(connection, _SECRET.format("%s"), [lease.tournament_id])
    locks.take(connection, locks.Lock.DEALS, deals.commitment(secret))
    query = f"""
        UPDATE matches m SET machine = %(machine)s, slice = (
            SELECT min(wanted) FROM unnest(%(left)s::integer[]) AS wanted WHERE NOT EXISTS (
                SELECT FROM matches other
                WHERE other.state = 'leased' AND other.id <> m.id
                  AND {_SECRET.format("other.tournament_id")} = %(secret)s
                  AND (other.deals_of, other.slice) = (m.deals_of, wanted)
                  AND (other.machine = %(machine)s
                       OR {_OWNER.format("other")} && {_OWNER.format("m")})))
        WHERE m.id = %(id)s AND m.attempt = %(attempt)s AND m.state = 'leased'
        RETURNING slice"""
    values = {**vars(lease), "machine": machine, "left": list(left), "secret": secret}
    return next(iter(column(connection, query, values)), None)
