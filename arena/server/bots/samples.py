"""The samples as bots of the house, which play without having been submitted."""

import io
from functools import cache

from arena.bots.archive import Archive, pack
from arena.bots.contents import SizeLimits
from arena.bots.samples import SAMPLE_FOLDER, SAMPLES
from arena.bots.source import open_source
from arena.server.bots.actions import find_entrant
from arena.server.bots.queries import archives, bots, entrants
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.core.database import Connection
from arena.server.core.errors import ConflictError
from arena.server.people.queries.users import ORGANISER_ID
from arena.words.names import name_key

HOUSE = "#house"  # no user's bot can have a # in its name
HOUSE_SAMPLES = tuple(name for name in SAMPLES if (SAMPLE_FOLDER / name / "bot.py").exists())
"""Those in Python, which need nothing fetched."""


def packed_sample(sample: str) -> Archive:
    """As it would be stored if somebody submitted it."""
    with open_source(SAMPLE_FOLDER / sample, SizeLimits()) as source:
        return pack(source, SizeLimits())


@cache
def sample_digest(sample: str) -> str:
    """A bot with this digest has the sample's own files."""
    return packed_sample(sample).digest


def house_version(connection: Connection, sample: str) -> int:
    """The id of the sample's version, under a name such as greedy#house."""
    return _version(connection, sample, name=sample + HOUSE, key=sample + HOUSE)


def baseline_version(connection: Connection, sample: str) -> int:
    """The same, under the sample's plain name unless somebody's bot has that."""
    if bots.by_name(connection, sample):
        return house_version(connection, sample)
    return _version(connection, sample, name=sample, key=f"{sample}#baseline")


def _version(connection: Connection, sample: str, name: str, key: str) -> int:
    bot, archive = (
        bots.lock_or_add(connection, name, key, ORGANISER_ID, "house"),
        packed_sample(sample),
    )
    archives.add(connection, archive.digest, io.BytesIO(archive.content))
    return bots.version_with(connection, bot.id, archive.digest).id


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
        raise ConflictError(
            "baseline_ambiguous",
            "{name} is a sample, and also {owner}'s bot. Write {sample} for the sample, or "
            "{theirs} for their bot.",
            name=sample,
            owner=bot.owner,
            **ways,
        )
    version = house_version if name_key(text).endswith(HOUSE) else baseline_version
    return entrants.with_ids(connection, [version(connection, sample)])[0]
