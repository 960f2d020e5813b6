"""Which of a tournament's bots have the same files, or play alike. Samples count too."""

import runpy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from math import inf
from pathlib import Path
from typing import NamedTuple

from arena.bots.samples import SAMPLE_FOLDER
from arena.kit.new import PYTHON_STARTER
from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES, sample_digest
from arena.server.core.database import transaction
from arena.server.grading import queries
from arena.server.grading.schemas import STARTER
from arena.server.tournaments.queries import games, matches
from arena.server.tournaments.queries.matches import FinishedMatch
from arena.server.tournaments.queries.tournaments import TournamentRow
from referee.play.live_game import LiveGame, MatchContext
from referee.records.packing import unpack
from referee.results import PlayedGame
from referee.rules import Move, Turn
from referee.rules.masks import card_of
from referee.rules.turn import Timer
from referee.wire.turn_reader import Batch
from referee.wire.turn_writer import turns_response

_MOST_CHOICES = 200  # a sample that searches takes a few seconds over as many
_STARTERS_CHOICES = 2000  # most bots grow from it, and a small change shows seldom
_FEWEST_CHOICES = 40  # fewer could agree by chance


class Likeness(NamedTuple):
    files: list[str]
    play: list[str]


def likenesses(
    tournament: TournamentRow, field: Sequence[EntrantRow], names: Sequence[str]
) -> list[Likeness]:
    """For each entrant, the `names` of the others that are like it, and then the samples."""
    with transaction() as connection:
        played = queries.digests_of_play(connection, tournament.id)
        finished = matches.finished(connection, tournament.id, 0, None)
    # A sample goes by its plain name, unless an entrant with other files has that.
    digests = dict(zip(names, (row.digest for row in field), strict=True))
    samples = {
        sample: sample
        if digests.get(sample, sample_digest(sample)) == sample_digest(sample)
        else sample + HOUSE
        for sample in HOUSE_SAMPLES
    }
    programs = {SAMPLE_FOLDER / sample / "bot.py": name for sample, name in samples.items()}
    found = []
    for at, row in enumerate(field):
        others = [other for other in range(len(field)) if other != at]
        files = [names[o] for o in others if row.digest and field[o].digest == row.digest]
        files += [name for sample, name in samples.items() if sample_digest(sample) == row.digest]
        play = [names[o] for o in others if at in played and played.get(o) == played[at]]
        if not row.gauntlet:
            choices = _choices(tournament, finished, at)
            first = list(islice(choices, _MOST_CHOICES))
            if len(first) >= _FEWEST_CHOICES:
                play += [name for code, name in programs.items() if _plays_like(code, first)]
                if _plays_like(PYTHON_STARTER, islice(chain(first, choices), _STARTERS_CHOICES)):
                    play.append(STARTER)
        found.append(Likeness(list(dict.fromkeys(files)), list(dict.fromkeys(play))))
    return found


@cache
def _chooser(code: Path) -> Callable[[Turn], Move]:
    """Our own code, so it may run here."""
    choose: Callable[[Turn], Move] = runpy.run_path(str(code))["choose"]
    return choose


def _plays_like(code: Path, choices: Iterable[tuple[bytes, int]]) -> bool:
    """Any other bot parts from a sample within a few moves, so this is quick for most."""
    for sent, chosen in choices:
        batch = Batch(turns_response([sent], inf, inf, inf), Timer(inf))
        if _chooser(code)(batch.turns[0]) != batch.offered[0][chosen]:
            return False
    return True


def _choices(
    tournament: TournamentRow, finished: Sequence[FinishedMatch], position: int
) -> Iterator[tuple[bytes, int]]:
    """The turns that an entrant was sent, each with the index of its answer."""
    for match in finished:
        if position in match.entrants:
            spec = tournament.spec(match.number, match.games, match.attempt, match.deals_of)
            with transaction() as connection:
                stored = games.of_match(connection, match.id)
            for game in stored:
                if not game.faults:
                    yield from _replayed(MatchContext(spec), game, match.entrants.index(position))


def _replayed(match: MatchContext, game: PlayedGame, bot: int) -> Iterator[tuple[bytes, int]]:
    rounds = unpack(game.rounds, match.rules.sides)
    live = LiveGame(match, game.number, game.block, game.seating)
    while not live.board.over:
        held = live.round.hand_masks[live.round.to_play]
        # Each card is played once a round, so the next move is the first with a card still held.
        code = next(c for c in rounds[live.board.rounds].codes if held >> card_of(c) & 1)
        if game.bot_at(live.round.to_play) == bot:
            yield live.turn(1), live.codes.index(code)
        live.choose(live.codes.index(code))
