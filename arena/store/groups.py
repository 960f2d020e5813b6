"""Groups. One exists while somebody is in it."""

from arena.store.database import Connection
from arena.store.rows import column
from arena.words.errors import UsageError, nearest
from arena.words.names import alphabetical, name_key
from referee.messages import Message


def names(connection: Connection) -> list[str]:
    query = "SELECT DISTINCT unnest(groups) FROM users"
    return sorted(column(connection, query), key=alphabetical)


def find(connection: Connection, typed: str) -> str:
    """The group's name as it is stored, whatever the case of `typed`."""
    known = names(connection)
    for name in known:
        if name_key(name) == name_key(typed):
            return name
    choices = Message("groups_are", groups=known[:20]) if known else Message("no_groups_yet")
    near = nearest(typed, known)
    raise UsageError(Message("no_such_group", name=typed, near=near, choices=choices))


def bot_names(connection: Connection, group: str) -> list[str]:
    """The names of the bots that the group's members own."""
    query = """SELECT b.name FROM bots b JOIN users u ON u.id = b.owner_id
               WHERE %s = ANY(u.groups)"""
    return column(connection, query, [group])
