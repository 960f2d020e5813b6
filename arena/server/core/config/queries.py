"""The settings that the organiser has changed."""

import logging
from collections.abc import Mapping
from functools import cache
from typing import Any

from psycopg.types.json import Jsonb
from pydantic import ValidationError

from arena.i18n import word
from arena.server.core import locks
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection
from referee.messages import Message

# Where the organiser has not chosen `readers`, the first participant closes the arena.
_SETTINGS = """
    SELECT key, value FROM settings
    UNION ALL SELECT 'readers', '"members"'
    WHERE EXISTS (SELECT FROM users WHERE role = 'participant')
      AND NOT EXISTS (SELECT FROM settings WHERE key = 'readers')"""


def load_config(connection: Connection, lock: bool = False) -> Config:
    """A stored setting that this release lacks is passed over; one it refuses has its default."""
    if lock:
        locks.take(connection, locks.Lock.SETTINGS)
    rows = connection.execute(_SETTINGS)
    stored = {row["key"]: row["value"] for row in rows if row["key"] in Config.model_fields}
    try:
        return Config(**stored)
    except ValidationError as error:
        refused = frozenset(str(each["loc"][0]) for each in error.errors() if each["loc"])
        _warn_once(refused)
        return Config(**{key: value for key, value in stored.items() if key not in refused})


def is_chosen(connection: Connection, key: str) -> bool:
    """Whether the organiser has ever given this setting a value."""
    return bool(connection.execute("SELECT FROM settings WHERE key = %s", [key]).rowcount)


@cache
def _warn_once(keys: frozenset[str]) -> None:
    logging.getLogger(__name__).warning(
        word(
            Message(
                "settings_refused",
                "This release cannot use the stored value of {keys}, and uses the default.",
                keys=sorted(keys),
            )
        )
    )


def save_config(connection: Connection, values: Mapping[str, Any]) -> None:
    """Store these settings, and leave the others as they are."""
    query = """INSERT INTO settings (key, value) VALUES (%s, %s)
               ON CONFLICT (key) DO UPDATE SET value = excluded.value"""
    connection.cursor().executemany(query, [(key, Jsonb(each)) for key, each in values.items()])
