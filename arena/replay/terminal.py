"""A game as lines of text."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from arena.i18n import _, reader_language
from arena.i18n.catalogues import translations
from arena.replay.frames import Frame, pile_counts
from arena.replay.narration import Narrator
from arena.words.terminal import printable
from referee.records.format import Record

_SUIT_STYLES = {"o": "yellow", "c": "red", "e": "bright_blue", "b": "green"}


class Transcript:
    def __init__(self, record: Record, shows_all: bool = True) -> None:
        """Without `shows_all`, it is a player's view: no hands, and no numbers of moves."""
        self._narrator = Narrator(record, translations(reader_language.get()))
        self._rules = record.rules
        self._shows_all = shows_all

    def text(self, frame: Frame) -> Text:
        told = self._narrator.tell(frame)
        if frame.event == "round":
            round = _("Round {round}", round=frame.round + (not self._shows_all))
            lines = [f"\n{round}. {told}", *self._cards(frame)]
            if frame.round == 0:
                lines[:0] = [self._narrator.rules(), *self._narrator.partners()]
        elif frame.event == "opening":
            lines = [f"      {told}"]
        elif frame.event == "deal":
            lines = [told, *self._cards(frame)]
        elif frame.event == "score":
            lines = [told, "", *self._points(frame)]
        elif frame.event == "end":
            lines = [f"\n{told}"]
        elif self._shows_all:
            table = _("table was: {cards}", cards=str(frame.table) or _("empty"))
            lines = [f"  {frame.move:>2}  {told:<52}  {table}"]
        else:
            lines = [f"  {told}"]
        return coloured("\n".join(lines))

    def _cards(self, frame: Frame) -> list[str]:
        if not self._shows_all:
            return []
        held = zip(self._narrator.seats, frame.hands, strict=True)
        hands = [_("hand of {name}: {cards}", name=name, cards=str(hand)) for name, hand in held]
        table = _("table: {cards}", cards=str(frame.table) or _("empty"))
        return [f"      {line}" for line in (*hands, table)]

    def _points(self, frame: Frame) -> list[str]:
        """Each side's counts, with the points that they won."""
        narrator = self._narrator
        rows = [["", *narrator.kinds(), _("Score")]]
        for side, counts in enumerate(pile_counts(frame, self._rules)):
            *won, total = frame.points[side]
            cells = [
                f"{n} (+{points})" if points else str(n)
                for n, points in zip(counts, won, strict=True)
            ]
            name = narrator.sides[side] + (f" ({_('forfeited')})" if frame.faulted[side] else "")
            rows.append([name, *cells, f"+{total}", str(frame.scores[side])])
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        return ["      " + "  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]


def coloured(plain: str) -> Text:
    text = Text(printable(plain))
    for letter, style in _SUIT_STYLES.items():
        text.highlight_regex(rf"\b(1[012]|[1-7]){letter}\b", style)
    text.highlight_regex(_("Escoba!") + "|" + _("Round {round}", round=r"\d+"), "bold")
    return text
