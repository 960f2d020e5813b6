"""A tournament's ties, places and champion, for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.table import Table
from rich.text import Text

from arena.cli.output import console
from arena.cli.tables import print_rankings
from arena.i18n import _, word
from arena.ratings.schemas import labels
from arena.server.tournaments.schemas import (
    ShownRankings,
    ShownStage,
    ShownTie,
    bracket_of,
    swiss_scores,
)
from arena.words.terminal import printable, say
from referee.messages import Message

_Row = tuple[str, ShownTie]
"""What stands to the left of a tie, and the tie."""
_HEADERS = (_("Stage"), _("Bot"), _("Wins"), _("Rival"), _("Result"), _("Matches"))
_NAMES = (_("Bot"), _("Rival"))
_GAP = ("",) * len(_HEADERS)
_SHORTEST_NAME = 9


def print_placed(shown: ShownRankings, tournament: int | None) -> None:
    """Print the stages, if there are any, and then the rankings and the champion."""
    first_columns: dict[str, Sequence[object]] = {}
    if shown.stages:
        _print_stages(shown.stages, tournament)
    if shown.stages or any(line.place != line.rank for line in shown.rankings):
        first_columns[_("Place")] = [line.place or "-" for line in shown.rankings]
    if scores := swiss_scores(shown.stages):
        names = labels([(line.bot, line.version) for line in shown.rankings])
        later = shown.knockout_scores()
        first_columns[_("Ties")] = [
            f"{scores[name]}+{later[name]}" if later[name] else scores[name] for name in names
        ]
    teams = {bot: {"owner": " · ".join(people)} for bot, people in shown.authors.items()}
    credited = [line.model_copy(update=teams.get(line.bot)) for line in shown.rankings]
    print_rankings(shown.model_copy(update={"rankings": credited}), first_columns)
    if shown.champion:
        say("")
        say(Message("champion_is", "Champion: {bot}", bot=shown.champion))
    if doubt := shown.doubt_about_champion():
        say(doubt)


def _print_stages(stages: Sequence[ShownStage], tournament: int | None) -> None:
    groups: list[Iterable[_Row]] = [_listed(stage) for stage in stages if not stage.knockout]
    if bracket := bracket_of(stages):
        groups.append(_branch(bracket.columns, 0, "", "", ""))
        groups += [_listed(bracket.third_place)] if bracket.third_place else []

    rows = [row for group in groups for row in [*(_cells(*each) for each in group), _GAP]]
    _print_on_one_line_each(rows)
    if numbers := [number for stage in stages for tie in stage.ties for number in tie.matches]:
        say(
            _(
                '"Sure" is the chance, from a tie\'s games alone, that its winner is the '
                "stronger bot.\n`arena replay {id}-{match}-0` shows the first game of match "
                "{match}.",
                id=tournament,
                match=numbers[-1],
            ),
            end="\n\n",
        )


def _listed(stage: ShownStage) -> Iterator[_Row]:
    for at, tie in enumerate(stage.ties):
        yield "" if at else word(stage.name), tie


def _branch(
    columns: Sequence[ShownStage], at: int, corner: str, above: str, below: str
) -> Iterator[_Row]:
    """A tie of the last column, between the two branches that lead to it."""
    *earlier, own = columns
    if earlier:
        yield from _branch(earlier, 2 * at, f"{above}┌─", f"{above}  ", f"{above}│ ")
    yield f"{corner}{word(own.name)}", own.ties[at]
    if earlier:
        yield from _branch(earlier, 2 * at + 1, f"{below}└─", f"{below}│ ", f"{below}  ")


def _cells(label: str, tie: ShownTie) -> Sequence[str]:
    """The winner comes first."""
    sides = sorted(range(len(tie.bots)), key=lambda side: tie.bots[side] != tie.winner)
    first, second = [*(tie.bots[side] or "?" for side in sides), ""][:2]
    wins = "-".join(str(tie.wins[side]) for side in sides) if tie.matches else ""
    remark, matches = tie.remark(), [str(number) for number in tie.matches]
    listed = ",".join(matches if len(matches) <= 4 else [*matches[:2], "…", matches[-1]])
    cells = label, first, wins, second, word(remark) if remark else "", listed
    return [printable(cell) for cell in cells]


def _print_on_one_line_each(rows: Sequence[Sequence[str]]) -> None:
    """A name that folded would break the bracket's lines, so a long one loses its middle."""
    out = console()
    columns = zip(_HEADERS, *rows, strict=True)
    taken = sum(max(map(cell_len, each)) for each in columns if each[0] not in _NAMES)
    room = max((out.width - taken - len(_HEADERS)) // 2, _SHORTEST_NAME)
    table = Table(*_HEADERS, box=None, pad_edge=False, header_style="bold", collapse_padding=True)
    for row in rows:
        cells = zip(_HEADERS, row, strict=True)
        table.add_row(*(Text(_fitted(c, room) if header in _NAMES else c) for header, c in cells))
    out.print(table)


def _fitted(name: str, room: int) -> str:
    if cell_len(name) <= room:
        return name
    end = name[-(room // 3) :]
    return f"{set_cell_size(name, room - cell_len(end) - 1)}…{end}"
