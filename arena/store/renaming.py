"""Names that are also written elsewhere: in the names of tournaments, and in links."""

from psycopg.errors import UniqueViolation

from arena.store.database import Connection
from arena.store.rows import column
from arena.words.names import name_key

_ITS_OWN = "bot_id = %s AND kind IN ('trial', 'placement')"


def rename_bot(connection: Connection, bot_id: int, new: str) -> bool:
    """Its trials and placements, each named bot@version, follow. False if the name is taken.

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
