"""One game as both environments step through it. It is compiled."""

from collections.abc import Callable
from typing import Any

from arena.learn.choice import ACTIONS, Choice, observation_size
from referee.rules import Game, IllegalMoveError, Move, Turn


class Episode:
    """Between steps it is over, or a learning seat has a choice. `rivals` play the other seats."""

    def __init__(self, game: Game, reward: str, rivals: dict[int, Callable[[Turn], Move]]) -> None:
        self.game = game
        self._reward = reward
        self._rivals = rivals
        self._forfeited: int | None = None  # a side
        self._paid = [0.0] * game.rules.sides
        self._rounds_paid = 0
        self._choice = Choice(game.turn())
        self._views: dict[int, Choice] = {}
        self._play_on()

    @property
    def over(self) -> bool:
        return self.game.over or self._forfeited is not None

    def step(self, action: int) -> list[float]:
        """Each seat's reward. An illegal action forfeits, as an illegal move does in the arena."""
        rules = self.game.rules
        try:
            self._choice.act(action)
        except IllegalMoveError:
            self._forfeited = self.game.to_play % rules.sides
        else:
            if (move := self._choice.move) is not None:
                self.game.play(move)
                self._play_on()
        if self.game.rounds == self._rounds_paid and self._forfeited is None:
            return [0.0] * rules.players
        self._rounds_paid = self.game.rounds
        before, self._paid = self._paid, self._returns()
        gains = [now - then for now, then in zip(self._paid, before, strict=True)]
        return gains * (rules.players // rules.sides)

    def observe(self, seat: int) -> tuple[bytes, bytes]:
        """A seat that is not to play sees its last choice, or else zeros, and may do nothing."""
        view = self._views.get(seat)
        if view is None:
            return bytes(4 * observation_size(self.game.rules)), bytes(ACTIONS)
        may_act = view is self._choice and not self.over
        return view.numbers(), view.mask() if may_act else bytes(ACTIONS)

    def describe(self) -> str:
        """The position as text, from the seat that is to play."""
        scores = ", ".join(f"seat {seat} has {n}" for seat, n in enumerate(self.game.scores))
        if self.over:
            return f"Over: {scores}."
        turn = self._choice.turn
        table = turn.table or "empty"
        return f"Score: {scores}. Seat {turn.seat} holds {turn.hand}; table {table}."

    def _play_on(self) -> None:
        game = self.game
        while not game.over:
            moves = game.legal_moves()
            if len(moves) == 1:
                game.play(moves[0])
            elif (rival := self._rivals.get(game.to_play)) is not None:
                game.play(rival(game.turn()))
            else:
                self._choice = self._views[game.to_play] = Choice(game.turn())
                return

    def _returns(self) -> list[float]:
        """By side, all that the game has paid so far. They add up to 0."""
        rules = self.game.rules
        sides = range(rules.sides)
        if self._reward == "points":
            worth = self.game.scores[: rules.sides]
            if self._forfeited is not None:
                worth[self._forfeited] = min(worth) - rules.target
            return [(len(sides) * own - sum(worth)) / (len(sides) - 1) for own in worth]
        if not self.over:
            return self._paid
        places = self.game.places[: rules.sides]
        if self._forfeited is not None:
            places = [1 + (side == self._forfeited) for side in sides]
        return [sum((own < p) - (own > p) for p in places) / (len(sides) - 1) for own in places]

    def __reduce__(self) -> tuple[Any, ...]:
        """A compiled class cannot be made without `__init__`, and searches copy environments."""
        return Episode, (Game(self.game.rules, 0), self._reward, {}), self.__getstate__()
