"""Bots, their names and versions, which version is active, and whether it needs the coach."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from psycopg.errors import UniqueViolation

from arena.server.bots.queries.entrants import ONLINE, BotKind, CoachUse, counting_first
from arena.server.bots.schemas import BotState, VersionState
from arena.server.core import locks
from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch, first
from arena.server.people.queries.callers import TEAM_IS_ADMITTED
from arena.words.names import name_key

_ITS_OWN = "bot_id = %s AND kind IN ('trial', 'placement', 'grading')"


@dataclass(frozen=True)
class BotIdentity:
    id: int
    name: str
    kind: BotKind
    owner_id: int


@dataclass(frozen=True)
class BotRow(BotIdentity):
    owner: str
    authors: list[str]
    owner_revoked: bool
    active_version_id: int | None
    version: int | None
    versions: int
    state: BotState
    online: bool
    counts: bool | None
    created_at: datetime


@dataclass(frozen=True)
class VersionRow:
    id: int
    version: int
    digest: str | None
    state: VersionState
    submission: int | None
    created_at: datetime
    activated_at: datetime | None


@dataclass(frozen=True)
class Activation:
    version_id: int | None
    """None where the bot was retired."""
    chosen_at: datetime
    by_organiser: bool
    """Whether it was the organiser who retired it."""


ACTIVATED_AT = """
    (SELECT max(chosen_at) FROM activations WHERE bot_id = v.bot_id AND version_id = v.id)"""
"""When version `v` last became the active one."""
_BOTS = f"""
    SELECT b.id, b.name, b.kind, b.owner_id, u.name AS owner, b.active_version_id,
           ARRAY(SELECT name FROM users WHERE id = ANY(mates) ORDER BY name_key) AS authors,
           NOT {TEAM_IS_ADMITTED} AND u.role <> 'organiser' AS owner_revoked,
           v.number AS version, b.created_at, {ONLINE} AS online,
           (SELECT count(*) FROM versions WHERE bot_id = b.id) AS versions,
           CASE WHEN v.id IS NOT NULL AND u.role = 'participant' THEN b.id = (
                SELECT (array_agg(b.id ORDER BY {counting_first()}))[1]
                FROM bots b JOIN versions v ON v.id = b.active_version_id
                WHERE b.owner_id = ANY(mates) HAVING count(*) > 1) END AS counts,
           CASE WHEN v.id IS NOT NULL THEN 'active'
                WHEN u.erased THEN 'retired'
                WHEN 'pending' = ANY(tried.states) THEN 'pending'
                WHEN b.kind = 'remote' OR 'active' = ANY(tried.states) OR EXISTS (
                    SELECT FROM activations WHERE bot_id = b.id
                    AND (version_id IS NOT NULL OR chosen_at > tried.latest)
                ) THEN 'retired'
                ELSE 'rejected' END AS state
    FROM bots b JOIN users u ON u.id = b.owner_id
    LEFT JOIN versions v ON v.id = b.active_version_id, team_of(u.id) mates,
    LATERAL (SELECT array_agg(DISTINCT s.state) AS states, max(s.arrived_at) AS latest
             FROM submissions s JOIN versions ON versions.id = s.version_id
             WHERE bot_id = b.id) tried
    WHERE b.kind <> 'house'"""


def by_name(connection: Connection, name_key: str) -> BotRow | None:
    return first(connection, BotRow, f"{_BOTS} AND b.name_key = %s", [name_key])


def hold_if_free(connection: Connection, name_key: str) -> bool:
    """Whether no bot has this name. Whoever asks next waits until this transaction has taken it."""
    if by_name(connection, name_key):
        return False
    locks.take(connection, locks.Lock.BOTS)
    return not by_name(connection, name_key)


def by_token(connection: Connection, token_hash: bytes) -> BotIdentity | None:
    """An active remote bot whose authors have not all been revoked."""
    query = f"""SELECT b.id, b.name, b.kind, b.owner_id
                FROM bots b JOIN users u ON u.id = b.owner_id
                WHERE b.token_hash = %s AND {TEAM_IS_ADMITTED}"""
    return first(connection, BotIdentity, query, [token_hash])


def listed(connection: Connection) -> list[BotRow]:
    query = f"{_BOTS} AND NOT u.erased ORDER BY b.name_key"
    return fetch(connection, BotRow, query)


def owned_by(connection: Connection, owner_id: int) -> list[BotRow]:
    """Or by a teammate."""
    query = f"{_BOTS} AND b.owner_id IN (SELECT unnest(team_of(%s))) ORDER BY b.name_key"
    return fetch(connection, BotRow, query, [owner_id])


def names(connection: Connection) -> list[str]:
    query = """SELECT b.name FROM bots b JOIN users u ON u.id = b.owner_id
               WHERE b.kind <> 'house' AND NOT u.erased"""
    return column(connection, query)


def lock_or_add(
    connection: Connection, name: str, name_key: str, owner_id: int, kind: BotKind
) -> BotIdentity:
    """The bot of this name, which is made if there is none."""
    locks.take(connection, locks.Lock.BOTS)
    query = """INSERT INTO bots (name, name_key, owner_id, kind) VALUES (%s, %s, %s, %s)
               ON CONFLICT (name_key) DO NOTHING"""
    connection.execute(query, [name, name_key, owner_id, kind])
    query = "SELECT id, name, kind, owner_id FROM bots WHERE name_key = %s"
    return fetch(connection, BotIdentity, query, [name_key])[0]


def version_with(connection: Connection, bot_id: int, digest: str | None) -> VersionRow:
    """A locked bot's version with this stored archive, which is made if there is none."""
    query = """
        INSERT INTO versions (bot_id, number, digest)
        SELECT %(bot)s, coalesce(max(number), 0) + 1, %(digest)s FROM versions
        WHERE bot_id = %(bot)s HAVING bool_or(digest IS NOT DISTINCT FROM %(digest)s) IS NOT true"""
    connection.execute(query, {"bot": bot_id, "digest": digest})
    return next(each for each in versions(connection, bot_id) if each.digest == digest)


