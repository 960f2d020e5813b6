"""From games to rankings: summaries, Bradley-Terry ratings, intervals and the sequential test.

Nothing here reads a file, a database or a clock. docs/ratings.md gives the methods.
"""

from arena.ratings.points import PointsTest
from arena.ratings.rankings import Fit, rank
from arena.ratings.schemas import Against, Entrant, PointsPerGame, RankingRow, Rankings
from arena.ratings.sequential import SequentialTest
from arena.ratings.spreadsheet import rankings_csv
from arena.ratings.summary import Summary, added_up, summarise

__all__ = [
    "Against",
    "Entrant",
    "Fit",
    "PointsPerGame",
    "PointsTest",
    "RankingRow",
    "Rankings",
    "SequentialTest",
    "Summary",
    "added_up",
    "rank",
    "rankings_csv",
    "summarise",
]
