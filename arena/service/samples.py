"""Whether a name means a sample or somebody's bot."""

from arena.service.bots import find_entrant
from arena.service.errors import ConflictError
from arena.store import bots, entrants
from arena.store.database import Connection
from arena.store.entrants import EntrantRow
from arena.store.users import ORGANISER_ID
from arena.tournaments.samples import HOUSE, HOUSE_SAMPLES, baseline_version, house_version
from arena.words.names import name_key
from referee.messages import Message


def find_bot_or_sample(connection: Connection, text: str) -> EntrantRow:
    """A participant's bot is never taken for the sample of its name, nor the sample for it."""
    sample = name_key(text).removesuffix(HOUSE)
    if sample not in HOUSE_SAMPLES:
        return find_entrant(connection, text)
    bot = bots.by_name(connection, name_key(text))
    if bot and bot.active_version_id:
        if bot.owner_id == ORGANISER_ID:
            return find_entrant(connection, text)
        ways = {"theirs": f"{bot.name}@{bot.version}", "sample": sample + HOUSE}
        raise ConflictError(Message("baseline_ambiguous", name=sample, owner=bot.owner, **ways))
    version = house_version if name_key(text).endswith(HOUSE) else baseline_version
    return entrants.with_ids(connection, [version(connection, sample)])[0]
