"""Installs a program from conda-forge into the cache folder. It needs no root and no conda."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock

from arena.i18n import word
from arena.machine.environment import Environment
from arena.machine.folders import cache_folder
from arena.words.errors import ArenaError
from referee.messages import Message

Tell = Callable[[str], None]


class FetchError(ArenaError):
    """A program is not on this machine, and cannot be fetched now."""


def fetched(package: str, major: str | None = None, program: str = "") -> Path | None:
    """The folder of a package's programs, if it was fetched whole and `program` is still in it."""
    prefix = _prefix(package, major)
    whole = (prefix / ".complete").exists() and (prefix / "bin" / program).exists()
    return prefix / "bin" if whole else None


def fetch(
    package: str,
    tell: Tell,
    major: str | None = None,
    program: str = "",
    also: Sequence[str] = (),
    progress: Callable[[Message], None] = lambda _: None,
) -> Path:
    """The folder of a package's programs, fetching it and `also` unless that was done before."""
    if folder := fetched(package, major, program):
        return folder
    prefix = _prefix(package, major)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / "fetch.lock"):  # homes share the cache
        if not fetched(package, major, program):
            tell(
                word(
                    Message(
                        "fetching_program",
                        "Fetching {package} into {folder}. This happens once.",
                        package=package,
                        folder=str(prefix),
                    )
                )
            )
            shutil.rmtree(prefix, ignore_errors=True)
            channel = Environment().conda_channel
            try:
                specs = [f"{package} {major}.*" if major else package, *also]
                asyncio.run(_install(specs, channel, prefix, progress))
            except Exception as error:  # rattler's many errors share no base
                cause = str(error).strip().partition("\n")[0]
                raise FetchError(
                    "fetch_failed",
                    "{package} is not on this machine, and fetching it failed: {cause}",
                    package=package,
                    cause=cause,
                ) from None
            (prefix / ".complete").touch()
    return prefix / "bin"


def _prefix(package: str, major: str | None) -> Path:
    return cache_folder() / "programs" / (f"{package}-{major}" if major else package)


async def _install(
    specs: list[str], channel: str, prefix: Path, progress: Callable[[Message], None]
) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        [channel],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) >> 20
    installing = asyncio.ensure_future(
        rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    )
    shown = None
    while not installing.done():
        if (done := len(list(prefix.glob("conda-meta/*.json")))) != shown:
            progress(
                Message(
                    "fetch_progress",
                    "{done} of {total} packages are installed; all are {megabytes:,} MB to "
                    "download.",
                    done=done,
                    total=len(records),
                    megabytes=megabytes,
                )
            )
        shown = done
        await asyncio.wait([installing], timeout=1)
    installing.result()