def versions(connection: Connection, bot_id: int) -> list[VersionRow]:
    """Newest first."""
    query = f"""
        SELECT v.id, v.number AS version, v.digest, v.created_at, latest.id AS submission,
               {ACTIVATED_AT} AS activated_at,
               CASE WHEN b.active_version_id = v.id THEN 'active'
                    WHEN latest.state IN ('pending', 'rejected') THEN latest.state
                    ELSE 'inactive' END AS state
        FROM versions v JOIN bots b ON b.id = v.bot_id LEFT JOIN LATERAL (
            SELECT id, state FROM submissions WHERE version_id = v.id ORDER BY id DESC LIMIT 1
        ) latest ON true
        WHERE v.bot_id = %s ORDER BY v.number DESC"""
    return fetch(connection, VersionRow, query, [bot_id])


def set_runtimes(connection: Connection, version_id: int, runtimes: Sequence[str]) -> None:
    """Note what a worker needs, besides Python, to run this version."""
    query = "UPDATE versions SET runtimes = %s WHERE id = %s"
    connection.execute(query, [list(runtimes), version_id])


def note_speed(connection: Connection, version_id: int, trial_id: int) -> None:
    """Keep how long a version thought in its trial."""
    query = """
        UPDATE versions SET seconds_per_move = (summary->'seconds'->>0)::float
                                               / greatest((summary->'decisions'->>0)::integer, 1)
        FROM matches WHERE versions.id = %s AND tournament_id = %s AND summary IS NOT NULL"""
    connection.execute(query, [version_id, trial_id])


def proven_runtimes(connection: Connection) -> list[str]:
    """Those with which some version has passed its trial here."""
    query = """SELECT DISTINCT unnest(v.runtimes) FROM versions v
               JOIN submissions s ON s.version_id = v.id AND s.state = 'active'"""
    return column(connection, query)


def activate(
    connection: Connection,
    bot_id: int,
    version_id: int | None,
    chosen_at: datetime,
    by_organiser: bool = False,
) -> None:
    """Make a version active, or with None retire the bot, unless a later choice was made."""
    locks.take(connection, locks.Lock.BOTS)
    query = """INSERT INTO activations (bot_id, version_id, chosen_at, by_organiser)
               VALUES (%s, %s, %s, %s)"""
    connection.execute(query, [bot_id, version_id, chosen_at, by_organiser])
    _follow_latest_choice(connection, bot_id)


def undo_retirements(connection: Connection, bot_id: int, since: datetime) -> None:
    """Leave a locked bot as if it had not been retired after this moment."""
    query = "DELETE FROM activations WHERE bot_id = %s AND version_id IS NULL AND chosen_at > %s"
    connection.execute(query, [bot_id, since])
    _follow_latest_choice(connection, bot_id)


