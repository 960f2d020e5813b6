"""What only a bot's owner may read: its output, and the details of its faults."""

from collections.abc import Mapping, Sequence

from arena.server.bots.queries.entrants import OWN_ENTRIES
from arena.server.bots.schemas import LoggedFault, Output
from arena.server.core.database import Connection
from arena.server.core.rows import fetch, stored
from arena.server.people.schemas import Caller
from referee.messages import Message

_VISIBLE = f"""(NOT t.private OR %(organiser)s OR t.challenger_id = %(reader)s
                OR v.id IN (SELECT version_id FROM ({OWN_ENTRIES}) own))"""


def insert(connection: Connection, match_id: int, outputs: Mapping[int, Message | None]) -> None:
    """`outputs` are by version id, from `log_of`. Each follows those of the match's other parts."""
    query = """
        INSERT INTO logs (match_id, version_id, output) VALUES (%s, %s, %s)
        ON CONFLICT (version_id, match_id) DO UPDATE SET output = jsonb_set(
            logs.output, '{arguments,parts}',
            (logs.output #> '{arguments,parts}') || (excluded.output #> '{arguments,parts}'))"""
    for version_id, output in outputs.items():
        if output:
            connection.execute(query, [match_id, version_id, stored(output)])


def outputs(
    connection: Connection, version_ids: Sequence[int], limit: int, reader: Caller
) -> list[Output]:
    """Newest first."""
    query = f"""
        SELECT v.number AS version, m.tournament_id AS tournament, m.number AS match,
               m.finished_at, l.output AS text
        FROM logs l JOIN versions v ON v.id = l.version_id JOIN matches m ON m.id = l.match_id
        JOIN tournaments t ON t.id = m.tournament_id AND {_VISIBLE}
        WHERE l.version_id = ANY(%(ids)s) AND m.state = 'finished'
        ORDER BY m.finished_at DESC LIMIT %(limit)s"""
    return fetch(connection, Output, query, _values(version_ids, limit, reader))


def faults(
    connection: Connection, version_ids: Sequence[int], limit: int, reader: Caller
) -> tuple[list[LoggedFault], int]:
    """Newest match first, and how many there are in all."""
    query = f"""
        SELECT v.number AS version, concat_ws('-', m.tournament_id, m.number, g.number) AS game,
               f.seat, f.kind, f.round, f.move, f.detail, count(*) OVER () AS total
        FROM games g JOIN matches m ON m.id = g.match_id
        JOIN tournaments t ON t.id = m.tournament_id,
             jsonb_to_recordset(g.faults)
             AS f (seat int, kind text, round int, move int, detail jsonb, version_id bigint)
        JOIN versions v ON v.id = f.version_id
        WHERE g.faults IS NOT NULL AND v.id = ANY(%(ids)s) AND {_VISIBLE}
          AND m.state = 'finished' AND m.tournament_id IN
              (SELECT tournament_id FROM entrants WHERE version_id = ANY(%(ids)s))
        ORDER BY m.finished_at DESC, g.number LIMIT %(limit)s"""
    rows = connection.execute(query, _values(version_ids, limit, reader)).fetchall()
    return [LoggedFault(**row) for row in rows], rows[0]["total"] if rows else 0


def _values(version_ids: Sequence[int], limit: int, reader: Caller) -> dict[str, object]:
    who = {"reader": reader.id, "organiser": reader.is_organiser}
    return {"ids": [*version_ids], "limit": limit, **who}
