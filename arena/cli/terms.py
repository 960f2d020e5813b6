"""The options for the rules and the clock, which several commands take."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from arena.cli.options import as_usage
from referee.plan.errors import checked_rules
from referee.rules import options as game

if TYPE_CHECKING:
    from referee.plan.matches import TimeControl

_CLOCK = ("move_time", "Seconds gained with each move."), ("bank", "Seconds that can be saved up.")
# By default there are as many players as bots.
_DEFAULTS = {**game.Rules().as_dict(), "players": None, "move_time": 0.1, "bank": 2.0}


@dataclass
class TermOptions:
    """What was typed. `chosen` has the rule options, and `players` only if it was given."""

    chosen: dict[str, Any]
    move_time: float
    bank: float

    def rules(self, bots: int = 2) -> game.Rules:
        """Unless the options say otherwise, there is a seat for each of so many bots."""
        with as_usage():
            return checked_rules({"players": bots, **game.with_implied(self.chosen)})

    def clock(self) -> "TimeControl":
        from referee.plan.matches import TimeControl

        with as_usage():
            return TimeControl(self.move_time, self.bank)


def with_terms(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the rules and the clock as options, and gather them into the first parameter."""

    def gather(given: dict[str, Any]) -> TermOptions:
        move_time, bank = given.pop("move_time"), given.pop("bank")
        return TermOptions(given, move_time, bank)

    return _offering(command, gather, _DEFAULTS)


def with_changes_of_terms(command: Callable[..., None]) -> Callable[..., None]:
    """The same options with no defaults. The first parameter is a dict of those that were given."""
    return _offering(command, dict, {})


def _offering(
    command: Callable[..., None],
    gather: Callable[[dict[str, Any]], object],
    defaults: dict[str, Any],
) -> Callable[..., None]:
    _, *own = inspect.signature(command).parameters.values()
    terms = [
        *(_rule_parameter(option, defaults.get(option.name)) for option in game.OPTIONS),
        *(_parameter(name, float, defaults.get(name), text, "Clock") for name, text in _CLOCK),
    ]

    @wraps(command)
    def gathered(**values: Any) -> None:
        typed = {each.name: values.pop(each.name) for each in terms}
        command(gather({key: value for key, value in typed.items() if value is not None}), **values)

    gathered.__signature__ = inspect.Signature([*own, *terms])  # type: ignore[attr-defined]
    gathered.__annotations__ = {each.name: each.annotation for each in [*own, *terms]}
    return gathered


def _rule_parameter(option: game.Option, default: object) -> inspect.Parameter:
    name, usual, values, text = option
    if isinstance(values, range) and name != "players":
        text = f"{text.removesuffix('.')}, {values[0]}-{values[-1]}."
    kind = Literal[tuple(values)] if isinstance(usual, str) else type(usual)
    return _parameter(name, kind, default, text, "Rules")


def _parameter(name: str, kind: Any, default: object, text: str, panel: str) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    flags = f"{flag}/--no{flag[1:]}" if kind is bool and default is not False else flag
    annotation = Annotated[kind, Option(flags, help=text, rich_help_panel=panel)]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=default, annotation=annotation)
