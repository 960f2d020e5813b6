"""The variants of the game."""

from dataclasses import asdict, dataclass
from typing import Any

CAPTURES = ("hand", "card")
SEVENS_RULES = ("most", "majority", "setenta")
HIGHEST_TARGET = 200


@dataclass(frozen=True)
class Rules:
    players: int = 2
    teams: bool = False
    target: int = 21
    capture: str = "hand"
    sevens: str = "most"
    opening_escoba: bool = False

    def __post_init__(self) -> None:
        if type(self.players) is not int or not 2 <= self.players <= 4:
            raise ValueError(f"Escoba is for 2, 3 or 4 players, not {self.players!r}.")
        if type(self.teams) is not bool or type(self.opening_escoba) is not bool:
            raise ValueError("teams and opening_escoba are true or false.")
        if self.teams and self.players != 4:
            raise ValueError(f"Teams need 4 players, not {self.players}.")
        if type(self.target) is not int or not 1 <= self.target <= HIGHEST_TARGET:
            raise ValueError(f"The target is from 1 to {HIGHEST_TARGET}, not {self.target!r}.")
        if self.capture not in CAPTURES:
            raise ValueError(f"capture is hand or card, not {self.capture!r}.")
        if self.sevens not in SEVENS_RULES:
            raise ValueError(f"sevens is most, majority or setenta, not {self.sevens!r}.")

    @property
    def sides(self) -> int:
        """Seat `s` is on side `s % sides`."""
        return 2 if self.teams else self.players

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
