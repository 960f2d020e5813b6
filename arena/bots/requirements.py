"""The packages that a Python bot asks for, in requirements.txt or else in pyproject.toml."""

import importlib.metadata
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena.bots.errors import BotError
from arena.bots.text import file_named, read_text, read_toml
from referee.messages import Message

_FILE_ENDINGS = (".whl", ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".egg", ".txt")
_PROVIDED = ("numpy", "grpcio", "protobuf")
_INDEX_OPTION = re.compile(r"(?:--extra-index-url|--index-url|-i)[ =](https?://\S+)")
_HASH = re.compile(r" --hash[ =](sha(?:256|384|512):[0-9a-fA-F]+)(?= |$)")
_LARGEST_LIST = 3_000_000  # a locked one has a hash for each wheel of each package
_IN_A_LOCK = ("-e .", ".", "--require-hashes")  # the bot itself, whose packages are all listed
_PLAIN_MARKER = re.compile(r"""(?!.* -)[\w .'"<>=!~(),*+-]*""")  # a file of them has options too
_POETRY_CLAUSE = re.compile(r"(\^|~=?|[<>=!]=?)?\s*([^\s,^~<>=!]+)")
# Old copies of the standard library, which `pip freeze` lists and which would hide the real ones.
_BACKPORTS = sys.stdlib_module_names & {"argparse", "asyncio", "dataclasses", "pathlib", "typing"}


_Wanted = list[tuple[Requirement, str]]


class Requirements(NamedTuple):
    packages: list[str]
    """Beyond what every Python bot has. Each is a line of a requirements.txt, with its hashes."""
    indexes: list[str]
    """To look in, besides the machine's own."""


def read_requirements(folder: Path) -> Requirements:
    """Names and versions only: anything else could run a stranger's code outside the sandbox."""
    if path := file_named(folder, "requirements.txt"):
        wanted, indexes = _from_lines(path)
    elif path := file_named(folder, "pyproject.toml"):
        wanted, indexes = _from_project(path)
    else:
        wanted, indexes = [], []
    packages = [line for each, line in wanted if not _is_provided(each)]
    return Requirements(packages, [index.rstrip("/") for index in indexes] if packages else [])


def _from_lines(path: Path) -> tuple[_Wanted, list[str]]:
    wanted, indexes = [], []
    lines = list(_whole_lines(read_text(path, _LARGEST_LIST)))
    is_locked = any(_HASH.search(line) for _, line in lines)
    for number, line in lines:
        place = Message("file_line", "{file}, line {line}", file=path.name, line=number)
        if option := _INDEX_OPTION.fullmatch(line):
            indexes.append(option[1])
        elif not (is_locked and line in _IN_A_LOCK):
            requirement, hashes = _parse(_HASH.sub("", line), place), _HASH.findall(line)
            if is_locked and not (_is_provided(requirement) or (hashes and _is_exact(requirement))):
                raise BotError(
                    "requirement_unlocked",
                    "{place}: other packages have hashes, so {name} needs an exact version and "
                    "its hashes too. Make the file again with `uv export` or `pip-compile "
                    "--generate-hashes --allow-unsafe`.",
                    place=place,
                    name=requirement.name,
                )
            options = "".join(f" --hash={each.lower()}" for each in hashes)
            wanted.append((requirement, f"{requirement}{options}"))
    return wanted, indexes


