"""A web server tells the workers which uploads it has in hand."""

from collections.abc import Sequence
from datetime import datetime

from arena.store import arrivals
from arena.store.database import transaction


def report(server: str, heard_until: datetime, times: Sequence[datetime]) -> None:
    with transaction() as connection:
        arrivals.report(connection, server, heard_until, times)


def withdraw(server: str) -> None:
    with transaction() as connection:
        arrivals.remove(connection, server)
