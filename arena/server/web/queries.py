"""The site's forms that were sent lately."""

from arena.server.core.database import Connection

_MOST_KEPT = 10_000


def add_sent_form(connection: Connection, receipt_hash: bytes) -> bool:
    """False if it is already there. Forms older than a day go."""
    query = """
        DELETE FROM sent_forms WHERE sent_at < greatest(
            now() - interval '1 day',
            (SELECT sent_at FROM sent_forms ORDER BY sent_at DESC OFFSET %s LIMIT 1))"""
    connection.execute(query, [_MOST_KEPT])
    query = "INSERT INTO sent_forms (receipt_hash) VALUES (%s) ON CONFLICT DO NOTHING"
    return connection.execute(query, [receipt_hash]).rowcount == 1


def remove_sent_form(connection: Connection, receipt_hash: bytes) -> None:
    connection.execute("DELETE FROM sent_forms WHERE receipt_hash = %s", [receipt_hash])
