"""This machine's copies of bots: unpacked in the home, with builds and packages in the cache.

Beside each unpacked bot is a list of the cache's folders that it uses, whose time is that of its
last use. The cache may serve other arenas and local matches, so only listed folders are removed.
"""

import logging
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from arena.bots.archive import unpack
from arena.bots.shelf import build_once
from arena.server.admin.queries import storage
from arena.server.bots.queries import archives
from arena.server.core.database import UnavailableError, transaction

IDLE_SECONDS = 3600
"""How long a version that is not active, and is in no open tournament, keeps its copy."""
_CLEAR_EVERY_SECONDS = 600
_SHELVES = ("builds", "packages")
_log = logging.getLogger(__name__)


class Copies:
    """Any of them can be made again from the database."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._folder, self._cache = folder, cache

    def unpacked(self, digest: str) -> Path:
        """A version's files, fetched unless they are here."""
        self.note_use(digest, ())
        return build_once(
            self._folder / digest, lambda to: unpack(b"".join(archives.read(digest)), to)
        )

    def note_use(self, digest: str, folders: Iterable[Path]) -> None:
        """The version is in use now, with those of these folders that are in the cache."""
        shelves = [self._cache / name for name in _SHELVES]
        cached = {f"{each.parent.name}/{each.name}" for each in folders if each.parent in shelves}
        with self._locked():
            if cached - self._uses(digest):
                self._list(digest).write_text("\n".join(cached | self._uses(digest)))
            self._list(digest).touch()

    def evict(self, idle_seconds: float) -> None:
        """Remove what the database no longer holds, and what is out of play and so long idle."""
        asked_at = time.time()
        with transaction() as connection:
            stored, in_use = storage.code(connection)
        with self._locked():
            here = {path.name.removesuffix(".uses") for path in self._folder.glob("[!.]*")}
            going = {
                digest
                for digest in here - in_use
                if self._last_used(digest) < asked_at - (idle_seconds if digest in stored else 0)
            }
            needed = {name for digest in here - going for name in self._uses(digest)}
            folders = {self._cache / name for each in going for name in self._uses(each) - needed}
            folders |= {self._folder / digest for digest in going}
            set_aside = [_set_aside(folder) for folder in folders if folder.is_dir()]
            for digest in going:
                self._list(digest).unlink(missing_ok=True)
                (self._folder / f".{digest}.lock").unlink(missing_ok=True)
        for folder in set_aside:
            shutil.rmtree(folder, ignore_errors=True)

    def keep_clear(self, stopped: threading.Event) -> None:
        """In a thread, evict now and then, and at once after a prune or an erasure."""
        threading.Thread(target=self._evict_until, args=(stopped,), daemon=True).start()

    def _evict_until(self, stopped: threading.Event) -> None:
        seen, due = None, 0.0
        while not stopped.wait(1):
            try:
                with transaction() as connection:
                    asked = storage.evictions_asked(connection)
                if asked != seen or time.monotonic() > due:
                    is_asked = seen not in (None, asked)
                    self.evict(0 if is_asked else IDLE_SECONDS)
                    seen, due = asked, time.monotonic() + _CLEAR_EVERY_SECONDS
            except UnavailableError:
                pass  # the sweep says so
            except Exception:
                _log.exception("The copies of bots could not be cleared")
                stopped.wait(_CLEAR_EVERY_SECONDS)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            yield

    def _list(self, digest: str) -> Path:
        return self._folder / f"{digest}.uses"

    def _uses(self, digest: str) -> set[str]:
        with suppress(FileNotFoundError):
            return set(self._list(digest).read_text().split())
        return set()

    def _last_used(self, digest: str) -> float:
        return self._list(digest).stat().st_mtime if self._list(digest).exists() else 0


def _set_aside(folder: Path) -> Path:
    """So that nobody finds half of it."""
    return folder.rename(Path(tempfile.mkdtemp(dir=folder.parent, prefix=".draft-")) / "old").parent
