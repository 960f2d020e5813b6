"""The kinds of tournament: who plays, how urgently, and what its end causes."""

from arena.server.tournaments.kinds.challenge import Challenge
from arena.server.tournaments.kinds.grading import Grading
from arena.server.tournaments.kinds.kind import Kind
from arena.server.tournaments.kinds.named import Named
from arena.server.tournaments.kinds.placement import Placement
from arena.server.tournaments.kinds.trial import Trial
from arena.server.tournaments.schemas import KindName

KINDS: dict[KindName, Kind] = {
    "trial": Trial(),
    "named": Named(),
    "placement": Placement(),
    "challenge": Challenge(),
    "grading": Grading(),
}
