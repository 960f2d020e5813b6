"""Imports the mypyc build of the hot modules, if there is one for exactly this source.

A build lives in a folder named after a checksum of the source that it was made from. So an edited
module is interpreted until the next install, and a stale build is never used.
"""

# Every bot loads this, and pathlib and hashlib would be a sixth of its start.
# ruff: noqa: PTH110, PTH112, PTH118, PTH120, PTH123

import os
import sys
import zlib
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import NamedTuple

MODULES = (
    *("rules/masks", "rules/cards", "rules/moves", "rules/scoring", "rules/greedy", "rules/round"),
    *("rules/scoreboard", "rules/sampling", "rules/turn", "rules/chance", "rules/game"),
    "rules/loop",
    *("wire/fields", "wire/turn_writer", "wire/turn_reader", "wire/answers"),
    *("wire/line_writer", "wire/line_reader"),
    *("plan/deals", "records/packing", "play/live_game", "play/turn_queue"),
)
# Compiled code holds assumptions about these too.
_IMPORTED = ("rules/options", "results")


class Library(NamedTuple):
    """Modules of one package that are compiled together. Their paths are from its folder."""

    package: str
    folder: str
    modules: tuple[str, ...]
    imported: tuple[str, ...]

    @property
    def name(self) -> str:
        """Of the shared library that holds the code of them all."""
        return f"{self.package}._engine"

    @property
    def builds(self) -> str:
        return os.path.join(self.folder, "_compiled")


ENGINE = Library("referee", os.path.dirname(__file__), MODULES, _IMPORTED)


def fingerprint(library: Library = ENGINE) -> str:
    """The name of the build for this source and this Python."""
    checksum = 0
    for module in (*library.modules, *library.imported):
        with open(os.path.join(library.folder, f"{module}.py"), "rb") as source:
            checksum = zlib.crc32(source.read(), checksum)
    return f"{checksum:08x}-{sys.implementation.cache_tag}"


class _Finder:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._build = os.path.join(library.builds, fingerprint(library))
        names = [f"{library.package}.{each.replace('/', '.')}" for each in library.modules]
        # The demo's build has only some of them.
        self._names = {each for each in names if os.path.exists(self.file(each))}
        self._names.add(f"{library.name}__mypyc")

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return spec_from_file_location(name, self.file(name)) if name in self._names else None

    def file(self, name: str) -> str:
        parts = name.removeprefix(f"{self.library.package}.").split(".")
        return f"{os.path.join(self._build, *parts)}{EXTENSION_SUFFIXES[0]}"


def install(library: Library = ENGINE) -> None:
    """From now on, import the library's modules from its build, if it has one."""
    if os.path.isdir(library.builds) and not os.environ.get("ARENA_INTERPRETED"):
        finder = _Finder(library)
        if os.path.exists(finder.file(f"{library.name}__mypyc")):
            sys.meta_path.insert(0, finder)


def in_use(library: Library = ENGINE) -> bool:
    """Whether the rules, or another library, run compiled, which is several times as fast."""
    return any(isinstance(each, _Finder) and each.library == library for each in sys.meta_path)
