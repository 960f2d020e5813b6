"""Plays a record through the rules, and objects wherever the two disagree."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

from referee.messages import Message, MessageError
from referee.plan import deals
from referee.records.format import Record, RecordedFault, RecordedRound, RecordError
from referee.rules import Card, Move, NotationError, Play, Round, Turn
from referee.rules.loop import GameLoop
from referee.rules.scoreboard import Scoreboard
from referee.rules.turn import Timer, turn_in

_parse_move = lru_cache(65536)(Move.parse)
_parse_card = lru_cache(64)(Card.parse)


class InconsistentError(MessageError, ValueError):
    """The record cannot be of a game that was played by its rules. Places count from 0."""

    def __init__(self, cause: Message, round: int | None = None, move: int | None = None) -> None:
        super().__init__(cause)
        self.round = round
        self.move = move

    def located(self, game_id: str) -> Message:
        """The cause, after the game and the place in it."""
        round = (
            None
            if self.round is None
            else Message("record_at_round", ", round {round}", round=self.round)
        )
        move = (
            None
            if self.move is None
            else Message("record_at_move", ", move {move}", move=self.move)
        )
        return Message(
            "record_at_game",
            "Game {game}{round}{move}: {cause}",
            game=game_id,
            round=round,
            move=move,
            cause=self.message,
        )


@dataclass
class Moment:
    """The game just after something happened. `round` and `history` change as play goes on."""

    event: Literal["deal", "fault", "play", "score"]
    number: int
    round: Round
    history: list[Play]
    board: Scoreboard
    fault: RecordedFault | None = None


def derived_deck(record: Record, round: int) -> bytes | None:
    """The deck that the record's secret gives; None while that is not revealed."""
    source = _deal_source(record)
    return deals.deck(*source, round) if source else None


def block_number(record: Record) -> int:
    fresh = record.deal is not None and record.deal.attempt is not None
    return record.game if fresh else record.game // record.rules.sides


def replay(record: Record) -> Iterator[Moment]:
    rules, loop = record.rules, GameLoop(record.rules, partial(_deck, record))
    board, faults = loop.board, list(record.faults)
    for number, recorded in enumerate(record.rounds):
        if board.over:
            raise InconsistentError(
                Message("record_extra_round", "the game was over before this round."), number
            )
        round = loop.round
        now = Moment("deal", number, round, [], board)
        yield now
        yield from _plays(loop, now, recorded, faults)
        points = round.points() * (rules.players // rules.sides) if round.over else None
        if recorded.points != points:
            cause = Message(
                "record_points",
                "the points are {right}, not {given}.",
                right=_shown(points),
                given=_shown(recorded.points),
            )
            raise InconsistentError(cause, number)
        if round.over:
            loop.end_round(round.points())
            yield Moment("score", number, round, now.history, board)

    if faults:
        cause = Message(
            "record_stray_fault", "the record has a fault here, where no seat was to play."
        )
        raise InconsistentError(cause, faults[0].round, faults[0].move)
    seats_a_side = rules.players // rules.sides
    if record.scores != (scores := board.scores * seats_a_side):
        cause = Message(
            "record_scores",
            "the scores are {right}, not {given}.",
            right=_shown(scores),
            given=_shown(record.scores),
        )
        raise InconsistentError(cause)
    if record.places != (places := board.places() * seats_a_side):
        cause = Message(
            "record_places",
            "the places are {right}, not {given}.",
            right=_shown(places),
            given=_shown(record.places),
        )
        raise InconsistentError(cause)


def turn_at(record: Record, round: int, move: int) -> Turn:
    for now in replay(record):
        if (now.number, len(now.history)) == (round, move) and not now.round.over:
            turn = turn_in(now.round, round, now.history, now.board.scores, Timer())
            turn.game_id = record.id
            if source := _deal_source(record):
                seeds = deals.turn_seeds(*source, round)[move * deals.SEED_BYTES :]
                turn.seed = int.from_bytes(seeds[: deals.SEED_BYTES], "little")
            return turn
    raise RecordError(
        "record_has_no_move",
        "Game {game} has no move {move} in round {round}. Both count from 0.",
        game=record.id,
        round=round,
        move=move,
    )


def _plays(
    loop: GameLoop, now: Moment, recorded: RecordedRound, faults: list[RecordedFault]
) -> Iterator[Moment]:
    round, board, number = now.round, now.board, now.number
    while not round.over:
        at, seat = len(now.history), round.to_play
        if faults and (faults[0].round, faults[0].move) == (number, at):
            if faults[0].seat != seat or loop.has_forfeited():
                cause = Message(
                    "record_impossible_fault",
                    "seat {seat} could not fault here.",
                    seat=faults[0].seat,
                )
                raise InconsistentError(cause, number, at)
            loop.forfeit()
            yield Moment("fault", number, round, now.history, board, faults.pop(0))
            if board.over:
                break
        if at == len(recorded.moves):
            raise InconsistentError(
                Message("record_missing_move", "this move is missing."), number, at
            )
        move = _legal_move(round, recorded.moves[at])
        if move is None:
            legal = " ".join(map(str, round.legal_moves()))
            cause = Message(
                "record_illegal_move",
                "{move} is not legal here. Legal moves: {legal}.",
                move=recorded.moves[at][:100],
                legal=legal,
            )
            raise InconsistentError(cause, number, at)
        if loop.has_forfeited() and move != (first := round.legal_moves()[0]):
            cause = Message(
                "record_after_fault",
                "after its fault, seat {seat} plays {right}, not {given}.",
                seat=seat,
                right=str(first),
                given=str(move),
            )
            raise InconsistentError(cause, number, at)
        round.play_code(move.code)
        now.history.append(Play(seat, move))
        yield Moment("play", number, round, now.history, board)
    if len(recorded.moves) > len(now.history):
        raise InconsistentError(
            Message("record_extra_move", "play had ended before this move."),
            number,
            len(now.history),
        )


def _legal_move(round: Round, text: str) -> Move | None:
    try:
        move = _parse_move(text)
    except NotationError:
        return None
    return move if move.code in round.legal_codes() else None


def _shown(numbers: list[int] | None) -> str:
    return str(numbers or "null")[:100]


def _deck(record: Record, number: int) -> bytes:
    if number == len(record.rounds):
        raise InconsistentError(
            Message("record_missing_round", "this round is missing: nobody has won."), number
        )
    try:
        deck = bytes([_parse_card(name).index for name in record.rounds[number].deck])
    except NotationError as error:
        raise InconsistentError(
            Message("record_bad_card", "in the deck, {problem}", problem=str(error)), number
        ) from None
    if sorted(deck) != list(range(40)):
        raise InconsistentError(
            Message("record_bad_deck", "the deck does not hold each of the 40 cards once."), number
        )
    if derived_deck(record, number) not in (None, deck):
        raise InconsistentError(
            Message("record_wrong_deck", "the deck is not the one that the secret gives."), number
        )
    return deck


def _deal_source(record: Record) -> tuple[bytes, int] | None:
    """The match's key and the game's block."""
    if record.deal is None or record.deal.secret is None:
        return None
    match = record.match if record.deal.deals_of is None else record.deal.deals_of
    key = deals.match_key(bytes.fromhex(record.deal.secret), match, record.deal.attempt)
    return key, block_number(record)
