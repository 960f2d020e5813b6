"""Finds PostgreSQL, Redis, Caddy and bubblewrap on this machine, and fetches what is missing."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from arena.machine.fetch import FetchError, Tell, fetch, fetched
from arena.words.errors import ArenaError
from referee.launch.sandbox import is_recent
from referee.messages import Message

OLDEST_POSTGRES = 14
FETCHED_POSTGRES = "17"
_POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_REDIS_FOLDERS = ("/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_is_recent = cache(is_recent)


def postgres_folder(major: str | None, tell: Tell) -> Path:
    """The folder of `postgres` and `initdb`. Existing data needs the major version that made it."""
    for folder in _postgres_folders():
        found = _postgres_major(folder)
        if found and (found == major if major else int(found) >= OLDEST_POSTGRES):
            return folder
    try:
        return fetch("postgresql", tell, major or FETCHED_POSTGRES)
    except FetchError as error:
        needed = (
            Message(
                "postgres_of_the_data",
                "PostgreSQL {major}, which made this arena's data",
                major=major,
            )
            if major
            else "PostgreSQL"
        )
        raise _missing(error, needed, "postgresql", "ARENA_DATABASE_URL") from None


def redis_program(tell: Tell) -> Path:
    """Redis or Valkey, which is fetched if neither is here."""
    path = os.pathsep.join([*os.get_exec_path(), *_REDIS_FOLDERS])
    if found := shutil.which("redis-server", path=path) or shutil.which("valkey-server", path=path):
        return Path(found).absolute()
    try:
        return fetch("valkey-server", tell) / "valkey-server"
    except FetchError as error:
        raise _missing(error, "Redis", "redis-server", "ARENA_REDIS_URL") from None


def caddy_program(tell: Tell) -> Path:
    if found := shutil.which("caddy"):
        return Path(found).absolute()
    try:
        return fetch("caddy", tell) / "caddy"
    except FetchError as error:
        raise ArenaError(
            "caddy_missing",
            "{cause}\nConnect to the network and try again, or run: apt install caddy",
            cause=error.message,
        ) from None


def bubblewrap(tell: Tell) -> str:
    """The program to try. An arena can run without a sandbox, so this never fails."""
    if sys.platform == "linux" and not usable_bubblewrap():
        try:
            fetch("bubblewrap", tell, program="bwrap")
        except (FetchError, OSError) as error:
            tell(str(error))
    return usable_bubblewrap() or "bwrap"


def usable_bubblewrap() -> str | None:
    """A recent bubblewrap that is here now. It is cheap enough to ask every second."""
    if (found := shutil.which("bwrap")) and _is_recent(found):
        return found
    folder = fetched("bubblewrap", program="bwrap")
    return str(folder / "bwrap") if folder else None


def _postgres_folders() -> Iterator[Path]:
    for folder in os.get_exec_path():
        if program := shutil.which("postgres", path=folder):
            yield Path(program).resolve().parent
    for pattern in _POSTGRES_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _postgres_major(folder: Path) -> str | None:
    if not (folder / "initdb").exists():  # a client-only package has the folder too
        return None
    try:
        answer = subprocess.run([folder / "postgres", "--version"], capture_output=True, text=True)
    except OSError:
        return None
    version = re.search(r"\(PostgreSQL\) (\d+)", answer.stdout)
    return version[1] if version else None


def _missing(error: FetchError, server: Message | str, package: str, variable: str) -> ArenaError:
    cause = error.message
    return ArenaError(
        "server_missing",
        "{cause}\nConnect to the network and try again, or install {server} (apt install "
        "{package}), or set {variable} to a server of your own.",
        cause=cause,
        server=server,
        package=package,
        variable=variable,
    )
