"""A match: duplicate blocks at one table of bots, played one rotation after another."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from referee.launch import Limits
from referee.links.link import Contestant
from referee.plan.matches import MatchSpec
from referee.plan.seating import seating
from referee.play.live_game import LiveGame, MatchContext
from referee.play.player import RESTARTS, Conduct
from referee.play.rotation import Rotation
from referee.results import MatchResult, PlayedGame, Tally

_NOTE_PLACE_BYTES = 16  # what it takes to store where a note belongs
_SLICE_WAIT_SECONDS = 0.03

Watch = Callable[[int], None]
"""Told about how many games are done, ten times a second. To stop the match, it raises."""
ChooseSlice = Callable[[list[int]], int | None]
"""Which of these slices may be played now, if any. The processes of the last one have ended."""
Waves = Callable[[list[LiveGame]], Iterable[list[LiveGame]]]
"""Splits a rotation's games into those that are in play together. Each is asked for in its turn."""


class CutShort(Exception):
    """Raised by a `Watch`, it makes the match return the games of the waves that have ended."""


def play_match(
    spec: MatchSpec,
    table: Sequence[Contestant],
    watch: Watch = lambda games: None,
    restarts: int = RESTARTS,
    note_bytes: int = Limits.log_kb * 1024,
    choose_slice: ChooseSlice = min,
    part: range | None = None,
    waves: Waves = lambda games: [games],
) -> MatchResult:
    """Each rotation has one leg of a slice's blocks, and processes that have seen none of them.

    `note_bytes` is how much is kept of each bot's notes. With `part`, a range of whole blocks,
    only the games of those numbers are played.
    """
    sides, seats = spec.rules.sides, spec.rules.players
    context = MatchContext(spec)
    conducts = [Conduct(Tally()) for _ in table]
    played: list[PlayedGame] = []

    def report(games: list[LiveGame]) -> None:
        target = spec.rules.target
        shares = (1 if g.board.over else min(max(g.board.scores) / target, 0.9) for g in games)
        watch(len(played) + int(sum(shares)))

    def live(number: int) -> LiveGame:
        game = LiveGame(context, number, spec.block_of(number), seating(sides, number))
        # A bot's second player, in teams, comes after everyone's first.
        game.players = [game.seating[s % sides] + s // sides * sides for s in range(seats)]
        return game

    def keep(game: LiveGame) -> None:
        played.append(game.result())
        for bot, points in zip(game.seating, game.points, strict=True):
            tally = conducts[bot].tally
            tally.points = [sum(pair) for pair in zip(tally.points, points, strict=True)]

    def rotate(games: list[LiveGame]) -> None:
        links = [(table[bot].link(deals), conducts[bot]) for bot in bots]
        with Rotation(links, spec.clock, restarts, in_step=is_graded) as players:
            for wave in waves(games):
                players.play(wave, partial(report, wave))
                for game in wave:
                    keep(game)

    # On the same deals no process outlives its leg, and nothing that it sees depends on timing.
    is_graded, bots = spec.deals_of is not None, [each % sides for each in range(seats)]
    deals = [] if is_graded else [spec.key]
    left = dict(enumerate([part] if part else spec.slices))
    with suppress(CutShort):
        while left:
            while (chosen := choose_slice(list(left))) is None:
                watch(len(played))
                time.sleep(_SLICE_WAIT_SECONDS)
            numbers = left.pop(chosen)
            for leg in range(spec.legs):
                rotate([live(number) for number in numbers if spec.leg_of(number) == leg])
    played.sort(key=lambda game: game.number)
    played = _with_notes_within(played, note_bytes)
    legs = {game.number: spec.leg_of(game.number) for game in played}
    shares_deals = spec.deals_of not in (None, spec.number)
    return MatchResult(played, [conduct.tally for conduct in conducts], legs, shares_deals)


def _with_notes_within(games: list[PlayedGame], note_bytes: int) -> list[PlayedGame]:
    """The first games keep all of a bot's notes, which tells more than a few in every game."""
    spent: Counter[int] = Counter()

    def fits(bot: int, text: str) -> bool:
        spent[bot] += len(text.encode()) + _NOTE_PLACE_BYTES
        return spent[bot] <= note_bytes

    return [
        game._replace(notes=tuple(n for n in game.notes if fits(game.bot_at(n.seat), n.text)))
        for game in games
    ]
