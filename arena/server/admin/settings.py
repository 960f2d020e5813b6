"""Reads and changes the arena's stored settings."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

from arena.broker import doorbell
from arena.service.errors import InvalidError, checked
from arena.service.starts import changing_closing_time
from arena.shapes.config import Config, ShownConfig, Waiting
from arena.shapes.people import Caller
from arena.store import users, workers
from arena.store.config import is_chosen, load_config, save_config
from arena.store.database import Connection, transaction
from arena.words.errors import nearest
from arena.words.times import parse_time_or_never, zone_or_none
from referee.messages import Message
from referee.rules.options import TeamsError, with_implied


def read_config() -> ShownConfig:
    with transaction() as connection:
        config, alive = load_config(connection), workers.alive(connection)
        chosen = is_chosen(connection, "readers")
    first = alive[0].runtimes if alive else {}
    runtimes = {name: first[name] for name in first if all(name in w.runtimes for w in alive)}
    return ShownConfig(**config.model_dump(), readers_chosen=chosen, runtimes=runtimes)


def who_reads() -> Message | None:
    """What to tell an organiser who enrols people, unless they have chosen `readers`."""
    with transaction() as connection:
        return None if is_chosen(connection, "readers") else Message("only_members_read")


def change_config(
    caller: Caller, changes: Mapping[str, Any], waiting: Waiting | None = None
) -> ShownConfig:
    """`waiting` says what becomes of a tournament that a new closing time would move."""
    caller.require_organiser()
    changes = {key.replace("-", "_"): value for key, value in changes.items()}
    for key in changes.keys() - Config.model_fields.keys():
        near = nearest(key, Config.model_fields)
        raise InvalidError(Message("unknown_setting", name=key, near=near))
    with transaction() as connection:
        before = load_config(connection, lock=True).model_dump()
        changes |= _typed_times(changes, before["timezone"])
        config = checked(Config, {**before, **changes})
        changes = with_implied(config.model_dump(include=set(changes)))
        config = config.model_copy(update=changes)
        try:
            _ = config.rules
        except TeamsError:
            raise InvalidError(Message("teams_are_set")) from None
        with changing_closing_time(connection, config, waiting) as moves:
            save_config(connection, config.model_dump(mode="json", include=set(changes)))
        warnings = [*moves, *_warnings(connection, config, changes.keys())]
    doorbell.ring(doorbell.PLAN)
    return read_config().model_copy(update={"warnings": warnings})


def _typed_times(changes: Mapping[str, Any], timezone: str | None) -> dict[str, Any]:
    """The zone and the closing time among the changes, read from what was typed."""
    timezone = changes.get("timezone", timezone)
    zone = zone_or_none(str(timezone))
    read: dict[str, Any] = {"timezone": zone and zone.key} if "timezone" in changes else {}
    if changes.get("closes_at") is not None:  # as text, or 20300601 would be seconds since 1970
        read["closes_at"] = parse_time_or_never(str(changes["closes_at"]), zone)
    return read


def _warnings(connection: Connection, config: Config, changed: Set[str]) -> Iterator[Message]:
    limit = config.bots_per_participant
    if "bots_per_participant" in changed and (over := users.over_bot_limit(connection, limit)):
        yield Message("over_the_new_bot_limit", limit=limit, names=over)
