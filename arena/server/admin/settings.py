"""Reads and changes the arena's config, also as a TOML file to carry to next term's arena."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Set
from datetime import UTC, datetime
from typing import Any

from arena.server.core import doorbell
from arena.server.core.config.queries import is_chosen, load_config, save_config
from arena.server.core.config.schemas import Config, ShownConfig, Waiting
from arena.server.core.database import Connection, transaction
from arena.server.core.errors import InvalidError, checked
from arena.server.people.queries import users
from arena.server.people.schemas import Caller
from arena.server.tournaments.queries import workers
from arena.server.tournaments.starts import changing_closing_time
from arena.words.errors import nearest
from arena.words.times import parse_time_or_never, zone_or_none
from referee.messages import Message
from referee.records.encoding import decode_typed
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
        return (
            None
            if is_chosen(connection, "readers")
            else Message(
                "only_members_read",
                "With a participant in it, only members can read this arena. "
                "<command>`arena config readers anyone` opens it to all.",
            )
        )


def change_config(
    caller: Caller, changes: Mapping[str, Any], waiting: Waiting | None = None
) -> ShownConfig:
    """`waiting` says what becomes of a tournament that a new closing time would move."""
    caller.require_organiser()
    changes = {key.replace("-", "_"): value for key, value in changes.items()}
    for key in changes.keys() - Config.model_fields.keys():
        near = nearest(key, Config.model_fields)
        raise InvalidError(
            "unknown_setting",
            "There is no setting named {name}. {near} <command>`arena config` lists them.",
            name=key,
            near=near,
        )
    with transaction() as connection:
        before = load_config(connection, lock=True).model_dump()
        changes |= _typed_times(changes, before["timezone"])
        config = checked(Config, {**before, **changes})
        changes = with_implied(config.model_dump(include=set(changes)))
        config = config.model_copy(update=changes)
        try:
            _ = config.rules
        except TeamsError:
            raise InvalidError(
                "teams_are_set", "Teams need 4 players. Turn teams off first."
            ) from None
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
        yield Message(
            "over_the_new_bot_limit",
            "These have more active bots than the limit of {limit}: {names}. They keep them and "
            "can update them, but can add none. Retire those that should not play.",
            limit=limit,
            names=over,
        )


def export_config() -> str:
    """Every setting, under its meaning. TOML has no null, so what is not set is "none"."""
    config = read_config()
    dumped = config.model_dump(mode="json")
    values = {name: "none" if value is None else value for name, value in dumped.items()}
    if config.closes_at:
        values["closes_at"] = _to_edit(config.in_zone(config.closes_at))
    # Importing a value chooses it, and an empty arena's "anyone" would then expose a class.
    unset = {} if config.readers_chosen else {"readers": "# "}
    return "\n".join(
        f"# {' '.join(str(field.description).split())}\n"
        f"{unset.get(name, '')}{name} = {json.dumps(values[name], ensure_ascii=False)}\n"
        for name, field in Config.model_fields.items()
    )


def _to_edit(moment: datetime) -> str:
    """With its zone's name: an offset would be an hour out once the date is moved to winter."""
    is_repeated = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    wall = moment.replace(tzinfo=None)
    return moment.isoformat(" ") if is_repeated else f"{wall} {moment.tzinfo}"


def import_config(caller: Caller, content: bytes, waiting: Waiting | None = None) -> ShownConfig:
    """Change the settings that the file holds, all or none."""
    caller.require_organiser()
    try:
        values = tomllib.loads(decode_typed(content), parse_float=str)  # so that 1.000 is not 1
    except (ValueError, RecursionError) as error:
        raise InvalidError(
            "config_not_toml",
            "The file is not TOML: {cause}. Export the settings to see the form.",
            cause=str(error),
        ) from None
    if not values:
        raise InvalidError("config_file_empty", "The file holds no setting.")
    shown = change_config(caller, values, waiting)
    if shown.closes_at and shown.closes_at < datetime.now(UTC):
        shown.warnings.append(
            Message(
                "now_closed",
                "{at} has passed, so submissions are now closed.",
                at=shown.in_zone(shown.closes_at),
            )
        )
    return shown
