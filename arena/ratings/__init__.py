"""From games to rankings: summaries, Bradley-Terry ratings, intervals and the sequential test.

Nothing here reads a file, a database or a clock. docs/ratings.md gives the formulas.
"""

from arena.ratings.rankings import rankings_of, standings
from arena.ratings.sequential import SequentialTest
from arena.ratings.shapes import Against, Entrant, PointsPerGame, Ranking, Standings
from arena.ratings.spreadsheet import standings_csv
from arena.ratings.summary import Summary, summarise

__all__ = [
    "Against",
    "Entrant",
    "PointsPerGame",
    "Ranking",
    "SequentialTest",
    "Standings",
    "Summary",
    "rankings_of",
    "standings",
    "standings_csv",
    "summarise",
]