def _whole_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with the number where it begins. One that ends in a backslash goes on in the next."""
    words: list[str] = []
    for number, written in enumerate([*text.split("\n"), ""], 1):
        if not words:
            first = number
        line = re.sub(r"(^|\s)#.*", "", written).rstrip()
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield first, " ".join(words)
            words = []


def _is_exact(requirement: Requirement) -> bool:
    return any(each.operator == "==" and "*" not in each.version for each in requirement.specifier)


def _from_project(path: Path) -> tuple[_Wanted, list[str]]:
    values = read_toml(path)
    try:
        poetry, uv = (values.get("tool", {}).get(tool, {}) for tool in ("poetry", "uv"))
        listed = values.get("project", {}).get("dependencies", [])
        if isinstance(listed, list):
            lines = [*listed, *_from_poetry(poetry.get("dependencies", {}))]
            wanted = [_parse(line.strip(), path.name) for line in lines]
            _refuse_own_sources(wanted, poetry.get("dependencies", {}) | uv.get("sources", {}))
            indexes = [*uv.get("index", []), *poetry.get("source", [])]
            addresses = [str(index["url"]) for index in indexes if "url" in index]
            return [(each, str(each)) for each in wanted], addresses
    except (AttributeError, TypeError):
        pass
    raise BotError(
        "dependencies_not_a_list",
        "In {file}, dependencies are a list of names and versions under [project], such as "
        '["scipy==1.16.0"].',
        file=path.name,
    )


def _from_poetry(table: dict[str, Any]) -> Iterator[str]:
    """Poetry's own table, as standard requirements. A list has a version for each case."""
    for name, written in table.items():
        for case in written if isinstance(written, list) else [written]:
            entry = case if isinstance(case, dict) else {"version": case}
            if name != "python" and not entry.get("optional"):
                extras = f"[{','.join(entry['extras'])}]" if entry.get("extras") else ""
                version = ",".join(map("".join, _poetry_bounds(entry.get("version", "*"))))
                marker = " and ".join(f"({each})" for each in _poetry_markers(entry) if each)
                yield name + extras + version + (marker and f"; {marker}")


def _poetry_markers(entry: dict[str, Any]) -> Iterator[str]:
    yield entry.get("markers", "")
    if platform := entry.get("platform"):
        yield f'sys_platform == "{platform}"'
    yield " or ".join(
        " and ".join(
            f'python{"_full" * (number.strip(".*").count(".") > 1)}_version {sign} "{number}"'
            for sign, number in _poetry_bounds(either)
        )
        for either in entry.get("python", "*").split("||")
    )


def _poetry_bounds(version: str) -> Iterator[tuple[str, str]]:
    """Signs and numbers. ^1.2 means from 1.2 to before 2, and ~1.2 to before 1.3."""
    for sign, number in _POETRY_CLAUSE.findall(version):
        if sign in ("^", "~"):
            fixed = 2 if sign == "~" or number.startswith("0.") else 1
            yield from ((">=", number), ("==", f"{'.'.join(number.split('.')[:fixed])}.*"))
        elif number != "*":
            yield "==" if sign in ("", "=") else sign, number


def _refuse_own_sources(wanted: list[Requirement], sources: dict[str, Any]) -> None:
    """By its name alone, the author's own package would be a stranger's from the index."""
    needed = {canonicalize_name(each.name) for each in wanted if not _is_provided(each)}
    for name, source in sources.items():
        cases = source if isinstance(source, list) else [source]
        keys = {key for case in cases if isinstance(case, dict) for key in case}
        is_own = keys & {"path", "git", "url", "workspace"}
        if is_own and canonicalize_name(name) in needed:
            raise BotError(
                "dependency_not_from_an_index",
                "In pyproject.toml, {name} comes from a path or a URL, and only an index's "
                "packages are installed. Put its code in the bot's folder, and take it off the "
                "list.",
                name=name[:100],
            )


def _parse(line: str, place: Message | str) -> Requirement:
    try:
        requirement = Requirement(line)
        is_file = requirement.url or requirement.name.lower().endswith(_FILE_ENDINGS)
        is_plain = not is_file and _PLAIN_MARKER.fullmatch(str(requirement.marker))
        if is_plain or canonicalize_name(requirement.name) == "escoba-arena":
            return requirement
    except InvalidRequirement:
        pass
    raise BotError(
        "requirement_unreadable",
        "{place}: '{text}' is not a name and version, such as scipy==1.16.0. URLs, paths and "
        "options other than --extra-index-url and --hash are not accepted.",
        place=place,
        text=line[:100],
    )


def _is_provided(requirement: Requirement) -> bool:
    name = canonicalize_name(requirement.name)
    if name in _PROVIDED:
        return importlib.metadata.version(name) in requirement.specifier
    # `pip freeze` lists the arena too, and an index may hold a stranger's package of that name.
    return name in ("escoba-arena", "enum34", *_BACKPORTS)
