"""What two bots' files have in common: passages of code, by winnowing, and data, by its hash.

Winnowing is that of Schleimer, Wilkerson and Aiken (2003): hash each run of tokens, and keep the
least hash of every few in a row. Two texts that share a longer run then share a hash.
"""

import hashlib
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String
from scipy.sparse import csr_array

from referee.records.encoding import decode_typed

RUN = 10
"""Tokens in a fingerprint."""
WINDOW = 4
FEWEST_PRINTS = 20
"""About 60 tokens. Less than that is alike by chance."""
_LONGEST_FILE = 100_000  # a longer one is a table or a library, and counts as data
_MOST_CODE = 300_000  # of one bot
_SMALLEST_DATA = 1024
_MOST_ARRAYS = 50 << 20  # bytes that are unpacked of one .npz
_LANGUAGES = {
    ending: language
    for language, endings in {
        "python": "py",
        "javascript": "js mjs cjs",
        "typescript": "ts",
        "cpp": "c h cc cpp cxx hpp",
        "java": "java",
        "kotlin": "kt",
        "csharp": "cs",
        "go": "go",
        "rust": "rs",
        "haskell": "hs",
        "ruby": "rb",
        "lua": "lua",
        "julia": "jl",
        "perl": "pl",
        "bash": "sh",
    }.items()
    for ending in endings.split()
}
# Tools write these, so honest bots share them.
_FOREIGN_FOLDERS = frozenset({"node_modules", "site-packages", "vendor", "target"})
_FOREIGN_ENDINGS = (".md", ".lock", "-lock.json", ".toml", ".proto", ".whl", ".jar", ".sum")
_FOREIGN_NAMES = (".", "license", "licence", "requirements", "gradlew", "mvnw")
# No copy can rename what the SDK gives it, and these tell short passages apart.
_SDK_NAMES = frozenset(
    {"hand", "table", "legal_moves", "card", "takes", "value", "number", "suit", "unseen", "rng"}
    | {"captured", "escobas", "scores", "history", "deck_size", "last_capturer", "seat", "side"}
    | {"sample", "playout", "play", "points", "copy", "to_play", "rules", "time_left", "budget"}
)

Files = Mapping[str, tuple[int, Callable[[], IO[bytes]]]]
"""By name, each file's size and a way to open it."""


class Place(NamedTuple):
    file: str
    first: int
    """Lines, from 1."""
    last: int


@dataclass
class Code:
    prints: dict[int, list[Place]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    """A file's name, by its hash."""


def read_code(files: Files, window: int = WINDOW) -> Code:
    """With a window of 1 it has every run, as is needed of code that is to be discounted."""
    code, room = Code(), _MOST_CODE
    for name in sorted(filter(is_own, files), key=lambda name: (name.count("/"), name)):
        size, opened = files[name]
        language = _LANGUAGES.get(name.rpartition(".")[2].lower())
        with opened() as file:
            if language and size <= min(room, _LONGEST_FILE):
                room -= size
                text = code.texts[name] = decode_typed(file.read(size))
                for hashed, first, last in _fingerprints(list(_tokens(text, language)), window):
                    code.prints.setdefault(hashed, []).append(Place(name, first, last))
            elif size >= _SMALLEST_DATA:
                code.data |= dict.fromkeys(_hashes(name, file), name)
    return code


def is_own(name: str) -> bool:
    """Whether its author may have written or trained it."""
    path = PurePosixPath(name.lower())
    return not (
        _FOREIGN_FOLDERS.intersection(path.parts)
        or path.name.endswith(_FOREIGN_ENDINGS)
        or path.name.startswith(_FOREIGN_NAMES)
    )


def _hashes(name: str, file: IO[bytes]) -> list[str]:
    """Of the file, and of each array in it, since saving a network again changes the rest."""
    found = [hashlib.file_digest(file, "sha256").hexdigest()]  # type: ignore[call-overload]
    if name.endswith(".npz"):
        damage = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError
        with suppress(*damage), zipfile.ZipFile(file) as arrays:
            large = [each for each in arrays.infolist() if each.file_size >= _SMALLEST_DATA]
            if sum(each.file_size for each in large) <= _MOST_ARRAYS:
                contents = (arrays.open(each).read(each.file_size) for each in large)
                # An array of zeros or ones is anybody's.
                found += [hashlib.sha256(c).hexdigest() for c in contents if len(set(c)) > 100]
    return found


def _tokens(text: str, language: str) -> Iterator[tuple[str, int]]:
    """Each with its line. Names, numbers and strings are made alike; comments and imports go."""
    line, import_line, before = 1, 0, ""
    for kind, word in get_lexer_by_name(language, stripnl=False).get_tokens(text):
        at, line, word = line, line + word.count("\n"), word.strip()
        if kind in Keyword.Namespace:
            import_line = at
        if not word or at == import_line or kind in Comment or kind in String.Doc:
            continue
        if kind in String:
            word = "''"
        elif kind in Number:
            word = "0"
        elif kind in Name and kind not in Name.Builtin:
            word = word if before == "." and word in _SDK_NAMES else "x"
        if not word == before == "''":  # a string comes in pieces
            yield word, at
        before = word


def _fingerprints(tokens: Sequence[tuple[str, int]], window: int) -> Iterator[tuple[int, int, int]]:
    words = [word for word, _ in tokens]
    runs = (words[at : at + RUN] for at in range(len(words) - RUN + 1))
    hashes = [_hash(run) for run in runs]
    starts = range(max(len(hashes) - window, 0) + 1) if hashes else ()
    kept = {min(range(at, min(at + window, len(hashes))), key=hashes.__getitem__) for at in starts}
    for at in sorted(kept):
        yield hashes[at], tokens[at][1], tokens[at + RUN - 1][1]


def _hash(run: list[str]) -> int:
    """The same in every process, which Python's own is not."""
    content = " ".join(run).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())


def widespread(held: Sequence[Collection[object]]) -> set[object]:
    """What over a quarter of a class has, and over five: an idiom, or what the teacher gave out."""
    counts = Counter(each for one in held for each in one)
    return {each for each, count in counts.items() if count > max(len(held) / 4, 5)}


def shared_counts(prints: Sequence[Collection[int]]) -> NDArray[np.int64]:
    """How many fingerprints each two have in common."""
    columns: dict[int, int] = {}
    indexes = [columns.setdefault(each, len(columns)) for one in prints for each in one]
    starts = np.cumsum([0, *map(len, prints)])
    shape = len(prints), max(len(columns), 1)
    held = csr_array((np.ones(len(indexes), np.int64), indexes, starts), shape=shape)
    counts: NDArray[np.int64] = (held @ held.T).toarray()
    return counts


def passages(code: Code, shared: Collection[int]) -> list[Place]:
    """The lines that these fingerprints cover, joined where they touch."""
    joined: list[Place] = []
    for place in sorted(place for each in shared for place in code.prints[each]):
        if joined and joined[-1].file == place.file and place.first <= joined[-1].last + 1:
            joined[-1] = joined[-1]._replace(last=max(joined[-1].last, place.last))
        else:
            joined.append(place)
    return joined
