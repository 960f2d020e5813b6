"""Tells a bot when its games start and end."""

import sys
import traceback
from collections.abc import Callable
from typing import NamedTuple

from referee.rules import Turn

_MOST_TRACEBACKS = 20
_shown: set[str] = set()


class GameEnd(NamedTuple):
    """A game's result. Lists are by seat."""

    game_id: str
    seat: int
    scores: list[int]
    places: list[int]

    @property
    def won(self) -> bool:
        return self.places[self.seat] == 1


OnStart = Callable[[Turn], object]
OnEnd = Callable[[GameEnd], object]


class Hooks:
    def __init__(self, on_start: OnStart | None, on_end: OnEnd | None) -> None:
        self.wanted = bool(on_start or on_end)
        self._on_start = on_start
        self._on_end = on_end
        self._started: set[str] = set()

    def forget_games(self) -> None:
        """On a new stream, a game that was under way may be played again from its start."""
        self._started.clear()

    def before(self, turn: Turn) -> None:
        if turn.game_id not in self._started:
            self._started.add(turn.game_id)
            if self._on_start:
                self._on_start(turn)

    def on_game_ends(self, response: bytes) -> None:
        from referee.v1.referee_pb2 import PlayResponse  # slow to load, and few bots need it

        for end in PlayResponse.FromString(response).game_ends.games:
            if end.game_id in self._started:  # so that each end has had its start
                self._started.remove(end.game_id)
                try:
                    if self._on_end:
                        self._on_end(GameEnd(end.game_id, end.seat, [*end.scores], [*end.places]))
                except Exception as error:
                    report(error)


def report(error: Exception) -> str:
    """A bot's traceback, without the SDK's frames. Each is printed once, not once a game."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    if text not in _shown and len(_shown) < _MOST_TRACEBACKS:
        _shown.add(text)
        print(text, end="", file=sys.stderr)
    return text
