"""The samples as bots of the house, which play without having been submitted."""

import io
from functools import cache

from arena.bots.archive import Archive, pack
from arena.bots.contents import SizeLimits
from arena.bots.samples import SAMPLE_FOLDER, SAMPLES
from arena.bots.source import open_source
from arena.store import archives, bots
from arena.store.database import Connection
from arena.store.users import ORGANISER_ID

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
