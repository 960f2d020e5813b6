"""The folder of the private servers' Unix sockets. Its mode is what keeps other users out."""

import os
import re
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from arena.machine.home import Home
from arena.words.errors import ArenaError

# A socket's path holds 107 bytes on Linux and 103 on macOS, and it has to pass through URLs
# and PostgreSQL's comma-separated list unchanged.
_USABLE = re.compile(r"[\w/.-]{1,85}", re.ASCII)


def socket_folder(home: Home) -> Path:
    name = f"{home.label}-{os.geteuid()}"
    folders = (home.path / "sockets", Path(tempfile.gettempdir(), name), Path("/tmp", name))
    return next(folder for folder in folders if _USABLE.fullmatch(str(folder)))


def make_socket_folder(home: Home) -> None:
    folder = socket_folder(home)
    with suppress(FileExistsError):
        folder.mkdir(mode=0o700)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid():
        raise ArenaError(
            "socket_folder_taken",
            "{folder} is not a folder of yours, so the arena cannot keep its sockets there.\n"
            "Remove it, or set TMPDIR to another folder.",
            folder=str(folder),
        )
    folder.chmod(0o700)


def remove_socket_folder(home: Home) -> None:
    with suppress(OSError):  # not there, or another server still has a socket in it
        socket_folder(home).rmdir()
