"""bot.toml."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from arena.bots.errors import BotError
from arena.bots.text import read_toml
from arena.words.errors import nearest

MANIFEST = "bot.toml"
_KEYS = ("name", "command", "protocol", "build")
_FOR_A_SHELL = re.compile(r"&&|\|\||[;|<>]|[\w./-]*\*\.\w+")  # Java itself reads lib/*


class Manifest(NamedTuple):
    name: str | None = None
    command: list[str] | None = None
    build: list[str] | None = None
    by_lines: bool = False


def read_manifest(path: Path) -> Manifest:
    values = read_toml(path)
    for key in values:
        if key not in _KEYS:
            near = nearest(key, _KEYS)
            raise BotError(
                "manifest_unknown_key",
                "{file} has an unknown key, {key}. {near} Its keys are {keys}.",
                file=path.name,
                key=key,
                near=near,
                keys=_KEYS,
            )
    name, protocol = values.get("name"), str(values.get("protocol", "grpc")).strip().lower()
    if not isinstance(name, str | None):
        raise BotError(
            "manifest_name_unquoted",
            'In {file}, put the name in quotes: name = "{name}".',
            file=path.name,
            name=str(name),
        )
    if protocol not in ("grpc", "lines"):
        raise BotError(
            "manifest_unknown_protocol",
            'In {file}, the protocol is "lines" or "grpc", not "{protocol}".',
            file=path.name,
            protocol=protocol[:40],
        )
    command, build = (_words(values, key, path) for key in ("command", "build"))
    if word := next(filter(_FOR_A_SHELL.fullmatch, build or []), None):
        raise BotError(
            "build_has_no_shell",
            "In {file}, the build has {word}, which needs a shell. Name each file in one command, "
            'or write build = ["sh", "-c", "YOUR COMMANDS"].',
            file=path.name,
            word=word[:80],
        )
    return Manifest(name, command, build, protocol == "lines")


def _words(values: Mapping[str, object], key: str, path: Path) -> list[str] | None:
    command = values.get(key)
    if command is None:
        return None
    if isinstance(command, str):
        splitter = shlex.shlex(command, posix=True)
        splitter.whitespace_split, splitter.commenters = True, ""
        splitter.escape = ""  # a backslash is more likely part of a Windows path
        try:
            command = list(splitter)
        except ValueError:
            raise BotError(
                "manifest_open_quote",
                "In {file}, the {key} has a quote that never closes.",
                file=path.name,
                key=key,
            ) from None
    words = command if isinstance(command, list) else []
    if not (words and words[0] and all(isinstance(w, str) and "\0" not in w for w in words)):
        raise BotError(
            "manifest_not_a_command",
            'In {file}, the {key} is a list such as ["node", "bot.js"], or one string.',
            file=path.name,
            key=key,
        )
    return [_as_posix(word, path.parent) for word in words]


def _as_posix(word: str, folder: Path) -> str:
    forward = word.replace("\\", "/")
    inside = not forward.startswith("/") and ".." not in forward and len(word) < 250
    return forward if forward != word and inside and (folder / forward).exists() else word
