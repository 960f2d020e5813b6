"""A record as it is read. Keys that this release does not know are ignored."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from referee.records.write import FORMAT
from referee.results import FaultKind
from referee.rules import Rules

_Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
_Count = Annotated[int, Field(ge=0, lt=2**53)]


class RecordError(ValueError):
    """Something that is not a game record."""


class RecordedRules(BaseModel, strict=True):
    players: int
    teams: bool
    target: int
    capture: str
    sevens: str
    opening_escoba: bool


class RecordedRound(BaseModel, strict=True):
    deck: list[str]
    moves: list[str]
    points: list[int] | None


class RecordedFault(BaseModel, strict=True):
    seat: _Count
    kind: FaultKind
    round: _Count
    move: _Count


class RecordedDeal(BaseModel, strict=True):
    commitment: _Hash
    secret: _Hash | None
    seeded: bool
    attempt: _Count | None


class Record(BaseModel, strict=True):
    """One game. Lists by seat are in playing order."""

    format: int
    id: str
    block: str
    tournament: _Count | None = None
    match: _Count = 0
    game: _Count = 0
    rules: RecordedRules
    seats: list[str]
    versions: list[int | None] | None = None
    rounds: list[RecordedRound]
    scores: list[int]
    places: list[int]
    faults: list[RecordedFault]
    deal: RecordedDeal | None = None

    @cached_property
    def variant(self) -> Rules:
        return Rules(**self.rules.model_dump())


def parse_record(value: object) -> Record:
    if not isinstance(value, Mapping) or type(value.get("format")) is not int:
        raise RecordError('it is not a game record, which is a JSON object with "format": 1.')
    if value["format"] != FORMAT:
        raise RecordError(
            f"it has format {value['format']}, and this release reads format {FORMAT}. "
            "Upgrade escoba-arena."
        )
    try:
        record = Record.model_validate(dict(value))
        players = record.variant.players
    except ValidationError as error:
        problem: Mapping[str, Any] = error.errors()[0]
        raise RecordError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
    except ValueError as error:
        raise RecordError(str(error)) from None
    if len(record.seats) != players:
        raise RecordError(f"it has {len(record.seats)} seats, and rules for {players}.")
    return record
