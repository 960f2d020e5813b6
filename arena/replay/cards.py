"""Where the suit signs go on each card, which is 200 wide and 310 high. The art is in templates."""

from typing import NamedTuple


class Pip(NamedTuple):
    x: int
    y: int
    wide: float
    tall: float
    angle: int = 0

    @property
    def transform(self) -> str:
        return f"translate({self.x} {self.y}) rotate({self.angle}) scale({self.wide} {self.tall})"


class Suit(NamedTuple):
    letter: str
    frame: str
    """The top edge of the frame, whose breaks tell the suit: none, one, two or three."""
    pips: dict[int, list[Pip]]
    held: Pip
    """The sign in a figure's hand."""
    coat: str
    trim: str
    horse: str


def _rows(size: float, *rows: tuple[int, ...]) -> list[Pip]:
    """Upright signs; each row is its y, then the x of each sign."""
    return [Pip(x, y, size, size) for y, *xs in rows for x in xs]


def _facing(xs: tuple[int, ...], y: int, wide: float, tall: float) -> list[Pip]:
    """A row of long signs, and the same row upside down in the card's other half."""
    return [Pip(x, y, wide, tall) for x in xs] + [Pip(x, 310 - y, wide, tall, 180) for x in xs]


_COINS = {
    1: _rows(1.36, (160, 100)),
    2: _rows(1.0, (96, 100), (214, 100)),
    3: _rows(0.8, (70, 132), (155, 100), (240, 68)),
    4: _rows(0.76, (100, 59, 141), (210, 59, 141)),
    5: _rows(0.7, (90, 58, 142), (155, 100), (220, 58, 142)),
    6: _rows(0.66, (86, 62, 138), (155, 62, 138), (224, 62, 138)),
    7: _rows(0.57, (80, 56, 144), (122, 100), (166, 56, 144), (229, 56, 144)),
}
_CUPS = {
    1: _rows(1.75, (157, 100)),
    2: _rows(1.0, (88, 100), (222, 100)),
    3: _rows(0.8, (76, 146), (155, 100), (236, 54)),
    4: _rows(0.78, (103, 60, 140), (208, 60, 140)),
    5: _rows(0.68, (96, 50, 150), (155, 100), (216, 50, 150)),
    6: _rows(0.55, (84, 64, 136), (155, 64, 136), (226, 64, 136)),
    7: _rows(0.54, (86, 50, 150), (120, 100), (156, 50, 150), (226, 50, 150)),
}
_STAVES = {
    1: [Pip(100, 155, 1.55, 1.28)],
    2: [Pip(68, 164, 1.1, 1.1), Pip(132, 146, 1.1, 1.1, 180)],
    3: [Pip(100, 160, 0.9, 1.14, -25), Pip(100, 160, 0.9, 1.14, 25), Pip(100, 155, 0.9, 1.26)],
    4: _facing((70, 130), 90, 0.82, 0.61),
    5: [*_facing((68, 132), 80, 0.76, 0.55), Pip(100, 155, 0.72, 0.66, 90)],
    6: _facing((56, 100, 144), 100, 0.68, 0.52),
    7: [*_facing((58, 100, 142), 91, 0.64, 0.45), Pip(100, 155, 0.62, 0.62, 90)],
}

_RED, _BLUE, _GREEN, _GOLD = "#d3302a", "#2767b8", "#35893c", "#f2b41e"
SUITS = (
    Suit("o", "h176", _COINS, Pip(148, 82, 0.7, 0.7), _BLUE, _RED, "#c98545"),
    Suit("c", "h72m32 0h72", _CUPS, Pip(152, 80, 0.72, 0.72), _GREEN, _RED, "#e9dcc8"),
    Suit("e", "h44m22 0h44m22 0h44", _STAVES, Pip(154, 80, 0.86, 0.6), _RED, _BLUE, "#b9bcc4"),
    Suit(
        "b", "h32m16 0h32m16 0h32m16 0h32", _STAVES, Pip(154, 80, 0.9, 0.6), _GOLD, _RED, "#9a5f36"
    ),
)
