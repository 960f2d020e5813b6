"""The rankings as tables for a terminal."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.cli.output import console
from arena.ratings.schemas import PointsPerGame, RankingRow, Rankings, labels
from arena.words.terminal import printable, say
from arena.words.wording import word
from referee.messages import Message

_CLOSE = "~"
_NOTHING = "-"
_SHORTEST_NAME = 10
_KINDS = {
    "escobas": "Escobas",
    "siete_de_oros": "7 oros",
    "sevens": "Sevens",
    "oros": "Oros",
    "cards": "Cards",
    "total": "Total",
}


def print_rankings(shown: Rankings, first_columns: Mapping[str, Sequence[object]] = {}) -> None:
    """Print the ratings, after any other columns; the points by kind; and the crosstable."""
    lines, out = shown.rankings, console()
    if not lines:
        say(Message("no_bots_to_rank"))
        return
    names = [printable(label) for label in labels([(line.bot, line.version) for line in lines])]
    out.print(_ratings(shown, names, first_columns))
    for remark in _remarks(shown):
        out.print(printable(word(remark)), style="dim")

    played = [(name, line) for name, line in zip(names, lines, strict=True) if line.games]
    if played:
        _heading(out, "Points a game, for/against")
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
        headers.remove("Owner")
    if rankings.groups < 2:
        headers.remove("Group")
    table = _table(headers, names=("Bot", "Owner"))
    for row in rows:
        table.add_row(*(Text(row[header]) for header in headers))
    return table


def _rating_cells(name: str, line: RankingRow) -> dict[str, str]:
    rated = line.elo is not None
    ranks = dict.fromkeys([line.rank_best, line.rank_worst])
    return {
        "Group": str(line.group or _NOTHING),
        "Rank": f"{line.rank or _NOTHING}{_CLOSE if line.close_to_next else ' '}",
        "Range": "-".join(map(str, ranks)) if rated else "",
        "Bot": name,
        "Owner": printable(line.owner or ""),
        "Elo": f"{line.elo:.0f}" if rated else "unrated",
        "95%": f"±{_margin(line):.0f}" if rated else "",
        "Games": str(line.games),
        "Wins": str(line.wins),
        "Score": _NOTHING if line.score is None else f"{line.score:.1%}",
        "Faults": str(line.faults),
    }


def _margin(line: RankingRow) -> float:
    """Never shown as 0: no number of games makes a rating certain."""
    return max(((line.elo_high or 0) - (line.elo_low or 0)) / 2, 1)


def _remarks(rankings: Rankings) -> list[Message]:
    remarks = [Message("table_games", count=rankings.games)]
    if any(line.close_to_next for line in rankings.rankings):
        remarks.append(Message("table_too_close", mark=_CLOSE))
    if rankings.groups > 1:
        remarks.append(Message("table_groups_never_met", groups=rankings.groups))
    if house := rankings.stand_ins():
        remarks.append(Message("table_house_stood_in", bots=house))
    if any(line.elo is None and not line.against for line in rankings.rankings):
        remarks.append(Message("table_unrated"))
    return remarks + rankings.second_leg_remarks()


def _points(played: Sequence[tuple[str, RankingRow]]) -> Table:
    table = _table(["Bot", *_KINDS.values(), "ms/move"], names=["Bot"])
    for name, line in played:
        points = [
            f"{_of_kind(line.points_for, kind)}/{_of_kind(line.points_against, kind)}"
            for kind in _KINDS
        ]
        seconds = line.seconds_per_move
        table.add_row(Text(name), *points, _NOTHING if seconds is None else f"{seconds * 1e3:.2f}")
    return table


def _of_kind(points: PointsPerGame | None, kind: str) -> str:
    return f"{getattr(points, kind):.1f}"


def _show_crosstable(out: Console, played: Sequence[tuple[str, RankingRow]]) -> None:
    """Rivals are numbered, not named, so that each takes four columns of the terminal."""
    room = out.width - 4 * len(played) - 3
    longest = max(cell_len(name) for name, _ in played)
    if room < min(longest, _SHORTEST_NAME):
        out.print()
        out.print(word(Message("crosstable_too_wide", bots=len(played))), style="dim")
        return
    _heading(out, "Score against each rival, %")
    table = _table(["#", "Bot", *(f"{n:>3}" for n in range(1, len(played) + 1))], names=["Bot"])
    for number, (name, line) in enumerate(played, 1):
        scores = {(each.bot, each.version): f"{each.score * 100:.0f}" for each in line.against}
        label = Text(name)
        label.truncate(room, overflow="ellipsis")
        cells = [scores.get((rival.bot, rival.version), _NOTHING) for _, rival in played]
        table.add_row(str(number), label, *cells)
    out.print(table)
