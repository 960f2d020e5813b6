"""One sandbox's locks on files. The kernel never hears of them, so no other sandbox can."""

from pathlib import Path
from typing import NamedTuple

WHOLE_FILE = 0, 1 << 63
MOST_LOCKS = 256


class Lock(NamedTuple):
    process: int
    descriptor: int
    file: tuple[int, int]
    """Its device and inode."""
    by_descriptor: bool
    """As with `flock`. Otherwise all of a process's descriptors are one owner."""
    exclusive: bool
    start: int
    end: int

    @property
    def owner(self) -> tuple[int, int | None]:
        return self.process, self.descriptor if self.by_descriptor else None

    def overlaps(self, other: "Lock") -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end

    def is_open(self) -> bool:
        """A lock ends with its descriptor, and so with its process."""
        try:
            return file_of(self.process, self.descriptor) == self.file
        except OSError:
            return False


def file_of(process: int, descriptor: int) -> tuple[int, int]:
    found = Path(f"/proc/{process}/fd/{descriptor}").stat()
    return found.st_dev, found.st_ino


class FileLocks:
    def __init__(self) -> None:
        self._held: list[Lock] = []

    def obstacle(self, wanted: Lock) -> Lock | None:
        """Another owner's lock that stands in its way."""
        self._held = [held for held in self._held if held.is_open()]
        rivals = (held for held in self._held if held.owner != wanted.owner)
        clashing = (held for held in rivals if held.exclusive or wanted.exclusive)
        return next(filter(wanted.overlaps, clashing), None)

    def change(self, wanted: Lock, hold: bool) -> bool:
        """Take or free its range, in place of what its owner had there. False if it is too much."""
        kept = [wanted] if hold else []
        for held in self._held:
            if held.owner == wanted.owner and held.overlaps(wanted):
                parts = held._replace(end=wanted.start), held._replace(start=wanted.end)
                kept += [part for part in parts if part.start < part.end]
            else:
                kept.append(held)
        if len(kept) <= MOST_LOCKS:
            self._held = kept
        return self._held is kept
