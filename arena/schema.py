"""The base of all that actions take and return, which is also the API's JSON."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, WithJsonSchema

from arena.i18n import word
from referee.messages import Message, verbatim


class Schema(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


def _as_message(value: Any) -> Message:
    if isinstance(value, str):  # from the API, so already in words
        return verbatim(value)
    return value if isinstance(value, Message) else Message.from_json(value)


Worded = Annotated[
    Message,
    PlainValidator(_as_message),
    PlainSerializer(lambda message: word(message), return_type=str, when_used="json"),
    WithJsonSchema({"type": "string"}),
]
"""A message in a schema. In JSON it is a string, in the reader's language."""
