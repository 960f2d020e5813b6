"""The config as a TOML file, to carry to next term's arena."""

import json
import tomllib
from datetime import UTC, datetime

from arena.service.config import change_config, read_config
from arena.service.errors import InvalidError
from arena.shapes.config import Config, ShownConfig, Waiting
from arena.shapes.people import Caller
from referee.messages import Message
from referee.records.encoding import decode_typed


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
        values = tomllib.loads(decode_typed(content))
    except (ValueError, RecursionError) as error:
        raise InvalidError(Message("config_not_toml", cause=str(error))) from None
    if not values:
        raise InvalidError(Message("config_file_empty"))
    shown = change_config(caller, values, waiting)
    if shown.closes_at and shown.closes_at < datetime.now(UTC):
        shown.warnings.append(Message("now_closed", at=shown.in_zone(shown.closes_at)))
    return shown
