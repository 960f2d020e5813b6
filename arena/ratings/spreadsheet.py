"""The rankings as a CSV file that a spreadsheet opens as it is."""

import csv
import io
from collections.abc import Iterable, Sequence

from arena.i18n import pgettext, terms, word
from arena.ratings.schemas import PointsPerGame, Rankings, labels
from referee.messages import Message

_COLUMNS = terms(
    "column",
    *("rank", "rank_best", "rank_worst", "bot", "version", "owner", "games", "wins", "score"),
    *("faults", "elo", "elo_low", "elo_high", "group", "seconds_per_move"),
)
GAIN_COLUMNS = terms("column", "second_leg_gain", "second_leg_gain_low", "second_leg_gain_high")
_POINTS = terms(
    "column",
    *("escobas_for", "siete_de_oros_for", "sevens_for", "oros_for", "cards_for", "total_for"),
    *("escobas_against", "siete_de_oros_against", "sevens_against", "oros_against"),
    *("cards_against", "total_against"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def column_title(key: str, language: str, rival: str | None = None) -> str:
    title = pgettext("column", key, language)
    return f"{title} {against(rival, language)}" if rival else title


def against(rival: str, language: str) -> str:
    return word(Message("marks_against", "vs {rival}", rival=rival), language)


def rankings_csv(rankings: Rankings, language: str = "en") -> bytes:
    """A row for each bot, with its score against each of the others.

    In English its titles are the keys of the JSON.
    """
    rivals = [(line.bot, line.version) for line in rankings.rankings]
    kinds = list(PointsPerGame.model_fields)
    titles = [column_title(key, language) for key in (*_COLUMNS, *_POINTS)]
    titles += [against(label, language) for label in labels(rivals)]
    titles += [column_title(key, language) for key in ("place", *GAIN_COLUMNS)]
    rows: list[Sequence[object]] = [titles]
    for line in rankings.rankings:
        scores = {(each.bot, each.version): each.score for each in line.against}
        cells = [getattr(line, column) for column in _COLUMNS]
        for per_game in (line.points_for, line.points_against):
            cells += [getattr(per_game, kind, None) for kind in kinds]
        cells += [*(scores.get(rival) for rival in rivals), line.place]
        rows.append([*cells, *(getattr(line, column) for column in GAIN_COLUMNS)])
    return csv_of(rows)


def csv_of(rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents. Text stays text."""
    text = io.StringIO()
    # Quoted text stays in one cell even where a spreadsheet splits on semicolons or tabs too.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue().encode("utf-8-sig")


def _as_text(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name
