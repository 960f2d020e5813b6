"""Reads records from a file, one at a time, however it was saved."""

import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any

from referee.messages import Message
from referee.records.encoding import text_stream
from referee.records.format import Record, RecordError, parse_record

_LONGEST_LINE = 2_000_000


def record_file(path: Path) -> IO[str]:
    """A file to write records to; compressed if its name says so."""
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "wt", encoding="ascii", newline="\n")
    return path.open("w", encoding="ascii", newline="\n")


def read_records(path: Path) -> Iterator[tuple[int, Record]]:
    """Each record with its line number."""
    found = False
    for number, line in _lines(path):
        try:
            record = parse_record(_json_in(line))
        except RecordError as error:
            raise _at_line(path, number, error.message) from None
        found = True
        yield number, record
    if not found:
        raise RecordError(
            "records_hold_no_games",
            "{file} holds no games. "
            "<command>Records come from `arena export` or `arena match --records`, one game a "
            "line.",
            file=str(path),
        )


def find_record(path: Path, game: int | str | None = None) -> Record:
    """A file's first game, or the one with this id, or this number counting from 1."""
    games = 0
    for _, record in read_records(path):
        games += 1
        if game is None or str(game) in (str(games), record.id):
            return record
    raise RecordError(
        "records_lack_game",
        "{file} has no game {game}. Give an id, or a number from 1 to {games}.",
        file=str(path),
        game=str(game),
        games=games,
    )


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    number = 1
    with path.open("rb") as file:
        try:
            stream: Any = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            text = text_stream(stream, stream.peek(4))
            for number in count(1):
                line = text.readline(_LONGEST_LINE)
                if not line:
                    return
                line = line.strip().strip("\ufeff\x1a")  # joined files keep their marks
                if line not in ("", "]"):  # `export --json` puts the same lines in a list
                    yield number, line[1:] if line.startswith(("[{", ",{")) else line
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise _at_line(
                path,
                number,
                Message(
                    "records_gzip_damaged",
                    "the gzip data is cut off or damaged. Get the file again.",
                ),
            ) from None


def _at_line(path: Path, line: int, cause: Message) -> RecordError:
    return RecordError(
        "records_at_line", "{file}, line {line}: {cause}", file=str(path), line=line, cause=cause
    )


def _json_in(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        if line.startswith('{"') and isinstance(error, json.JSONDecodeError):
            raise RecordError(
                "record_cut_off",
                "the record is cut off or damaged at character {character}. Get the file again.",
                character=error.pos + 1,
            ) from None
        raise RecordError(
            "record_is_not_json",
            "it is not a line of JSON. "
            "<command>Records come from `arena export` or `arena match --records`, one game a "
            "line.",
        ) from None
