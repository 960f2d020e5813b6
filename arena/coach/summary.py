"""What one bot's moves cost it over many games: in all, by theme, and the worst of each theme."""

from collections import Counter, defaultdict
from collections.abc import Collection
from math import sqrt

from pydantic import BaseModel

from arena.coach.evaluation import Method
from arena.coach.review import GameReview
from arena.coach.themes import Theme
from arena.schema import Worded

_Z = 1.96  # 95% of a normal distribution
_PARTS = 10_000  # sums are of whole numbers of these, so that the order of merging is no matter


class Mistake(BaseModel, frozen=True):
    """A move that lowered the chance of winning. `round` and `move` count from 0."""

    game: str
    round: int
    move: int
    seat: int
    played: str
    best: str
    chance_lost: float
    lost: float
    """In points."""
    theme: Theme
    why: Worded


class Findings(BaseModel, frozen=True):
    """What the coach has to say of a bot. Its losses are null if it made no decision."""

    games: int
    rounds: int
    decisions: int
    mistakes: int
    chance_lost_per_game: float | None
    """What its moves take from its chance of winning, added up over a game."""
    chance_lost_low: float | None
    chance_lost_high: float | None
    chance_by_theme: dict[Theme, float]
    """Costliest first. They add up to `chance_lost_per_game`."""
    lost_per_round: float | None
    """In points."""
    lost_low: float | None
    lost_high: float | None
    by_theme: dict[Theme, float]
    """Costliest first. They add up to `lost_per_round`."""
    methods: dict[Method, int]
    """How many decisions were judged in each way."""
    worst: list[Mistake]
    """The worst move of each theme, from the worst of all."""
    worst_by_theme: dict[Theme, Mistake]


class Losses(BaseModel):
    """Running sums of one measure, over games or over rounds."""

    count: int = 0
    squares: int = 0
    by_theme: Counter[Theme] = Counter()

    def add(self, losses: list[tuple[Theme | None, float]]) -> None:
        """Those of one game, or of one round."""
        parts = [(theme, round(_PARTS * lost)) for theme, lost in losses if theme]
        for theme, lost in parts:
            self.by_theme[theme] += lost
        self.count += 1
        self.squares += sum(lost for _, lost in parts) ** 2

    def merge(self, other: "Losses") -> None:
        self.count += other.count
        self.squares += other.squares
        self.by_theme.update(other.by_theme)

    def means(self) -> dict[Theme, float]:
        ranked = self.by_theme.most_common()
        return {theme: round(lost / _PARTS / self.count, 4) for theme, lost in ranked}

    def interval(self, blunder: float) -> list[float | None]:
        """The mean and its bounds. `blunder` is about what a bad move costs in this measure."""
        if not self.count:
            return [None] * 3
        scale = _PARTS * blunder
        found = _interval(self.by_theme.total() / scale, self.squares / scale**2, self.count)
        return [round(blunder * each, 4) for each in found]


class Summary(BaseModel):
    """Running sums, which can be merged. `findings` reads them out."""

    games: int = 0
    mistakes: int = 0
    chances: Losses = Losses()
    points: Losses = Losses()
    methods: Counter[Method] = Counter()
    worst: dict[Theme, Mistake] = {}

    def add(self, review: GameReview, seats: Collection[int]) -> None:
        """Count the decisions of these seats. Partners' losses count as one."""
        plays = [play for play in review.plays if play.seat in seats and play.is_decision]
        by_side, by_round = defaultdict(list), defaultdict(list)
        for play in plays:
            side = play.seat % review.sides
            by_side[side].append((play.theme, play.chance_lost))
            by_round[play.round, side].append((play.theme, play.lost))
            if play.theme and self._is_worst_of(play.theme, play.chance_lost):
                named = {"game": review.game, "played": str(play.played), "best": str(play.best)}
                self.worst[play.theme] = Mistake.model_validate(play._asdict() | named)
        for losses in by_side.values():
            self.chances.add(losses)
        for losses in by_round.values():
            self.points.add(losses)
        self.games += 1
        self.mistakes += sum(play.is_mistake for play in plays)
        self.methods.update(play.method for play in plays)

    def merge(self, other: "Summary") -> None:
        """Count another summary's games too."""
        self.games += other.games
        self.mistakes += other.mistakes
        self.chances.merge(other.chances)
        self.points.merge(other.points)
        self.methods.update(other.methods)
        for theme, mistake in other.worst.items():
            if self._is_worst_of(theme, mistake.chance_lost):
                self.worst[theme] = mistake

    def findings(self) -> Findings:
        """With 95% intervals, which cover the luck of the deals and not the coach's errors."""
        chance, least, most = self.chances.interval(blunder=0.1)
        points, low, high = self.points.interval(blunder=1)
        worst = sorted(self.worst.values(), key=lambda each: (-each.chance_lost, each.theme))
        return Findings(
            games=self.games,
            rounds=self.points.count,
            decisions=self.methods.total(),
            mistakes=self.mistakes,
            chance_lost_per_game=chance,
            chance_lost_low=least,
            chance_lost_high=most,
            chance_by_theme=self.chances.means(),
            lost_per_round=points,
            lost_low=low,
            lost_high=high,
            by_theme=self.points.means(),
            methods=dict(self.methods.most_common()),
            worst=worst,
            worst_by_theme={each.theme: each for each in worst},
        )

    def _is_worst_of(self, theme: Theme, chance_lost: float) -> bool:
        return theme not in self.worst or chance_lost > self.worst[theme].chance_lost


def _interval(total: float, squares: float, count: int) -> tuple[float, float, float]:
    """The mean loss and its bounds, by a quasi-Poisson score interval.

    A few blunders make most of a loss, so its variance grows with its mean and the interval leans
    upward. One blunder is assumed, or rounds that happened to be alike would look certain.
    """
    mean, freedom = total / count, max(count - 1, 1)
    dispersion = (max(squares - total * mean, 0) + 1) / (total + 1)
    t = _Z + (_Z**3 + _Z) / (4 * freedom)  # Student's, by Abramowitz and Stegun 26.7.5
    width = t * t * dispersion / freedom
    centre, margin = mean + width / 2, sqrt(mean * width + width * width / 4)
    return mean, max(centre - margin, 0), centre + margin
