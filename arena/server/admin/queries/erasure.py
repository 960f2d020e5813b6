"""Takes a person out of the database, and leaves their games under placeholders."""

from collections.abc import Sequence

from arena.store import archives
from arena.store.database import Connection
from arena.store.rows import column, stored
from referee.messages import Message

_BOTS = "SELECT id FROM bots WHERE owner_id = %(user)s"
_VERSIONS = f"SELECT id FROM versions WHERE bot_id IN ({_BOTS})"
_ENTERED = f"SELECT tournament_id FROM entrants WHERE version_id IN ({_VERSIONS})"
# A table that comes to hold anything of a person's needs a line here.
_STEPS = (
    f"DELETE FROM logs WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM notes WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM friendlies WHERE user_id = %(user)s OR version_id IN ({_VERSIONS})",
    f"DELETE FROM submissions WHERE version_id IN ({_VERSIONS})",
    f"DELETE FROM activations WHERE bot_id IN ({_BOTS})",
    f"DELETE FROM left_out WHERE bot_id IN ({_BOTS})",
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
    f"UPDATE versions SET digest = NULL, runtimes = '{{}}' WHERE bot_id IN ({_BOTS})",
    "UPDATE bots SET token_hash = NULL, seen_at = NULL WHERE owner_id = %(user)s",
    # No name that a person types can have this key.
    """UPDATE users SET name = 'erased#' || id, name_key = 'erased/' || id, token_hash = NULL,
                        student_id = NULL, groups = '{}', email = NULL, team = NULL,
                        extended_until = NULL, erased = true
       WHERE id = %(user)s""",
)


def unsettled_tournaments(connection: Connection, user_id: int) -> list[int]:
    """The ids of those that may yet play one of this person's bots, by name or as entrant."""
    query = f"""
        SELECT id FROM tournaments
        WHERE (state IN ('queued', 'running', 'failed') OR retry_at IS NOT NULL)
          AND (id IN ({_ENTERED}) OR baselines && ARRAY({_VERSIONS})
               OR named_bots && ARRAY({_BOTS}))
        ORDER BY id"""
    return column(connection, query, {"user": user_id})


def unfinished_matches(
    connection: Connection, tournament_id: int, positions: Sequence[int]
) -> list[int]:
    """The ids of those at which any of these entrants sits."""
    query = """SELECT id FROM matches
               WHERE tournament_id = %s AND state <> 'finished' AND entrants && %s::integer[]"""
    return column(connection, query, [tournament_id, list(positions)])


def erase(connection: Connection, user_id: int) -> None:
    """Their bots must be retired and out of every unfinished match, and be renamed after this."""
    values = {"user": user_id, "gone": stored(Message("erased_text"))}
    for query in _STEPS:
        connection.execute(query, values)
    archives.remove_unused(connection)
