"""The rankings as tables for a terminal."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.cli.output import console
from arena.i18n import _, pgettext, word, written_number
from arena.ratings.schemas import PointsPerGame, RankingRow, Rankings, labels
from arena.words.terminal import printable, say
from referee.messages import Message

_CLOSE = "~"
_NOTHING = "-"
_SHORTEST_NAME = 10
_KINDS = {
    "escobas": _("Escobas"),
    "siete_de_oros": _("7 oros"),
    "sevens": _("Sevens"),
    "oros": _("Oros"),
    "cards": _("Cards"),
    "total": _("Total"),
}


def print_rankings(shown: Rankings, first_columns: Mapping[str, Sequence[object]] = {}) -> None:
    """Print the ratings, after any other columns; the points by kind; and the crosstable."""
    lines, out = shown.rankings, console()
    if not lines:
        say(_("There are no bots to rank."))
        return
    names = [printable(label) for label in labels([(line.bot, line.version) for line in lines])]
    out.print(_ratings(shown, names, first_columns))
    for remark in _remarks(shown):
        out.print(printable(word(remark)), style="dim")

    played = [(name, line) for name, line in zip(names, lines, strict=True) if line.games]
    if played:
        _heading(out, _("Points a game, for/against"))
        out.print(_points(played))
    if len(played) > 1 and shown.groups:
        _show_crosstable(out, played)


def _heading(out: Console, text: str) -> None:
    out.print()
    out.print(text, style="bold")


def _table(headers: Sequence[str], names: Sequence[str]) -> Table:
    """Columns of figures keep their width; those in `names` fold when the terminal is narrow."""
    table = Table(box=None, pad_edge=False, header_style="bold", collapse_padding=True)
    for header in headers:
        if header in names:
            table.add_column(header, overflow="fold")
        else:
            table.add_column(header, justify="right", no_wrap=True)
    return table


def _ratings(
    rankings: Rankings, names: Sequence[str], first_columns: Mapping[str, Sequence[object]]
) -> Table:
    rows = [
        {header: str(cells[at]) for header, cells in first_columns.items()} | _rating_cells(*each)
        for at, each in enumerate(zip(names, rankings.rankings, strict=True))
    ]
    headers = list(rows[0])
    if len({line.owner for line in rankings.rankings}) == 1:
        headers.remove(_("Owner"))
    if rankings.groups < 2:
        headers.remove(_("Group"))
    table = _table(headers, names=(_("Bot"), _("Owner")))
    for row in rows:
        table.add_row(*(Text(row[header]) for header in headers))
    return table


def _rating_cells(name: str, line: RankingRow) -> dict[str, str]:
    rated = line.elo is not None
    ranks = dict.fromkeys([line.rank_best, line.rank_worst])
    return {
        _("Group"): str(line.group or _NOTHING),
        pgettext(
            "rankings", "Rank"
        ): f"{line.rank or _NOTHING}{_CLOSE if line.close_to_next else ' '}",
        _("Range"): "-".join(map(str, ranks)) if rated else "",
        _("Bot"): name,
        _("Owner"): printable(line.owner or ""),
        _("Elo"): f"{line.elo:.0f}" if rated else _("unrated"),
        "95%": f"±{_margin(line):.0f}" if rated else "",
        _("Games"): str(line.games),
        _("Wins"): str(line.wins),
        pgettext("rankings", "Score"): _NOTHING
        if line.score is None
        else written_number(line.score, ".1%"),
        _("Faults"): str(line.faults),
    }


def _margin(line: RankingRow) -> float:
    """Never shown as 0: no number of games makes a rating certain."""
    return max(((line.elo_high or 0) - (line.elo_low or 0)) / 2, 1)


def _remarks(rankings: Rankings) -> list[Message]:
    remarks = [
        Message(
            "table_games",
            "1 game. Range: the ranks that the uncertainty allows.",
            "{count:,} games. Range: the ranks that the uncertainty allows.",
            count=rankings.games,
        )
    ]
    if any(line.close_to_next for line in rankings.rankings):
        remarks.append(
            Message(
                "table_too_close",
                "{mark} These games cannot tell this bot from the next one.",
                mark=_CLOSE,
            )
        )
    if rankings.groups > 1:
        remarks.append(
            Message(
                "table_groups_never_met",
                "These {groups} groups never met: ratings and ranks compare only within one.",
                groups=rankings.groups,
            )
        )
    if house := rankings.stand_ins():
        remarks.append(
            Message(
                "table_house_stood_in",
                "While there were too few bots, {bots} stood in as a rival.",
                bots=house,
            )
        )
    if any(line.elo is None and not line.against for line in rankings.rankings):
        remarks.append(Message("table_unrated", "An unrated bot has played no rival yet."))
    return remarks + rankings.second_leg_remarks()


def _points(played: Sequence[tuple[str, RankingRow]]) -> Table:
    table = _table([_("Bot"), *_KINDS.values(), _("ms/move")], names=[_("Bot")])
    for name, line in played:
        points = [
            f"{_of_kind(line.points_for, kind)}/{_of_kind(line.points_against, kind)}"
            for kind in _KINDS
        ]
        seconds = line.seconds_per_move
        table.add_row(
            Text(name),
            *points,
            _NOTHING if seconds is None else written_number(seconds * 1e3, ".2f"),
        )
    return table


def _of_kind(points: PointsPerGame | None, kind: str) -> str:
    return written_number(getattr(points, kind), ".1f")


def _show_crosstable(out: Console, played: Sequence[tuple[str, RankingRow]]) -> None:
    """Rivals are numbered, not named, so that each takes four columns of the terminal."""
    room = out.width - 4 * len(played) - 3
    longest = max(cell_len(name) for name, _line in played)
    if room < min(longest, _SHORTEST_NAME):
        out.print()
        out.print(
            _(
                "The crosstable of {bots} bots needs a wider terminal. A pipe or a file has room "
                "for more, and --json holds it all.",
                bots=len(played),
            ),
            style="dim",
        )
        return
    _heading(out, _("Score against each rival, %"))
    table = _table(
        ["#", _("Bot"), *(f"{n:>3}" for n in range(1, len(played) + 1))], names=[_("Bot")]
    )
    for number, (name, line) in enumerate(played, 1):
        scores = {(each.bot, each.version): f"{each.score * 100:.0f}" for each in line.against}
        label = Text(name)
        label.truncate(room, overflow="ellipsis")
        cells = [scores.get((rival.bot, rival.version), _NOTHING) for _name, rival in played]
        table.add_row(str(number), label, *cells)
    out.print(table)
