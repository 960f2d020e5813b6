"""Folders that are built once and then only read, by any number of processes."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def shelved(folder: Path, build: Callable[[Path], None]) -> Path:
    """`folder`, which appears whole or not at all, and which a sandbox's user can read."""
    if not folder.is_dir():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _turn(folder):
            if not folder.is_dir():
                _build(folder, build)
    return folder


def _build(folder: Path, build: Callable[[Path], None]) -> None:
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".draft-"))
    try:
        build(draft)
        for path in (draft, *draft.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o755)  # archives lose the run bit, so every file gets it
        if not folder.is_dir():
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        if sys.platform != "win32":  # there the work may be done twice, which is harmless
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
