"""Teams. Like a group, one exists while it has a member."""

from arena.server.core.database import Connection
from arena.server.core.rows import column, fetch
from arena.server.people.schemas import Team
from arena.words.names import alphabetical


def listed(connection: Connection, with_any_of: list[int] | None = None) -> list[Team]:
    """All, or those that have one of these people."""
    query = """
        SELECT team AS name, array_agg(name ORDER BY name_key) AS members, (
            SELECT coalesce(jsonb_object_agg(b.name, owner.name), '{}')
            FROM bots b JOIN users owner ON owner.id = b.owner_id
            WHERE owner.team = u.team AND b.active_version_id IS NOT NULL) AS bots
        FROM users u WHERE team IS NOT NULL
        GROUP BY team HAVING coalesce(array_agg(id) && %s::bigint[], true)"""
    return sorted(fetch(connection, Team, query, [with_any_of]), key=lambda t: alphabetical(t.name))


def join(connection: Connection, team: str, user_ids: list[int]) -> None:
    connection.execute("UPDATE users SET team = %s WHERE id = ANY(%s)", [team, user_ids])


def end_tokens_on_leaving(connection: Connection, user_id: int, new_team: str | None) -> None:
    """Before a person's team changes: all of the old one may know its remote bots' tokens."""
    query = """UPDATE bots SET token_hash = NULL FROM users u, team_of(u.id) mates
               WHERE u.id = %s AND u.team IS DISTINCT FROM %s AND cardinality(mates) > 1
                 AND owner_id = ANY(mates) AND bots.token_hash IS NOT NULL"""
    connection.execute(query, [user_id, new_team])


def dissolve(connection: Connection, team: str) -> None:
    for member in column(connection, "SELECT id FROM users WHERE team = %s LIMIT 1", [team]):
        end_tokens_on_leaving(connection, member, None)
    connection.execute("UPDATE users SET team = NULL WHERE team = %s", [team])
