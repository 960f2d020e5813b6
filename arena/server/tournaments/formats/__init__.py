"""Who meets whom. A format is pure: the same field and results always give the same next stage."""

from arena.server.tournaments.formats.format import Format
from arena.server.tournaments.formats.knockout import Knockout, PlayOff
from arena.server.tournaments.formats.league import League
from arena.server.tournaments.formats.one_stage import RoundRobin
from arena.server.tournaments.formats.swiss import Swiss
from arena.server.tournaments.schemas import FormatName
from arena.words.errors import UsageError


def format_named(name: FormatName, stages: int | None, playoff: int | None) -> Format:
    """Refuses options that do not go together."""
    if stages and name != "swiss":
        raise UsageError(
            "stages_need_swiss",
            "Only a Swiss takes a number of stages. <command>Add --format swiss.",
        )
    if name == "knockout":
        if playoff:
            raise UsageError(
                "playoff_after_knockout",
                "A knockout already has its champion. A play-off follows a round robin or a Swiss.",
            )
        return Knockout()
    if playoff:
        return PlayOff(Swiss(stages) if name == "swiss" else League(), playoff)
    return Swiss(stages) if name == "swiss" else RoundRobin()
