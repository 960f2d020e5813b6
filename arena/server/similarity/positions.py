"""One fixed set of positions for each set of rules, and how a bot is asked for its moves in them.

Answers are stored, so a change to the positions needs a migration that empties `answers`.
"""

import time
from collections.abc import Callable
from functools import lru_cache
from math import inf
from random import Random
from typing import NamedTuple

from referee.links.link import Contestant
from referee.plan.deals import new_secret
from referee.plan.matches import MatchSpec, TimeControl
from referee.plan.seating import seating
from referee.play.live_game import LiveGame, MatchContext
from referee.play.player import Conduct
from referee.play.rotation import Rotation
from referee.results import Tally
from referee.rules import Round, Rules, Turn
from referee.rules.turn import Timer
from referee.wire.turn_reader import Batch
from referee.wire.turn_writer import turns_response

POSITIONS = 1000
NO_ANSWER = 255
"""An answer is a byte: the index of a legal move, or this."""
LONGEST_SECONDS = 60
_ENOUGH = 200  # of a bot that thinks, once it has had the seconds below
_ENOUGH_SECONDS = 3
_AT_ONCE = 25
_DEEPEST = 44  # choices before a position: about two rounds


class Position(NamedTuple):
    block: int
    choices: list[int]
    """Those that lead to it from the deal."""
    outcomes: list[tuple[int, ...]]
    """Of each legal move, by which the one that was made is known."""
    sent: bytes

    def turn(self) -> Turn:
        """As the SDK gives it to a bot."""
        return Batch(turns_response([self.sent], inf, inf, inf), Timer(inf)).turns[0]


@lru_cache(8)
def positions(rules: Rules) -> list[Position]:
    """Each is from a game of its own, played at random, so that no answer leads to another."""
    rng, context, block = Random(0), _context(rules), 0
    found: list[Position] = []
    while len(found) < POSITIONS:
        block += 1
        game, choices, depth = _dealt(context, block), list[int](), rng.random() * _DEEPEST
        while not game.board.over:
            if len(choices) >= depth and (outcomes := _outcomes(game)):
                found.append(Position(block, choices, outcomes, game.turn(1)))
                break
            choices.append(int(rng.random() * len(game.codes)))  # only `random` is fixed for good
            game.choose(choices[-1])
    return found


def ask(bot: Contestant, rules: Rules, clock: TimeControl, on_poll: Callable[[], None]) -> bytes:
    """Its answers, in order. A bot that thinks is asked only the first. `on_poll` may raise."""
    context, answers, asked = _context(rules), bytearray(), positions(rules)
    with Rotation([(bot.link(), Conduct(Tally()))], clock) as rotation:
        rotation.await_joins(on_poll)
        started = time.monotonic()
        while some := asked[len(answers) : len(answers) + _AT_ONCE]:
            games = [_reached(context, position) for position in some]
            rotation.play(games, on_poll)
            for position, game in zip(some, games, strict=True):
                made = NO_ANSWER if game.faults else position.outcomes.index(_cards(game.round))
                answers.append(made)
            allowed = _ENOUGH_SECONDS if len(answers) >= _ENOUGH else LONGEST_SECONDS
            if time.monotonic() - started > allowed:
                break
    return bytes(answers)


def _context(rules: Rules) -> MatchContext:
    return MatchContext(MatchSpec(None, 0, 1, rules, TimeControl(), new_secret("positions")))


def _dealt(context: MatchContext, block: int) -> LiveGame:
    return LiveGame(context, block, block, seating(context.rules.sides, 0))


def _reached(context: MatchContext, position: Position) -> LiveGame:
    game = _dealt(context, position.block)
    for choice in position.choices:
        game.choose(choice)
    game.players = [int(seat != game.round.to_play) for seat in range(context.rules.players)]
    return game


def _outcomes(game: LiveGame) -> list[tuple[int, ...]] | None:
    """None unless the next seat has a choice after each move, and so the game then stands still."""
    found = []
    for code in game.codes:
        after = game.round.copy()
        after.play_code(code)
        if after.over or len(after.legal_codes()) < 2:
            return None
        found.append(_cards(after))
    return found if len(found) < NO_ANSWER else None


def _cards(round: Round) -> tuple[int, ...]:
    return round.table_mask, *round.pile_masks
