"""Remembers for a day that a form was sent, so that not even a restart lets it act twice."""

from arena.service.callers import token_hash
from arena.store import sent_forms
from arena.store.database import transaction


def claim(receipt: str) -> bool:
    """True only the first time."""
    with transaction() as connection:
        return sent_forms.add(connection, token_hash(receipt))


def release(receipt: str) -> None:
    """Let the form be sent again."""
    with transaction() as connection:
        sent_forms.remove(connection, token_hash(receipt))
