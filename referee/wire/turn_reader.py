"""Reads the referee's messages for the SDK. It relies on fields coming in numerical order."""

from struct import unpack
from typing import Any, Final

from referee.rules import masks
from referee.rules.cards import Cards
from referee.rules.moves import Move, Play, move_of
from referee.rules.options import OPTIONS, Rules
from referee.rules.turn import Past, Standing, Timer, Turn
from referee.wire.fields import Scanner

WELCOME: Final = 1
TURNS: Final = 2
GAME_ENDS: Final = 3
REST: Final = 4

_MOVES: Final[dict[bytes, Move]] = {}
_PLAYS: Final[dict[bytes, Play]] = {}
_RULES: Final[dict[bytes, Rules]] = {}
_DEFAULT_RULES: Final = Rules()


class Batch:
    """A `Turns` message. `offered` keeps the moves' order, whatever a bot does to its lists."""

    def __init__(self, response: bytes, timer: Timer) -> None:
        self.turns: Final[list[Turn]] = []
        self.ids: Final[list[int]] = []
        self.offered: Final[list[list[Move]]] = []
        self.time_left = self.move_time = self.bank = 0.0
        fields = _message_in(response)
        while field := fields.next():
            if field == 1:
                self.read_turn(fields.inner(), timer)
            elif field == 2:
                self.time_left = _double(fields)
            elif field == 3:
                self.move_time = _double(fields)
            elif field == 4:
                self.bank = _double(fields)
            else:
                self.read_other(field, fields)

    def read_other(self, field: int, fields: Scanner) -> None:
        """For a subclass."""

    def read_turn(self, fields: Scanner, timer: Timer) -> None:
        turn_id = seat = round = leader = hand = table = deck_size = seed = 0
        game_id, rules, moves = "", _DEFAULT_RULES, []
        last_capturer: int | None = None
        rest = fields.at
        while 0 < (field := fields.next()) < 13:
            rest = fields.at
            if field == 9:
                moves.append(_move(fields))
            elif field == 1:
                turn_id = fields.value
            elif field == 2:
                game_id = fields.content().decode()
            elif field == 3:
                seat = fields.value
            elif field == 4:
                rules = read_rules(fields)
            elif field == 5:
                round = fields.value
            elif field == 6:
                leader = fields.value
            elif field == 7:
                hand = read_mask(fields)
            elif field == 8:
                table = read_mask(fields)
            elif field == 10:
                deck_size = fields.value
            elif field == 11:
                last_capturer = fields.value
            else:
                for at in range(fields.at - 1, fields.start - 1, -1):
                    seed = seed << 8 | fields.data[at]
        fields.at = rest
        turn = Turn(rules, Cards(hand), Cards(table), moves.copy(), _SentPast(fields), timer)
        turn.game_id, turn.seat, turn.round, turn.leader = game_id, seat, round, leader
        turn.deck_size, turn.last_capturer, turn.seed = deck_size, last_capturer, seed
        self.turns.append(turn)
        self.ids.append(turn_id)
        self.offered.append(moves)


class _SentPast(Past):
    def __init__(self, rest: Scanner) -> None:
        self._rest: Final = rest
        self._standing: Standing | None = None
        self._history: list[Play] | None = None

    def standing(self) -> Standing:
        if self._standing is None:
            self._standing = standing = Standing([], [], [])
            fields = self._rest
            history_start = fields.at
            while fields.next() == 13:
                history_start = fields.at
                _read_seat(fields.inner(), standing)
            fields.at = history_start
        return self._standing

    def history(self) -> list[Play]:
        if self._history is None:
            self.standing()  # which comes first in the message
            self._history = history = []
            while self._rest.next() == 14:
                history.append(_play(self._rest))
        return self._history


def kind_of(response: bytes) -> int:
    return Scanner(response, 0, len(response)).next()


def read_welcome(response: bytes) -> tuple[str, float]:
    """The bot's name, and its grace for reconnecting."""
    name, grace = "", 0.0
    fields = _message_in(response)
    while field := fields.next():
        if field == 1:
            name = fields.content().decode()
        elif field == 2:
            grace = _double(fields)
    return name, grace


def _message_in(response: bytes) -> Scanner:
    outer = Scanner(response, 0, len(response))
    outer.next()
    return outer.inner()


def _double(fields: Scanner) -> float:
    value: float = unpack("<d", fields.content())[0]
    return value


def read_mask(fields: Scanner) -> int:
    mask = 0
    for at in range(fields.start, fields.at):
        mask |= 1 << (fields.data[at] - 1)
    return mask


def _numbers(fields: Scanner) -> dict[int, int]:
    """A small message by field: each number, and the mask of a list of cards."""
    found: dict[int, int] = {}
    while True:
        before = fields.at
        field = fields.next()
        if not field:
            return found
        found[field] = read_mask(fields) if fields.start > before else fields.value


def _move(fields: Scanner) -> Move:
    key = fields.content()
    move = _MOVES.get(key)
    if move is None:
        parts = _numbers(fields.inner())
        move = _MOVES[key] = move_of(masks.code_of(parts[1] - 1, parts.get(2, 0)))
    return move


def _play(fields: Scanner) -> Play:
    key = fields.content()
    play = _PLAYS.get(key)
    if play is None:
        inner, seat = fields.inner(), 0
        while inner.next() == 1:
            seat = inner.value
        play = _PLAYS[key] = Play(seat, _move(inner))
    return play


def read_rules(fields: Scanner) -> Rules:
    key = fields.content()
    rules = _RULES.get(key)
    if rules is None:
        parts = _numbers(fields.inner())
        options: dict[str, Any] = {}
        for at, option in enumerate(OPTIONS):
            if at + 1 in parts:  # an older referee lacks the later options
                sent, kind = parts[at + 1], type(option.default)
                options[option.name] = option.values[sent - 1] if kind is str else kind(sent)
        rules = _RULES[key] = Rules(**options)
    return rules


def _read_seat(fields: Scanner, standing: Standing) -> None:
    captured = escobas = score = 0
    while field := fields.next():
        if field == 1:
            captured = read_mask(fields)
        elif field == 2:
            escobas = fields.value
        elif field == 3:
            score = fields.value
    standing.captured.append(Cards(captured))
    standing.escobas.append(escobas)
    standing.scores.append(score)