def _follow_latest_choice(connection: Connection, bot_id: int) -> None:
    latest = activations(connection, bot_id)[0].version_id
    connection.execute("UPDATE bots SET active_version_id = %s WHERE id = %s", [latest, bot_id])


def activations(connection: Connection, bot_id: int) -> list[Activation]:
    """Latest first."""
    query = """SELECT version_id, chosen_at, by_organiser FROM activations
               WHERE bot_id = %s ORDER BY chosen_at DESC"""
    return fetch(connection, Activation, query, [bot_id])


def last_played(connection: Connection) -> set[int]:
    """Of each bot, the id of the version that is active, or else was so last."""
    query = """SELECT DISTINCT ON (bot_id) version_id FROM activations
               WHERE version_id IS NOT NULL ORDER BY bot_id, chosen_at DESC"""
    return set(column(connection, query))


def set_token(connection: Connection, bot_id: int, token_hash: bytes | None) -> None:
    connection.execute("UPDATE bots SET token_hash = %s WHERE id = %s", [token_hash, bot_id])


def rename_bot(connection: Connection, bot_id: int, new: str) -> bool:
    """Its own tournaments, each named bot@version, follow. False if the name is taken.

    That of a sample which has been a baseline is taken too: results go by name, so two entrants
    of one tournament could be given each other's. Call `locks.alone` first.
    """
    query = """SELECT 1 FROM bots house, bots own WHERE house.kind = 'house' AND house.name = %s
               AND own.id = %s AND own.name_key <> house.name"""
    if column(connection, query, [name_key(new), bot_id]):
        return False
    query = "UPDATE bots SET name = %s, name_key = %s WHERE id = %s"
    try:
        with connection.transaction():
            _keep_former_name(connection, bot_id)
            connection.execute(query, [new, name_key(new), bot_id])
    except UniqueViolation:
        return False
    query = f"""UPDATE tournaments SET name = concat(%s::text, substring(name FROM '@[0-9]+$'))
                WHERE {_ITS_OWN}"""
    connection.execute(query, [new, bot_id])
    return True


def present_name(connection: Connection, key: str, tournament_id: int | None) -> str | None:
    """Of the bot that has this name, or else had it last. Of a tournament's, if one is given."""
    query = """
        SELECT b.name FROM bots b JOIN (
            SELECT bot_id, left_at FROM former_names WHERE name_key = %(key)s
            UNION ALL SELECT id, 'infinity' FROM bots WHERE name_key = %(key)s
        ) held ON held.bot_id = b.id
        WHERE %(id)s::bigint IS NULL OR b.id IN (
            SELECT v.bot_id FROM entrants e JOIN versions v ON v.id = e.version_id
            WHERE e.tournament_id = %(id)s)
        ORDER BY held.left_at DESC LIMIT 1"""
    found = connection.execute(query, {"key": key, "id": tournament_id}).fetchone()
    return found["name"] if found else None


def _keep_former_name(connection: Connection, bot_id: int) -> None:
    """None is kept of a bot whose owner was erased: it may name them."""
    query = """INSERT INTO former_names (name_key, bot_id)
               SELECT name_key, id FROM bots WHERE id = %s
               ON CONFLICT (name_key, bot_id) DO UPDATE SET left_at = DEFAULT"""
    connection.execute(query, [bot_id])
    query = """DELETE FROM former_names USING bots b JOIN users u ON u.id = b.owner_id
               WHERE bot_id = b.id AND b.id = %s AND u.erased"""
    connection.execute(query, [bot_id])


def unchecked_for_coach(connection: Connection) -> list[int]:
    query = """SELECT v.id FROM bots b JOIN versions v ON v.id = b.active_version_id
               WHERE v.coach = 'unknown'"""
    return column(connection, query)


def begin_coach_checks(connection: Connection, version_ids: Collection[int]) -> list[int]:
    """Returns those that nobody else has begun to check."""
    locks.take(connection, locks.Lock.BOTS)
    query = """UPDATE versions SET coach = 'checking' WHERE id = ANY(%s) AND coach = 'unknown'
               RETURNING id"""
    return column(connection, query, [list(version_ids)])


def note_coach_use(connection: Connection, version_id: int, use: CoachUse) -> None:
    connection.execute("UPDATE versions SET coach = %s WHERE id = %s", [use, version_id])
