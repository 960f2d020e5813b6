"""What a person can ask for that cannot be played."""

from collections.abc import Mapping
from typing import Any

from referee.messages import Message, MessageError
from referee.rules.options import OptionError, Rules, TeamsError


class PlanError(MessageError, ValueError):
    """Rules, a clock or a number of games that is out of bounds."""


def checked_rules(chosen: Mapping[str, Any]) -> Rules:
    """`Rules.of`, for a person: the rules themselves import nothing, so they know only English."""
    try:
        return Rules.of(**chosen)
    except TeamsError as error:
        raise PlanError(
            "rules_teams_need_four", "Teams need 4 players, not {players}.", players=error.players
        ) from None
    except OptionError as error:
        raise PlanError(_refusal(error)) from None


def _refusal(error: OptionError) -> Message:
    (name, default, values, _), value = error.option, repr(error.value)[:100]
    if name == "players":
        return Message(
            "rules_players", "Escoba is for 2, 3 or 4 players, not {value}.", value=value
        )
    if type(default) is int:
        return Message(
            "rules_range",
            "The {name} is from {low} to {high}, not {value}.",
            name=name,
            low=values[0],
            high=values[-1],
            value=value,
        )
    *others, last = (str(each).lower() for each in values)
    return Message(
        "rules_choice",
        "{name} is {others} or {last}, not {value}.",
        name=name,
        others=others,
        last=last,
        value=value,
    )
