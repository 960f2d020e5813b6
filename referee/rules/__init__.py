"""The rules of Escoba, as a library. Pure, and standard library only; see docs/library.md."""

from referee.rules.cards import DECK, OROS, SEVENS, SIETE_DE_OROS, Card, Cards, NotationError
from referee.rules.game import Game
from referee.rules.moves import IllegalMoveError, Move, Play, legal_moves
from referee.rules.options import Rules
from referee.rules.round import Round
from referee.rules.scoring import Points, round_points
from referee.rules.turn import Turn

__all__ = [
    "DECK",
    "OROS",
    "SEVENS",
    "SIETE_DE_OROS",
    "Card",
    "Cards",
    "Game",
    "IllegalMoveError",
    "Move",
    "NotationError",
    "Play",
    "Points",
    "Round",
    "Rules",
    "Turn",
    "legal_moves",
    "round_points",
]
