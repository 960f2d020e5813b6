"""A game that the referee is playing."""

from functools import partial
from typing import Final

from referee.messages import Message
from referee.plan import deals
from referee.plan.matches import MatchSpec
from referee.play import causes
from referee.records.packing import pack_end
from referee.results import POINT_KINDS, Fault, FaultKind, Note, PlayedGame
from referee.rules.loop import GameLoop
from referee.rules.scoring import prize_winners
from referee.wire.line_writer import LineWriter, rules_words
from referee.wire.turn_writer import TurnWriter, move_bytes, rules_field

_KINDS: Final = len(POINT_KINDS)


class MatchContext:
    """What the games of a match share, worked out once."""

    def __init__(self, spec: MatchSpec) -> None:
        self.rules: Final = spec.rules
        self.rules_field: Final = rules_field(spec.rules)
        self.rules_words: Final = rules_words(spec.rules)
        self.key: Final = spec.key
        self.id: Final = spec.id


class LiveGame:
    """Between calls it is over, or a seat that has not faulted has a choice to make."""

    def __init__(
        self, match: MatchContext, number: int, block: int, seating: tuple[int, ...]
    ) -> None:
        self.id: Final = str(match.id.game(number))
        self.number: Final = number
        self.block: Final = block
        self.seating: Final = seating
        self._loop: Final = GameLoop(match.rules, partial(deals.deck, match.key, block))
        self.board: Final = self._loop.board
        self.round = self._loop.round
        self.faults: Final[list[Fault]] = []
        self.notes: Final[list[Note]] = []
        self.points: Final = [[0] * _KINDS for _ in seating]  # by side and kind
        self.players: list[int] = []  # by seat, whose turn queue it uses
        self.codes: list[int] = []
        self._match: Final = match
        self._packed: Final[list[bytes]] = []
        self._lines: LineWriter | None = None  # of this round, once a bot asks for a line
        self._writer = self._begin_round()
        self._play_forced_moves()

    def turn(self, turn_id: int) -> bytes:
        return self._writer.write(turn_id, self.codes)

    def line(self) -> bytes:
        if self._lines is None:
            board, words, seeds = self.board, self._match.rules_words, self._writer.seeds
            self._lines = LineWriter(self.id, words, self.round, board.rounds, board.scores, seeds)
        return self._lines.write(self._writer.plays, self.codes)

    def choose(self, index: int) -> None:
        self._play(self.codes[index])
        self._play_forced_moves()

    def note(self, text: str) -> None:
        """Keep a remark with the move that is about to be made."""
        self.notes.append(
            Note(self.round.to_play, self.board.rounds, len(self._writer.plays), text)
        )

    def forfeit(self, kind: FaultKind, cause: Message) -> None:
        """The seat to play forfeits, and its side with it."""
        seat, position = self.round.to_play, causes.position(self.round)
        fault = Fault(seat, kind, self.board.rounds, len(self._writer.plays), cause, position)
        self.faults.append(fault)
        self._loop.forfeit()
        self._play_forced_moves()

    def result(self) -> PlayedGame:
        return PlayedGame(
            self.number,
            self.block,
            self.seating,
            b"".join(self._packed),
            tuple(self.board.scores),
            tuple(self.board.places()),
            tuple(self.faults),
            tuple(self.notes),
        )

    def _play_forced_moves(self) -> None:
        while not self.board.over:
            self.codes = self.round.legal_codes()
            if len(self.codes) > 1 and not self._loop.has_forfeited():
                return
            self._play(self.codes[0])

    def _play(self, code: int) -> None:
        move = move_bytes(code)
        self._writer.add_play(self.round.to_play, code, move)
        self._packed.append(move.packed)
        self.round.play_code(code)
        if self.round.over:
            self._loop.end_round(self._score_round())
            if not self.board.over:
                self.round = self._loop.round
                self._writer, self._lines = self._begin_round(), None

    def _score_round(self) -> list[int]:
        totals = self.round.escobas.copy()
        for side, escobas in enumerate(totals):
            self.points[side][0] += escobas
        for prize, sides in enumerate(prize_winners(self.round.piles, self._match.rules)):
            for side in sides:
                self.points[side][1 + prize] += 1
                totals[side] += 1
        self._packed.append(pack_end(totals))
        return totals

    def _begin_round(self) -> TurnWriter:
        match, number = self._match, self.board.rounds
        self._packed.append(self._loop.deck)
        seeds = deals.turn_seeds(match.key, self.block, number)
        return TurnWriter(self.id, match.rules_field, self.round, number, self.board.scores, seeds)
