"""Commands that back up and restore all that an arena stores."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer
from typer import Argument

from arena.cli import options as o
from arena.cli.output import say_json
from arena.cli.stack import hosting_home
from arena.i18n import _
from arena.words.errors import ArenaError
from arena.words.terminal import note, say

if TYPE_CHECKING:
    from arena.machine.home import Home

app = typer.Typer()


@app.command(epilog="Example: arena backup arena.backup")
def backup(
    file: Annotated[Path, Argument(help="The file to write.")], json: o.Json = False
) -> None:
    """Write all that the arena stores into one file. It may be up, or down."""
    home = hosting_home()
    from arena.server.admin.queries.backup import write_backup

    if file.is_dir() or not file.parent.is_dir():
        raise ArenaError(
            "backup_no_folder",
            "Cannot write {file}. Name a file in a folder that exists.",
            file=str(file),
        )
    with _database(home, must_exist=True) as url:
        try:
            _write_whole(file, partial(write_backup, url))
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            folder = str(file.parent.resolve())
            raise ArenaError(
                "backup_disk_full",
                "Cannot write {file}: the disk that holds {folder} is full. Free some space, or "
                "name a file on another disk. No file was changed.",
                file=str(file),
                folder=folder,
            ) from None
    if json:
        say_json({"file": str(file), "bytes": file.stat().st_size})
    else:
        say(
            _(
                "Wrote {file}. It holds every bot's code and the secrets of open tournaments.",
                file=str(file),
            )
        )


@app.command(epilog="Example: ARENA_HOME=new arena restore arena.backup")
def restore(
    file: Annotated[Path, Argument(help="A file from `arena backup`.")], json: o.Json = False
) -> None:
    """Fill an empty arena from a backup."""
    home = hosting_home()
    from arena.server.admin.queries.backup import read_backup
    from arena.server.core import database
    from arena.server.people.auth import set_organiser_token

    with file.open("rb") as stream, _database(home, must_exist=False) as url:
        read_backup(url, stream, str(file))
        database.use(url)
        set_organiser_token(home.organiser_token())  # not the old home's
        database.close()
    if json:
        say_json({"file": str(file), "restored": True})
    else:
        say(_("Restored {file}. Participants' tokens work as before.", file=str(file)))


def _write_whole(file: Path, write: Callable[[IO[bytes]], None]) -> None:
    """Only its owner can read it, and an earlier file stays until this one is safely on disk."""
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=".backup-")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            write(stream)
            stream.flush()
            os.fsync(descriptor)  # a network disk may say only now that it is full
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def _database(home: "Home", must_exist: bool) -> Iterator[str]:
    from arena.machine.environment import Environment
    from arena.stack.control import is_up
    from arena.stack.servers import private_database

    running = home.running() if is_up(home) else None
    if (left := home.unsupervised()) and left.pids.get("postgres"):
        running = left  # starting a server of our own would end the arena that still serves
    if url := Environment().database_url or (running and running.database_url):
        yield url
    elif must_exist and not home.database.exists():
        raise ArenaError(
            "no_arena_in_home",
            "There is no arena in {home}. Set ARENA_HOME to its folder.",
            home=str(home.path),
        )
    else:
        with private_database(home, note) as url:
            yield url
