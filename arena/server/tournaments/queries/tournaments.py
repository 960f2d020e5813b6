"""Tournaments' rows. Only `lifecycle` changes their state, under the row's lock."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from psycopg.types.json import Jsonb

from arena.server.bots.queries.entrants import OWN_ENTRIES
from arena.server.core import locks
from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch, stored
from arena.server.people.schemas import Caller
from arena.server.tournaments.schemas import FormatName, KindName, LeftOut, State
from referee.messages import Message
from referee.plan.matches import MatchSpec, TimeControl
from referee.rules import Rules


@dataclass(frozen=True, kw_only=True)
class Options:
    """What can be chosen for a tournament, beside its rules, clock and games."""

    format: FormatName = "round-robin"
    swiss_stages: int | None = None
    playoff: int | None = None
    budget: int | None = None
    minutes: float | None = None
    same_deals: bool = False
    fresh_deals: bool = False
    """No deal is played twice, so one set of processes plays a whole match."""
    private: bool = False
    challenger_id: int | None = None
    group_name: str | None = None
    at_closing: bool = False
    named_bots: list[int] = field(default_factory=list)
    """If there are none, all bots play, or all of the group's."""
    named_versions: list[int | None] = field(default_factory=list)
    """For each of those; None for whichever is active at the start."""
    added_versions: list[int] = field(default_factory=list)
    """The ids of versions that play besides those."""
    baselines: list[int] = field(default_factory=list)
    """The version ids of the gauntlet."""


