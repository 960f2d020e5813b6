"""A played game as a record. docs/records.md describes each key."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from referee.plan import deals
from referee.plan.matches import MatchSpec
from referee.records.packing import unpack
from referee.results import PlayedGame
from referee.rules.cards import CARDS
from referee.rules.moves import move_of

FORMAT = 1
_CARD_NAMES = [str(card) for card in CARDS]


class Planned(NamedTuple):
    """How many games there should be, so that a reader can tell whether any was taken out."""

    table: int
    games: int
    """At all tables."""
    finished: bool


@dataclass(frozen=True)
class Recorder:
    """Writes the games of one match."""

    spec: MatchSpec
    table: Sequence[tuple[str, int | None]]
    """Each bot's name and version."""
    seeded: bool
    revealed: bool
    planned: Planned | None = None

    def record(self, game: PlayedGame) -> dict[str, Any]:
        spec, rules, match = self.spec, self.spec.rules, self.spec.id

        def by_seat(by_side: Sequence[Any]) -> list[Any]:
            return [*by_side] * (rules.players // rules.sides)

        rounds = [
            {
                "deck": [_CARD_NAMES[index] for index in deck],
                "moves": [_move_name(code) for code in codes],
                "points": points and by_seat(points),
            }
            for deck, codes, points in unpack(game.rounds, rules.sides)
        ]
        return {
            "format": FORMAT,
            "id": str(match.game(game.number)),
            "block": match.block(game.block),
            "tournament": spec.tournament,
            "match": spec.number,
            "game": game.number,
            "rules": rules.as_dict(),
            "seats": by_seat([self.table[bot][0] for bot in game.seating]),
            "versions": by_seat([self.table[bot][1] for bot in game.seating]),
            "rounds": rounds,
            "scores": by_seat(game.scores),
            "places": by_seat(game.places),
            "faults": [
                {"seat": fault.seat, "kind": fault.kind, "round": fault.round, "move": fault.move}
                for fault in game.faults
            ],
            "deal": {
                "commitment": deals.commitment(spec.secret),
                "secret": spec.secret.hex() if self.revealed else None,
                "seeded": self.seeded,
                "attempt": spec.attempt,
                **({} if spec.deals_of is None else {"deals_of": spec.deals_of}),
            },
            **({"planned": self.planned._asdict()} if self.planned else {}),
        }

    def line(self, game: PlayedGame) -> str:
        """ASCII, which survives any pipe."""
        return json.dumps(self.record(game), separators=(",", ":")) + "\n"


@cache
def _move_name(code: int) -> str:
    return str(move_of(code))
