"""Takes a person out of the database, and leaves their games under placeholders.

PostgreSQL leaves a deleted row's bytes in its files until it needs them, so those are written anew.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

import psycopg
from psycopg import sql

from arena.server.bots.queries import archives
from arena.server.core.database import Connection, UnavailableError, connect, current_url
from arena.server.core.migrate import table_names
from arena.server.core.rows import column, fetch, one, stored
from referee.messages import Message

_BOTS = "SELECT id FROM bots WHERE owner_id = %(user)s"
_VERSIONS = "SELECT unnest(%(versions)s::bigint[])"
_ENTERED = f"SELECT tournament_id FROM entrants WHERE version_id IN ({_VERSIONS})"
# A table that comes to hold anything of a person's needs a line here.
_STEPS = (
    f"DELETE FROM logs WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM answers WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM notes WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM friendlies WHERE user_id = %(user)s OR version_id IN ({_VERSIONS})",
    f"DELETE FROM submissions WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM activations WHERE bot_id IN ({_BOTS})",
    f"DELETE FROM left_out WHERE bot_id IN ({_BOTS})",
    f"DELETE FROM gradings WHERE version_id IN ({_VERSIONS})",
    # What is left of their entries is of bots that stay, and is still their teammates'.
    """UPDATE entries e SET user_id = mate.user_id FROM (
           SELECT a.id, u.id AS user_id,
                  CASE WHEN own.user_id IS NULL THEN gone.team ELSE own.team END
                  = CASE WHEN f.user_id IS NULL THEN u.team ELSE f.team END
                  AND (own.user_id IS NULL) = (f.user_id IS NULL) AS is_mate
           FROM assignments a JOIN users gone ON gone.id = %(user)s JOIN users u ON u.id <> gone.id
           LEFT JOIN assignment_authors own ON (own.assignment_id, own.user_id) = (a.id, gone.id)
           LEFT JOIN assignment_authors f ON (f.assignment_id, f.user_id) = (a.id, u.id)) mate
       WHERE e.user_id = %(user)s AND mate.id = e.assignment_id AND is_mate""",
    "DELETE FROM entries WHERE user_id = %(user)s",
    "DELETE FROM assignment_authors WHERE user_id = %(user)s",
    "DELETE FROM assignment_extensions WHERE user_id = %(user)s",
    "DELETE FROM overrides WHERE user_id = %(user)s",
    "DELETE FROM uploads WHERE user_id = %(user)s",
    "DELETE FROM editor_drafts WHERE user_id = %(user)s",
    "DELETE FROM passwords WHERE user_id = %(user)s",
    "DELETE FROM sessions WHERE user_id = %(user)s",
    f"""UPDATE games SET faults = (
            SELECT jsonb_agg(CASE WHEN (fault->>'version_id')::bigint IN ({_VERSIONS})
                                  THEN jsonb_set(fault, '{{detail}}', %(gone)s) ELSE fault END
                             ORDER BY place)
            FROM jsonb_array_elements(faults) WITH ORDINALITY AS each (fault, place))
        WHERE faults IS NOT NULL
          AND match_id IN (SELECT id FROM matches WHERE tournament_id IN ({_ENTERED}))""",
    f"""UPDATE tournaments SET failure = %(gone)s WHERE failure IS NOT NULL AND (
            id IN ({_ENTERED}) OR EXISTS (
                SELECT FROM bots b WHERE owner_id = %(user)s
                AND strpos(failure::text, to_jsonb(b.name)::text) > 0))""",
    f"UPDATE versions SET digest = NULL, runtimes = '{{}}' WHERE id IN ({_VERSIONS})",
    "UPDATE bots SET token_hash = NULL, seen_at = NULL WHERE owner_id = %(user)s",
    # No name that a person types can have this key.
    """UPDATE users SET name = 'erased#' || id, name_key = 'erased/' || id, token_hash = NULL,
                        student_id = NULL, groups = '{}', email = NULL, team = NULL,
                        extended_until = NULL, erased = true
       WHERE id = %(user)s""",
)
PATIENCE_SECONDS = 5.0
_OLDER_READERS = """
    SELECT pg_snapshot_xmin(pg_current_snapshot()) <= %(now)s::xid8 OR EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND backend_type = 'client backend'
          AND age(backend_xmin) >= age(%(now)s::xid8::xid)) AS found"""


def pass_on_bots(connection: Connection, user_id: int, heir_id: int) -> dict[int, str]:
    """Give a teammate those that are active, or that the two have used. Their names, by id."""
    query = """
        UPDATE bots b SET owner_id = %(heir)s WHERE owner_id = %(user)s AND (
            active_version_id IS NOT NULL OR EXISTS (
                SELECT FROM versions v JOIN entrants e ON e.version_id = v.id
                WHERE v.bot_id = b.id
                  AND e.authors && array_remove(team_of(%(user)s), %(user)s::bigint)))
        RETURNING id, name"""
    rows = connection.execute(query, {"user": user_id, "heir": heir_id})
    return {row["id"]: row["name"] for row in rows}


def forget_former_names(connection: Connection, bot_id: int) -> None:
    connection.execute("DELETE FROM former_names WHERE bot_id = %s", [bot_id])


def versions_to_erase(connection: Connection, user_id: int, leaving: list[int]) -> list[int]:
    """Their own, and any that an earlier erasure kept for them; less those that mark another."""
    query = """
        SELECT v.id FROM versions v JOIN bots b ON b.id = v.bot_id JOIN users u ON u.id = b.owner_id
        WHERE (u.id = %(user)s OR u.erased AND v.digest IS NOT NULL) AND NOT EXISTS (
            SELECT FROM entrants e JOIN tournaments t ON t.id = e.tournament_id
            JOIN users mate ON mate.id = ANY(e.authors)
            WHERE e.version_id = v.id AND NOT e.gauntlet AND t.kind IN ('named', 'grading')
              AND NOT mate.erased AND mate.id <> ALL(%(leaving)s)
            UNION ALL  -- a team's entry, though they have parted or it is not graded yet
            SELECT FROM submissions s JOIN entries e ON e.submission_id = s.id
            JOIN assignment_authors own USING (assignment_id, user_id)
            JOIN assignment_authors mate ON mate.assignment_id = e.assignment_id
             AND (mate.user_id = own.user_id OR mate.team = own.team)
            WHERE s.version_id = v.id AND mate.user_id <> ALL(%(leaving)s))"""
    return column(connection, query, {"user": user_id, "leaving": leaving})


def unsettled_tournaments(connection: Connection, user_id: int, versions: list[int]) -> list[int]:
    """The ids of those that may yet play one of this person's bots, by name or as entrant."""
    query = f"""
        SELECT id FROM tournaments
        WHERE (state IN ('queued', 'running', 'failed') OR retry_at IS NOT NULL)
          AND (id IN ({_ENTERED}) OR baselines && ARRAY({_VERSIONS})
               OR named_bots && ARRAY({_BOTS}))
        ORDER BY id"""
    return column(connection, query, {"user": user_id, "versions": versions})


