"""Large numbers as people type them."""

import re
from typing import Any

from arena.words.errors import BadValueError


class Ungrouped:
    """Annotates an option or a field that may reach 1,000. Pydantic would read `4.000` as 4."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema  # `arena --help` does without it

        return core_schema.no_info_before_validator_function(_refuse_groups, handler(source))


def _refuse_groups(typed: object) -> object:
    if isinstance(typed, str) and re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", typed.strip()):
        raise BadValueError("should_be_ungrouped", "Write it with no point or comma, as in 4000.")
    return typed
