"""Turns as lines of key=value words, for a bot by lines. docs/lines.md is the format."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Final

from referee.rules import masks
from referee.rules.cards import Cards
from referee.rules.moves import Move, move_of
from referee.rules.turn import Timer
from referee.wire.fields import Scanner, number, sized
from referee.wire.turn_reader import Batch, read_mask, read_rules

if TYPE_CHECKING:
    from mypy_extensions import i64

LINE_START: Final = "game="
_DIGITS: Final = [str(each) for each in range(256)]
# Each text is made once, when it is first needed. Cards are looked up ten at a time.
_TENS: Final = [""] * (8 << 10)
_MOVES: Final[dict[int, str]] = {}
_RULES: Final[dict[bytes, _Terms]] = {}


class _Terms:
    def __init__(self, fields: Scanner) -> None:
        rules = read_rules(fields)
        words = [f"{k}={int(v) if isinstance(v, bool) else v}" for k, v in rules.as_dict().items()]
        self.words: Final = " ".join(words)
        self.sides: Final[i64] = rules.sides


class LineBatch(Batch):
    """It has `lines` in place of `turns`. They lack the clock, which is read as they are sent."""

    def __init__(self, response: bytes, timer: Timer) -> None:
        self.lines: Final[list[str]] = []
        self.games: Final[list[str]] = []
        self.legal: Final[list[list[str]]] = []
        super().__init__(response, timer)

    def plain_answers(self, printed: Iterable[str], first: int, end: int) -> list[bytes]:
        """To the turns from `first`, for as long as each line is just one of its legal moves."""
        answers: list[bytes] = []
        for line in printed:
            at = first + len(answers)
            if at == end or line not in self.legal[at]:
                break
            answers.append(
                sized(1, number(1, self.ids[at]) + number(2, self.legal[at].index(line)))
            )
        return answers

    def read_turn(self, fields: Scanner, timer: Timer) -> None:
        numbers = [0] * 13  # by field: a number, or the mask of a list of cards
        game, capturer = "", ""
        terms: _Terms | None = None
        moves: list[Move] = []
        legal: list[str] = []
        history: list[str] = []
        seats = _Seats()
        while field := fields.next():
            if field == 14:
                history.append(_move_text(_code_of_play(fields)))
            elif field == 9:
                code = _code(fields.data, fields.start, fields.at)
                moves.append(move_of(code))
                legal.append(_move_text(code))
            elif field == 13:
                seats.read(fields.inner())
            elif field == 2:
                game = fields.content().decode()
            elif field == 4:
                terms = _terms(fields)
            elif field in (7, 8):
                numbers[field] = read_mask(fields)
            elif field == 11:
                capturer = _text(fields.value)
            elif field == 12:
                numbers[field] = _seed(fields)
            elif field < 13:
                numbers[field] = fields.value
        assert terms
        seat, hand, table = numbers[3], numbers[7], numbers[8]
        unseen = masks.ALL & ~(hand | table | seats.captured)
        self.lines.append(
            f"{LINE_START}{game} seat={_text(seat)} hand={_cards(hand)} table={_cards(table)}"
            f" legal={','.join(legal)} side={_text(seat % terms.sides)} round={_text(numbers[5])}"
            f" leader={_text(numbers[6])} deck_size={_text(numbers[10])} last_capturer={capturer}"
            f" scores={','.join(seats.scores)} escobas={','.join(seats.escobas)}"
            f" captured={','.join(seats.piles)} history={','.join(history)}"
            f" unseen={_cards(unseen)} seed={numbers[12]} {terms.words}"
        )
        self.ids.append(numbers[1])
        self.games.append(game)
        self.offered.append(moves)
        self.legal.append(legal)


class _Seats:
    def __init__(self) -> None:
        self.piles: Final[list[str]] = []
        self.escobas: Final[list[str]] = []
        self.scores: Final[list[str]] = []
        self.captured: i64 = 0

    def read(self, fields: Scanner) -> None:
        pile = escobas = score = 0
        while field := fields.next():
            if field == 1:
                pile = read_mask(fields)
            elif field == 2:
                escobas = fields.value
            elif field == 3:
                score = fields.value
        self.captured |= pile
        self.piles.append(_cards(pile, "+"))
        self.escobas.append(_text(escobas))
        self.scores.append(_text(score))


def _terms(fields: Scanner) -> _Terms:
    key = fields.content()
    terms = _RULES.get(key)
    if terms is None:
        terms = _RULES[key] = _Terms(fields)
    return terms


def _seed(fields: Scanner) -> i64:
    seed: i64 = 0
    at = fields.at
    while at > fields.start:
        at -= 1
        seed = seed << 8 | fields.data[at]
    return seed


def _code(data: bytes, start: i64, end: i64) -> i64:
    """Of a `Move`: the card, then any that it takes. Each tag, length and card is one byte."""
    takes: i64 = 0
    at = start + 4
    while at < end:
        card: i64 = data[at]
        takes |= 1 << (card - 1)
        at += 1
    return masks.code_of(data[start + 1] - 1, takes)


def _code_of_play(fields: Scanner) -> i64:
    """The referee always writes the seat, and then the move."""
    return _code(fields.data, fields.start + 4, fields.at)


def _move_text(code: int) -> str:
    text = _MOVES.get(code)
    if text is None:
        text = _MOVES[code] = str(move_of(code))
    return text


def _text(value: i64) -> str:
    return _DIGITS[value] if value < 256 else str(value)


def _cards(mask: i64, between: str = ",") -> str:
    texts: list[str] = []
    row: i64 = 0 if between == "," else 4 << 10
    shift: i64 = 0
    while mask >> shift:
        if ten := mask >> shift & 1023:
            if not _TENS[row + ten]:
                _TENS[row + ten] = between.join([str(card) for card in Cards(ten << shift)])
            texts.append(_TENS[row + ten])
        row += 1 << 10
        shift += 10
    return between.join(texts)
