"""What the coach says of a game, of a position and of a bot."""

from collections.abc import Mapping

from arena.coach.evaluation import Judgement, Method
from arena.coach.review import GameReview
from arena.coach.summary import Findings
from arena.coach.themes import THEMES, Theme, theme_advice, theme_name
from arena.schema import Schema, Worded
from referee.rules import Move


class ValuedMove(Schema):
    move: str
    chance: float
    """That its side wins the game. Of several rivals, it is the mean against each."""
    lead: float
    """The lead in points that its side can expect in this round."""
    value: float
    """The lead, lowered where it would put this move above one with a better chance."""


class ReviewedPlay(Schema):
    """It is judged from what its seat could see. `round` and `move` count from 0."""

    round: int
    move: int
    seat: int
    played: str
    chance: float
    """That its side wins the game, after this play."""
    moves: list[ValuedMove]
    """Best first. There are none if it was forced, or the referee's."""
    chance_lost: float
    lost: float
    """In points. None are lost where no chance is."""
    mistake: bool
    theme: Theme | None
    why: Worded | None
    method: Method


class ThemeWords(Schema):
    name: Worded
    advice: Worded


THEME_WORDS = {t: ThemeWords(name=theme_name(t), advice=theme_advice(t)) for t in THEMES}


class ReviewedGame(Schema):
    game: str
    sides: int
    plays: list[ReviewedPlay]
    themes: dict[Theme, ThemeWords]


class Hint(Schema):
    moves: list[ValuedMove]
    """Best first."""


class ReviewedBot(Schema):
    """From a sample of its latest version's recent games."""

    bot: str
    version: int | None
    own: Findings
    field: Findings
    """Of its rivals in those games, together."""


def valued_moves(options: Mapping[Move, Judgement]) -> list[ValuedMove]:
    return [ValuedMove(move=str(move), **judged._asdict()) for move, judged in options.items()]


def reviewed_game(review: GameReview) -> ReviewedGame:
    """The coach's review as a schema."""
    plays = [
        ReviewedPlay(
            round=play.round,
            move=play.move,
            seat=play.seat,
            played=str(play.played),
            chance=play.chance,
            moves=valued_moves(play.options),
            chance_lost=play.chance_lost,
            lost=play.lost,
            mistake=play.is_mistake,
            theme=play.theme,
            why=play.why,
            method=play.method,
        )
        for play in review.plays
    ]
    return ReviewedGame(game=review.game, sides=review.sides, plays=plays, themes=THEME_WORDS)
