"""Which games wait for which bot process, and which of their turns it holds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final

from referee.messages import Message
from referee.play import causes
from referee.play.live_game import LiveGame
from referee.results import FaultKind, Trouble
from referee.wire.answers import clipped_note

_BATCH_BYTES: Final = 1_000_000  # a gRPC client takes 4 MiB by default


class Router:
    """Passes each game to the queue of its seat to play, until it is over."""

    def __init__(self, players: int) -> None:
        self.queues: Final = [TurnQueue(self) for _ in range(players)]
        self.ended: list[LiveGame] = []

    def route(self, game: LiveGame) -> None:
        if game.board.over:
            self.ended.append(game)
        else:
            self.queues[game.players[game.round.to_play]].waiting.append(game)


class TurnQueue:
    """The games in which one bot process is to play."""

    def __init__(self, router: Router) -> None:
        self._router: Final = router
        self.waiting: list[LiveGame] = []
        self.suspects: list[LiveGame] = []  # open when the bot failed; sent singly to find which
        self.open: Final[dict[int, LiveGame]] = {}
        self.bad_answer: Trouble | None = None  # the last that the bot gave

    def __bool__(self) -> bool:
        return bool(self.waiting or self.suspects or self.open)

    def open_batch(self, first_id: int, max_turns: int, as_lines: bool = False) -> list[bytes]:
        """Give the next turns their ids, and return them written."""
        source, most = (self.suspects, 1) if self.suspects else (self.waiting, max_turns)
        turns: list[bytes] = []
        size = 0
        for game in source:
            if len(turns) == most or size > _BATCH_BYTES:
                break
            turn_id = first_id + len(turns)
            self.open[turn_id] = game
            turn = game.line() if as_lines else game.turn(turn_id)
            turns.append(turn)
            size += len(turn)
        del source[: len(turns)]
        return turns

    def apply(self, answers: Iterable[Any], forfeits: bool) -> int:
        """Play `Answer` messages, and return how many named an open turn.

        Without `forfeits`, a bad answer leaves its game waiting to be asked again.
        """
        applied = 0
        for answer in answers:
            game = self.open.pop(answer.turn_id, None)
            if game is None:
                continue
            applied += 1
            index: int = answer.move_index
            is_legal = index < len(game.codes) and (index > 0 or answer.HasField("move_index"))
            if (is_legal or forfeits) and (note := answer.note):
                game.note(clipped_note(note))
            if is_legal:
                game.choose(index)
            else:
                self.bad_answer = trouble = causes.bad_answer(answer, len(game.codes))
                if forfeits:
                    game.forfeit(trouble.kind, trouble.cause)
            self._router.route(game)
        return applied

    def take_back(self, suspected: bool) -> None:
        """Close the open turns. They will be sent again, under new ids."""
        (self.suspects if suspected else self.waiting).extend(self.open.values())
        self.open.clear()

    def forfeit_open(self, kind: FaultKind, cause: Message) -> None:
        self._forfeit(list(self.open.values()), kind, cause)
        self.open.clear()

    def forfeit_unsent(self, kind: FaultKind, cause: Message) -> None:
        games, self.suspects, self.waiting = self.suspects + self.waiting, [], []
        self._forfeit(games, kind, cause)

    def _forfeit(self, games: list[LiveGame], kind: FaultKind, cause: Message) -> None:
        for game in games:
            game.forfeit(kind, cause)
            self._router.route(game)