def unfinished_matches(
    connection: Connection, tournament_id: int, positions: Sequence[int]
) -> list[int]:
    """The ids of those at which any of these entrants sits."""
    query = """SELECT id FROM matches
               WHERE tournament_id = %s AND state <> 'finished' AND entrants && %s::integer[]"""
    return column(connection, query, [tournament_id, list(positions)])


def erase(connection: Connection, user_id: int, versions: list[int]) -> None:
    """Their bots must be retired and out of every unfinished match, and be renamed after this."""
    values = {
        "user": user_id,
        "versions": versions,
        "gone": stored(Message("erased_text", "This text was erased with a participant.")),
    }
    for query in _STEPS:
        connection.execute(query, values)


def remove_leftovers(connection: Connection) -> None:
    """Code that is nobody's, and extensions that next year's group of that name would inherit."""
    archives.remove_unused(connection)
    for table in ("group_extensions", "assignment_extensions"):
        query = f"""DELETE FROM {table} WHERE group_name IS NOT NULL AND group_name NOT IN (
                        SELECT unnest(groups) FROM users WHERE role = 'participant')"""
        connection.execute(query)


class Titled(NamedTuple):
    id: int
    name: str
    bots: list[str]
    """One person's bots that the organiser chose for it, to play or as baselines."""


def titles_with_bots_of(connection: Connection, user_id: int) -> list[Titled]:
    """Every named tournament."""
    query = """
        SELECT id, name, ARRAY(
            SELECT b.name FROM bots b WHERE b.owner_id = %s AND (b.id = ANY(t.named_bots)
                OR t.baselines && ARRAY(SELECT id FROM versions WHERE bot_id = b.id))) AS bots
        FROM tournaments t WHERE kind = 'named' ORDER BY id"""
    return fetch(connection, Titled, query, [user_id])


def rename_tournament(connection: Connection, tournament_id: int, name: str) -> None:
    connection.execute("UPDATE tournaments SET name = %s WHERE id = %s", [name, tournament_id])


def tables_to_rewrite(connection: Connection) -> list[str]:
    """The tables to rewrite: the games, which are large, only if this transaction changed any."""
    query = """SELECT relname::text FROM pg_stat_xact_user_tables WHERE relname = ANY(%s)
               AND schemaname = current_schema() AND (relname <> 'games' OR n_tup_upd > 0)"""
    return column(connection, query, [table_names()])


def rewrite(tables: Sequence[str]) -> bool:
    """Each is locked only while it is copied. False if a long reader or a full disk stops it."""
    names = sql.SQL(", ").join(map(sql.Identifier, tables))
    try:
        with connect(current_url()) as connection:
            connection.autocommit = True
            connection.execute(f"SET lock_timeout = {round(PATIENCE_SECONDS * 1000)}")
            connection.execute(sql.SQL("ANALYZE {}").format(names))  # statistics quote rows
            if not _outwait_readers(connection):
                return False
            connection.execute(sql.SQL("VACUUM FULL {}, pg_statistic").format(names))
    except (UnavailableError, psycopg.OperationalError):
        return False
    return True


def _outwait_readers(connection: Connection) -> bool:
    """A row is copied too while a transaction that began before its deletion could read it."""
    now = one(connection, "SELECT pg_current_xact_id()::text AS now")
    until = time.monotonic() + PATIENCE_SECONDS
    while one(connection, _OLDER_READERS, now)["found"]:
        if time.monotonic() > until:
            return False
        time.sleep(0.02)
    return True
