"""A record as it is read. Keys that this release does not know are ignored."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, PlainSerializer, PlainValidator, ValidationError

from referee.messages import Message, MessageError
from referee.plan.errors import PlanError, checked_rules
from referee.records.write import FORMAT
from referee.results import FaultKind
from referee.rules.options import FIRST_OPTIONS, OPTIONS, Rules

_T = TypeVar("_T")
_Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
_Count = Annotated[int, Field(ge=0, lt=2**53)]
# Only the first error is told, and listing a million of them would take gigabytes.
_List = Annotated[list[_T], Field(fail_fast=True)]


class RecordError(MessageError, ValueError):
    """Something that is not a game record."""


def _read_rules(value: object) -> Rules:
    given = value if isinstance(value, Mapping) else {}
    for option in OPTIONS[:FIRST_OPTIONS]:
        if option.name not in given:
            raise PlanError(
                "record_lacks_key", "{key}: Field required.", key=f"rules.{option.name}"
            )
    return checked_rules({each.name: given.get(each.name, each.default) for each in OPTIONS})


class RecordedRound(BaseModel, strict=True):
    deck: _List[str]
    moves: _List[str]
    points: _List[int] | None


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
    deals_of: _Count | None = Field(default=None, exclude_if=lambda number: number is None)


class RecordedPlan(BaseModel, strict=True):
    table: _Count
    games: _Count
    finished: bool


class Record(BaseModel, strict=True):
    """One game. Lists by seat are in playing order."""

    format: int
    id: str
    block: str
    tournament: _Count | None = None
    match: _Count = 0
    game: _Count = 0
    rules: Annotated[Rules, PlainValidator(_read_rules), PlainSerializer(Rules.as_dict)]
    seats: _List[str]
    versions: _List[int | None] | None = None
    rounds: _List[RecordedRound]
    scores: _List[int]
    places: _List[int]
    faults: _List[RecordedFault]
    deal: RecordedDeal | None = None
    planned: RecordedPlan | None = None


def parse_record(value: object) -> Record:
    """Raises `RecordError` unless this JSON value has the form of a record."""
    if not isinstance(value, Mapping) or type(value.get("format")) is not int:
        raise RecordError(
            "record_is_none", 'it is not a game record, which is a JSON object with "format": 1.'
        )
    if value["format"] != FORMAT:
        raise RecordError(
            "record_format",
            "it has format {found}, and this release reads format {known}. Upgrade escoba-arena.",
            found=str(value["format"]),
            known=FORMAT,
        )
    try:
        record = Record.model_validate(dict(value))
    except ValidationError as error:
        raise RecordError(_problem(error.errors()[0])) from None
    if len(record.seats) != (players := record.rules.players):
        raise RecordError(
            "record_seats",
            "it has {seats} seats, and rules for {players}.",
            seats=len(record.seats),
            players=players,
        )
    return record


def _problem(found: Mapping[str, Any]) -> Message:
    if isinstance(error := found.get("ctx", {}).get("error"), PlanError):
        return error.message
    key = ".".join(map(str, found["loc"]))
    if found["type"] == "missing":
        return Message("record_lacks_key", "{key}: Field required.", key=key)
    return Message("record_bad_value", "{key}: {problem}.", key=key, problem=found["msg"])
