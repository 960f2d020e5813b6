"""Which disk is full."""

import os
import tempfile
from pathlib import Path

_LEAST_BYTES = 4 << 20
_LEAST_FILES = 100


def full_folder(*folders: Path) -> str | None:
    """Of the temporary folder and these, the first whose disk has no room to work in."""
    for folder in (Path(tempfile.gettempdir()), *folders):
        if folder.exists():
            disk = os.statvfs(folder)
            has_files = disk.f_favail >= _LEAST_FILES or not disk.f_files  # some count none
            if disk.f_bavail * disk.f_frsize < _LEAST_BYTES or not has_files:
                return str(folder)
    return None
