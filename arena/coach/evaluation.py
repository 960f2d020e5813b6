"""Judges the moves of many positions at once, each from what its seat can see."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from arena.coach.endgame import endings
from arena.coach.network import final_points, leads, network_for, rows_of
from arena.coach.outlook import certain_winner, from_seat, outlook
from arena.coach.position import PLAYS, Branches, Position
from arena.coach.search import Estimates, searched
from arena.coach.turns import positions_in_hand
from referee.rules import Move, Turn
from referee.rules.moves import move_of

Method: TypeAlias = Literal["network", "search", "exact"]
_POINT = 0.05  # about what a point adds to the chance of winning an even game to 21
_MAYBE_CERTAIN = 0.85  # the network never gives a game that is certainly won a smaller chance


class Judgement(NamedTuple):
    """Of one move."""

    chance: float
    """That its side wins the game. Of several rivals, it is the mean against each."""
    lead: float
    """The lead in points that its side can expect in this round."""
    value: float
    """The lead, lowered where it would put this move above one with a better chance."""


def judge(turn: Turn, effort: float = 0) -> dict[Move, Judgement]:
    """The legal moves, from the best: by the chance of winning, and then by the lead.

    With no effort the network alone judges. Each unit of effort plays the hand out on up to 100
    likely deals.
    """
    if not effort >= 0:
        raise ValueError(f"effort is 0 or more, not {effort!r}.")
    scores = turn.scores[: turn.rules.sides]
    return Evaluation([positions_in_hand(turn)[-1]], [scores], [turn], effort).judgements(0)


def evaluate(turn: Turn, effort: float = 0) -> dict[Move, float]:
    """Each legal move's value in points. The highest is the best move of `judge`."""
    judged = judge(turn, effort)
    return {move: judged[move].value for move in turn.legal_moves}


class Evaluation:
    """Of positions under one set of rules. It has a row for each distinct move of each."""

    def __init__(
        self,
        positions: list[Position],
        scores: Sequence[list[int]],
        turns: Sequence[Turn | None] = (),
        effort: float = 0,
    ) -> None:
        """Each position comes with the game's scores by side, and for a search with its turn."""
        self.positions, self._scores = positions, scores
        self._variant = variant = positions[0].variant
        self.branches = Branches(positions)
        self._owners = [each for each in range(len(positions)) for _ in self.branches.span(each)]
        network = network_for(variant.rules)
        self.forecasts = network.forecast(rows_of(self.branches.outcomes), variant.sides)
        self.methods: list[Method] = ["network"] * len(positions)
        self._solve()

        known = zip(positions, scores, self.methods, strict=True)
        columns = [
            (0 if method == "exact" else 1 - each.played / PLAYS, *from_seat(each.to_play, before))
            for each, before, method in known
        ]
        by_row = np.array(columns, np.float32)[self._owners]
        self.outlook = outlook(self.forecasts, by_row[:, 1:], by_row[:, 0], variant.rules.target)
        estimates = Estimates(self.forecasts, self.outlook.chances())
        if effort:
            self._search(estimates, turns, effort)
        # Rounded, since the last digits depend on what else was in the matrix product.
        self.chances: list[float] = estimates.chances.astype(float).round(4).tolist()
        self.leads: list[float] = leads(self.forecasts).astype(float).round(3).tolist()
        self._settle_certain_games()
        for worse, better in self.branches.outdone():
            self.chances[worse] = min(self.chances[worse], self.chances[better])
            self.leads[worse] = min(self.leads[worse], self.leads[better])

    def rows_by_code(self, number: int) -> dict[int, int]:
        """The row of each legal move of a position. Moves that play alike share one."""
        span, legal = self.branches.span(number), self.positions[number].legal_codes()
        if len(span) == len(legal):
            return dict(zip(legal, span, strict=True))
        likeness = self._variant.move_likeness
        rows = {likeness(self.branches.codes[row]): row for row in span}
        return {code: rows[likeness(code)] for code in legal}

    def judgements(self, number: int) -> dict[Move, Judgement]:
        """Of each legal move of a position, from the best."""
        rows = self.rows_by_code(number)
        merits = {code: (self.chances[row], self.leads[row]) for code, row in rows.items()}
        judged, above = {}, None
        for code in sorted(merits, key=merits.__getitem__, reverse=True):
            chance, value = merits[code]
            if above and value >= above.value:
                value = round(above.value - min((above.chance - chance) / _POINT, 1), 3)
            above = judged[move_of(code)] = Judgement(*merits[code], value)
        return judged

    def _solve(self) -> None:
        for number, position in enumerate(self.positions):
            if not position.is_last_hand():
                continue
            span, scores = self.branches.span(number), self._scores[number]
            if ends := endings(position, self.branches.codes[span.start : span.stop], scores):
                side = position.to_play % len(scores)
                self.forecasts[span.start : span.stop] = final_points(ends, side)
                self.methods[number] = "exact"

    def _search(self, estimates: Estimates, turns: Sequence[Turn | None], effort: float) -> None:
        for number, turn in enumerate(turns):
            if turn is not None and self.methods[number] != "exact":
                span = self.branches.span(number)
                rows = slice(span.start, span.stop)
                first = Estimates(estimates.forecasts[rows], estimates.chances[rows])
                codes, scores = self.branches.codes[rows], self._scores[number]
                if sharper := searched(turn, scores, codes, first, effort):
                    estimates.forecasts[rows], estimates.chances[rows] = sharper
                    self.methods[number] = "search"

    def _settle_certain_games(self) -> None:
        """An estimate is never quite sure, and would find fault with a move that cannot lose."""
        may_end = self.outlook.totals.max(axis=1) >= self._variant.rules.target - 0.5
        is_clear = self.outlook.first_places().max(axis=1) > _MAYBE_CERTAIN
        for row in np.flatnonzero(may_end & is_clear).tolist():
            number, sides = self._owners[row], self._variant.sides
            if self.methods[number] != "exact":
                winner = certain_winner(self.branches.outcomes[row], self._scores[number])
                if winner == self.positions[number].to_play % sides:
                    self.chances[row] = 1.0
                elif winner is not None and sides == 2:
                    self.chances[row] = 0.0
