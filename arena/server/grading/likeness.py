"""Which of a tournament's bots have the same files, or make the same moves. Samples count too."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.server.bots.queries.entrants import EntrantRow
from arena.server.bots.samples import HOUSE, HOUSE_SAMPLES, sample_digest
from arena.server.core.database import transaction
from arena.server.grading import queries
from arena.server.grading.schemas import STARTER
from arena.server.similarity import shipped
from arena.server.similarity.actions import collect_answers
from arena.server.tournaments.queries.tournaments import TournamentRow


class Likeness(NamedTuple):
    files: list[str]
    play: list[str]
    waiting: bool
    """Whether its play has still to be compared with the samples'."""


def likenesses(
    tournament: TournamentRow, field: Sequence[EntrantRow], names: Sequence[str], wait: float
) -> list[Likeness]:
    """For each entrant, the `names` of the others that are like it, and then the samples."""
    with transaction() as connection:
        played = queries.digests_of_play(connection, tournament.id)
    asked = [row.version_id for row in field if row.kind == "hosted" and not row.gauntlet]
    answers = collect_answers(asked, tournament, 0 if tournament.open else wait)
    # A sample goes by its plain name, unless an entrant with other files has that.
    digests = dict(zip(names, (row.digest for row in field), strict=True))
    samples = {
        sample: sample
        if digests.get(sample, sample_digest(sample)) == sample_digest(sample)
        else sample + HOUSE
        for sample in HOUSE_SAMPLES
    }
    players = samples | {shipped.STARTER: STARTER}
    found = []
    for at, row in enumerate(field):
        others = [other for other in range(len(field)) if other != at]
        files = [names[o] for o in others if row.digest and field[o].digest == row.digest]
        files += [name for sample, name in samples.items() if sample_digest(sample) == row.digest]
        play = [names[o] for o in others if at in played and played.get(o) == played[at]]
        moves = answers.moves.get(row.version_id, b"")
        play += [players[each] for each in shipped.playing_like(moves, tournament.rules)]
        waiting = row.version_id in answers.waiting
        found.append(Likeness(list(dict.fromkeys(files)), list(dict.fromkeys(play)), waiting))
    return found
