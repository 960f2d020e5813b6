"""The kinds of tournament: who plays, how urgently, and what its end causes."""

from arena.shapes.tournaments import KindName
from arena.tournaments.kinds.challenge import Challenge
from arena.tournaments.kinds.kind import Kind
from arena.tournaments.kinds.named import Named
from arena.tournaments.kinds.placement import Placement
from arena.tournaments.kinds.trial import Trial

KINDS: dict[KindName, Kind] = {
    "trial": Trial(),
    "named": Named(),
    "placement": Placement(),
    "challenge": Challenge(),
}
