"""A page or a link may hold a name that its bot has since given up."""

from arena.store import renaming
from arena.store.database import transaction
from arena.words.names import name_key


def present_name(text: str, tournament_id: int | None = None) -> str:
    """`name` or `name@version` as it is now: of any bot, or of one that is in this tournament."""
    name, at, version = text.partition("@")
    with transaction() as connection:
        now = renaming.present_name(connection, name_key(name), tournament_id)
    return (now or name) + at + version