@dataclass(frozen=True, kw_only=True)
class TournamentRow(Options):
    id: int
    kind: KindName
    name: str
    state: State
    _rules: dict[str, Any]
    move_time: float
    bank: float
    games_per_table: int
    every_table: bool
    games_planned: int
    games_played: int
    secret: bytes
    seeded: bool
    ladder_key: str | None
    urgency: int
    bot_id: int | None
    stages: int
    """How many have been planned."""
    entries_until: datetime | None
    """Set until its field is fixed: every bot enters with the version that it had by then."""
    coach_in_bots: bool
    """The setting, as it was when its field was fixed."""
    retries: int
    retry_at: datetime | None
    failure: Message | None
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None

    @property
    def open(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def revealed(self) -> bool:
        """A failed tournament can be resumed, so it keeps its secret."""
        return self.state in ("finished", "cancelled")

    @property
    def rules(self) -> Rules:
        """Checked on use, so that a tournament whose rules cannot be played can still be failed."""
        return Rules(**self._rules)

    @property
    def clock(self) -> TimeControl:
        return TimeControl(self.move_time, self.bank)

    def spec(self, number: int, games: int, attempt: int | None, deals_of: int | None) -> MatchSpec:
        terms = self.rules, self.clock
        attempt = 0 if attempt is None and self.fresh_deals else attempt
        return MatchSpec(self.id, number, games, *terms, self.secret, attempt, deals_of)


_NEXT_NUMBER = """(
    SELECT CASE WHEN max(id) = 1000000 THEN nextval(pg_get_serial_sequence('tournaments', 'id'))
                ELSE coalesce(max(id), 0) + 1 END
    FROM tournaments WHERE id <= 1000000)"""


def insert(connection: Connection, rules: Rules, **columns: object) -> TournamentRow:
    """Named ones are numbered 1, 2, 3, with no gaps. The others' ids are above a million."""
    columns["rules"] = Jsonb(rules.as_dict())
    id = _NEXT_NUMBER if columns["kind"] == "named" else "DEFAULT"
    query = f"""INSERT INTO tournaments (id, {", ".join(columns)})
                VALUES ({id}{", %s" * len(columns)}) ON CONFLICT (id) DO NOTHING RETURNING *"""
    # Where two are started at once, the second waits for the first and takes the next number.
    while not (found := _rows(connection, query, *columns.values())):
        pass
    return found[0]


def find(connection: Connection, tournament_id: int, lock: bool = False) -> TournamentRow | None:
    if lock:
        locks.take(connection, locks.Lock.TOURNAMENT, tournament_id)
    query = "SELECT * FROM tournaments WHERE id = %s"
    return next(iter(_rows(connection, query, tournament_id)), None)


def get(connection: Connection, tournament_id: int, lock: bool = False) -> TournamentRow:
    """A tournament that is known to exist: none is ever deleted."""
    tournament = find(connection, tournament_id, lock)
    assert tournament is not None
    return tournament


_LISTED = f"""FROM tournaments t WHERE kind = 'named'
              AND (NOT private OR %(organiser)s OR EXISTS ({OWN_ENTRIES}))"""


def named(
    connection: Connection, reader: Caller | None, limit: int, offset: int
) -> list[TournamentRow]:
    """Those of which the reader may see anything, newest first."""
    query = f"SELECT id {_LISTED} ORDER BY id DESC LIMIT %(limit)s OFFSET %(offset)s"
    ids = column(connection, query, {**_who(reader), "limit": limit, "offset": offset})
    return _rows(connection, "SELECT * FROM tournaments WHERE id = ANY(%s) ORDER BY id DESC", ids)


def count_named(connection: Connection, reader: Caller | None) -> int:
    return int(column(connection, f"SELECT count(*) {_LISTED}", _who(reader))[0])


def _who(reader: Caller | None) -> dict[str, object]:
    return {"reader": reader and reader.id, "organiser": bool(reader and reader.is_organiser)}


def latest_finished(connection: Connection) -> TournamentRow | None:
    query = """SELECT * FROM tournaments WHERE kind = 'named' AND state = 'finished' AND NOT private
               ORDER BY ended_at DESC LIMIT 1"""
    return next(iter(_rows(connection, query)), None)


def latest_begun(
    connection: Connection, since: datetime, groups: list[str]
) -> TournamentRow | None:
    """Of the named ones that stand, and are for one of these groups or for everybody."""
    query = """SELECT * FROM tournaments WHERE kind = 'named' AND state <> 'cancelled'
               AND started_at >= %s AND (group_name IS NULL OR group_name = ANY(%s))
               ORDER BY id DESC LIMIT 1"""
    return next(iter(_rows(connection, query, since, groups)), None)


def queued(connection: Connection) -> list[int]:
    """The ids of those that are still to be planned, and whose time has come."""
    query = """SELECT id FROM tournaments
               WHERE state = 'queued' AND (entries_until IS NULL OR entries_until <= now())
               ORDER BY id"""
    return column(connection, query)


def unpaired(connection: Connection) -> list[int]:
    """The ids of those that have their field and no match left, so await a format's search."""
    query = """SELECT id FROM tournaments t
               WHERE state IN ('queued', 'running') AND format <> 'round-robin'
                 AND entries_until IS NULL AND NOT EXISTS (
                     SELECT FROM matches WHERE tournament_id = t.id AND state <> 'finished')
               ORDER BY id"""
    return column(connection, query)


def has_more_matches_than(connection: Connection, tournament_id: int, count: int) -> bool:
    """Of those that have finished."""
    query = """SELECT EXISTS (SELECT FROM matches WHERE tournament_id = %s AND state = 'finished'
                              OFFSET %s)"""
    return bool(column(connection, query, [tournament_id, count])[0])


def awaiting_closing(connection: Connection) -> list[TournamentRow]:
    query = """SELECT * FROM tournaments
               WHERE state = 'queued' AND at_closing AND entries_until IS NOT NULL ORDER BY id"""
    return _rows(connection, query)


def take_entries_until(connection: Connection, tournament_id: int, until: datetime) -> None:
    query = "UPDATE tournaments SET entries_until = %s WHERE id = %s AND entries_until IS NOT NULL"
    connection.execute(query, (until, tournament_id))


def stop_following(connection: Connection, tournament_id: int) -> None:
    connection.execute("UPDATE tournaments SET at_closing = false WHERE id = %s", [tournament_id])


def due_for_retry(connection: Connection) -> list[int]:
    return column(connection, "SELECT id FROM tournaments WHERE retry_at <= now() ORDER BY id")


def fix_field(
    connection: Connection,
    tournament_id: int,
    every_table: bool,
    games_planned: int,
    bot_id: int | None,
    coach_in_bots: bool,
) -> TournamentRow:
    query = """UPDATE tournaments
               SET entries_until = NULL, every_table = %s, games_planned = %s, bot_id = %s,
                   coach_in_bots = %s
               WHERE id = %s RETURNING *"""
    values = every_table, games_planned, bot_id, coach_in_bots, tournament_id
    return _rows(connection, query, *values)[0]


def begin_stage(connection: Connection, tournament_id: int, games: int) -> None:
    query = """
        UPDATE tournaments
        SET state = 'running', started_at = coalesce(started_at, now()), stages = stages + 1,
            games_planned = greatest(games_planned, games_played + %s)
        WHERE id = %s"""
    connection.execute(query, (games, tournament_id))


def end(
    connection: Connection, tournament_id: int, state: State, failure: Message | None
) -> TournamentRow:
    query = """
        UPDATE tournaments
        SET state = %s, failure = %s, ended_at = now(), retry_at = NULL,
            games_planned = CASE WHEN %s THEN games_played ELSE games_planned END
        WHERE id = %s RETURNING *"""
    return _rows(connection, query, state, stored(failure), state == "finished", tournament_id)[0]


def retry_in(connection: Connection, tournament_id: int, seconds: float | None) -> None:
    """Have it tried again by itself, or with None call that off."""
    query = "UPDATE tournaments SET retry_at = now() + %s::float * interval '1 s' WHERE id = %s"
    connection.execute(query, (seconds, tournament_id))


def reopen(connection: Connection, tournament_id: int) -> TournamentRow:
    """Resume a failed tournament. The time it stood still is kept out of its rate of play."""
    query = """
        UPDATE tournaments
        SET state = CASE WHEN started_at IS NULL THEN 'queued' ELSE 'running' END,
            started_at = started_at + (now() - ended_at), ended_at = NULL,
            entries_until = CASE WHEN entries_until IS NOT NULL THEN now() END,
            failure = NULL, retries = retries + 1, retry_at = NULL
        WHERE id = %s RETURNING *"""
    return _rows(connection, query, tournament_id)[0]


def count_games(
    connection: Connection, tournament_id: int, played: int = 0, dropped: int = 0
) -> TournamentRow:
    query = """UPDATE tournaments
               SET games_played = games_played + %s, games_planned = games_planned - %s
               WHERE id = %s RETURNING *"""
    return _rows(connection, query, played, dropped, tournament_id)[0]


def _rows(connection: Connection, query: str, *values: object) -> list[TournamentRow]:
    def row(rules: dict[str, Any], **columns: Any) -> TournamentRow:
        return TournamentRow(_rules=rules, **columns)

    return fetch(connection, row, query, values)


def add_entrants(
    connection: Connection,
    tournament_id: int,
    version_ids: Sequence[int],
    gauntlet: Collection[int] = (),
) -> None:
    """Enter versions in the order given. `gauntlet` holds positions in that order."""
    query = """
        INSERT INTO entrants (tournament_id, position, version_id, gauntlet, authors)
        SELECT %s, place - 1, v.id, place - 1 = ANY(%s::integer[]), team_of(b.owner_id)
        FROM unnest(%s::bigint[]) WITH ORDINALITY AS entered (id, place)
        JOIN versions v ON v.id = entered.id JOIN bots b ON b.id = v.bot_id"""
    connection.execute(query, (tournament_id, list(gauntlet), list(version_ids)))


def leave_out(connection: Connection, tournament_id: int, reasons: Mapping[int, Message]) -> None:
    """`reasons` are by bot id."""
    query = "INSERT INTO left_out (tournament_id, bot_id, reason) VALUES (%s, %s, %s)"
    rows = [(tournament_id, bot_id, stored(reason)) for bot_id, reason in reasons.items()]
    connection.cursor().executemany(query, rows)


def left_out(connection: Connection, tournament_id: int) -> list[LeftOut]:
    query = """SELECT b.name AS bot, l.reason FROM left_out l JOIN bots b ON b.id = l.bot_id
               WHERE l.tournament_id = %s ORDER BY b.name_key"""
    return fetch(connection, LeftOut, query, [tournament_id])


def starting_before(
    connection: Connection, moment: datetime, groups: list[str]
) -> list[tuple[int, datetime]]:
    """The id and start of those set for a fixed time, for everybody or for one of these groups."""
    query = """SELECT id, entries_until FROM tournaments
               WHERE state = 'queued' AND kind = 'named' AND NOT at_closing AND entries_until < %s
                 AND (group_name IS NULL OR group_name = ANY(%s)) ORDER BY id"""
    return [
        (row["id"], row["entries_until"]) for row in connection.execute(query, [moment, groups])
    ]
