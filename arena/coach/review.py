"""Judges every play of a recorded game, from what its seat could see and never with hindsight."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from arena.coach.evaluation import Evaluation, Judgement, Method
from arena.coach.outlook import from_seat
from arena.coach.position import Position
from arena.coach.reasons import reason
from arena.coach.themes import Theme
from referee.messages import Message
from referee.records.format import Record
from referee.records.replay import replay
from referee.rules import Move, Turn
from referee.rules.turn import Timer, turn_in

DEEP = 2.0  # the effort of a deep review
MISTAKE = 0.01  # chance lost, from which a move is marked; less may be the coach's own error
_FAULTED = (
    -1000
)  # as the score of a side that has faulted, so that it can neither win nor end a game


class PlayReview(NamedTuple):
    """One play. `round` and `move` count from 0, as in faults."""

    round: int
    move: int
    seat: int
    played: Move
    chances: tuple[float, ...]
    """By side, of coming first after this play, as its seat sees it."""
    options: dict[Move, Judgement]
    """Best first. It is empty for a forced move, and for one that the referee made."""
    best: Move
    chance_lost: float
    lost: float
    """The points that go with `chance_lost`. They explain a loss, and do not make one."""
    theme: Theme | None
    why: Message | None
    """None, as is the theme, if no chance was lost."""
    method: Method

    @property
    def is_decision(self) -> bool:
        """Whether the bot had a choice."""
        return bool(self.options)

    @property
    def is_mistake(self) -> bool:
        """Whether enough was lost to be worth a mark."""
        return self.chance_lost >= MISTAKE

    @property
    def chance(self) -> float:
        """That this seat's side wins the game."""
        return self.chances[self.seat % len(self.chances)]


class GameReview(NamedTuple):
    """The plays of a game, in order. Seat `s` is on side `s % sides`."""

    game: str
    sides: int
    plays: list[PlayReview]


class _Seen(NamedTuple):
    """A play, and what its seat knew."""

    round: int
    position: Position
    scores: list[int]
    played: Move
    turn: Turn | None


def review_game(
    record: Record, effort: float = 0, seats: Collection[int] | None = None
) -> GameReview:
    """Review the plays of these seats, by default all. `effort` is that of `evaluate`.

    Raises `InconsistentError` where the record breaks the rules.
    """
    seen = [
        each
        for each in _plays_of(record, with_turns=effort > 0)
        if seats is None or each.position.to_play in seats
    ]
    plays = []
    if seen:
        positions, scores = [each.position for each in seen], [each.scores for each in seen]
        evaluation = Evaluation(positions, scores, [each.turn for each in seen], effort)
        firsts = evaluation.outlook.first_places().astype(float).round(3).tolist()
        plays = [_judge(evaluation, firsts, number, each) for number, each in enumerate(seen)]
    return GameReview(record.id, record.rules.sides, plays)


def _plays_of(record: Record, with_turns: bool) -> Iterator[_Seen]:
    turn, timer = None, Timer()
    for now in replay(record):
        if now.event == "deal":
            position, before = Position.opening(now.round), now.board.scores.copy()
        if now.event in ("deal", "fault"):
            faulted = now.board.faulted
            scores = [
                _FAULTED if out else score for score, out in zip(before, faulted, strict=True)
            ]
        elif now.event == "play":
            move = now.history[-1].move
            yield _Seen(now.number, position.as_seen(), scores, move, turn)
            position = position.after(move.code)
            if position.between_hands():
                position = position.holding(now.round.hand_masks.copy())
        if with_turns and not now.round.over:
            chooses = scores[position.to_play % len(scores)] != _FAULTED
            turn = turn_in(now.round, now.number, now.history, before, timer) if chooses else None


def _judge(
    evaluation: Evaluation, firsts: list[list[float]], number: int, seen: _Seen
) -> PlayReview:
    played, seat = seen.played, seen.position.to_play
    rows = evaluation.rows_by_code(number)
    is_choice = len(rows) > 1 and seen.scores[seat % len(seen.scores)] != _FAULTED
    options = evaluation.judgements(number) if is_choice else {}
    best, chance_lost, lost, theme, why = played, 0.0, 0.0, None, None
    if options and options[top := next(iter(options))].chance > options[played].chance:
        best, chance_lost = top, round(options[top].chance - options[played].chance, 4)
        lost = round(max(options[top].lead - options[played].lead, 0), 3)
        theme, why = reason(evaluation, number, played, best)
    row = rows[played.code]
    own = evaluation.chances[row]  # with two sides it is the chance of coming first, and sharper
    chances = [own, round(1 - own, 4)] if len(seen.scores) == 2 else firsts[row]
    place = (seen.round, seen.position.played, seat, played, tuple(from_seat(-seat, chances)))
    verdict = (best, chance_lost, lost, theme, why)
    return PlayReview(*place, options, *verdict, evaluation.methods[number])
