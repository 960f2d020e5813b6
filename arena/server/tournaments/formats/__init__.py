"""Who meets whom. A format is pure: the same field and results always give the same next stage."""

from arena.server.tournaments.formats.adaptive import Adaptive
from arena.server.tournaments.formats.format import Format
from arena.server.tournaments.formats.knockout import Knockout, PlayOff
from arena.server.tournaments.formats.league import League
from arena.server.tournaments.formats.one_stage import RoundRobin
from arena.server.tournaments.formats.swiss import Swiss
from arena.server.tournaments.schemas import FormatName
from arena.words.errors import UsageError


def format_named(
    name: FormatName,
    stages: int | None,
    playoff: int | None,
    budget: int | None = None,
    minutes: float | None = None,
) -> Format:
    """Refuses options that do not go together."""
    if stages and name != "swiss":
        raise UsageError(
            "stages_need_swiss",
            "Only a Swiss takes a number of stages. <command>Add --format swiss.",
        )
    if (budget or minutes) and name != "adaptive":
        raise UsageError(
            "limits_need_adaptive",
            "Only an adaptive tournament takes a budget or minutes. "
            "<command>Add --format adaptive.",
        )
    if name == "adaptive":
        if not (budget or minutes):
            raise UsageError(
                "adaptive_needs_a_limit",
                "An adaptive tournament must know when to end. "
                "<command>Add --budget GAMES, --minutes M, or both. "
                "<page>Give it a budget, minutes, or both.",
            )
        adaptive = Adaptive(budget, minutes)
        return PlayOff(adaptive, playoff) if playoff else adaptive
    if name == "knockout":
        if playoff:
            raise UsageError(
                "playoff_after_knockout",
                "A knockout already has its champion. A play-off follows any other format.",
            )
        return Knockout()
    if playoff:
        return PlayOff(Swiss(stages) if name == "swiss" else League(), playoff)
    return Swiss(stages) if name == "swiss" else RoundRobin()
