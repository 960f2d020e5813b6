"""A run of local matches, and what it adds up to."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from arena.local.awaited import table_with_guests
from arena.local.bots import sandbox_hint
from arena.local.pool import LocalMatch, Played, play_here, play_in_pool, warm_bots
from arena.ratings import Entrant, Rankings, SequentialTest, Summary, rank, summarise
from referee.launch import Launcher, Program
from referee.links.hosted import Hosted
from referee.messages import Message, lines
from referee.plan.matches import MatchPlan
from referee.plan.seating import Table
from referee.play.advice import located_error
from referee.results import KIND_OF_FAULT, Fault, MatchResult

_LARGEST_COMPARISON_MATCH = 600


class LocalRun:
    """A program that is None is a bot that the user starts."""

    def __init__(
        self, names: Sequence[str], programs: Sequence[Program | None], launcher: Launcher
    ) -> None:
        self.names = names
        self._programs = programs
        self._launcher = launcher
        self._summaries: list[tuple[Table, Summary]] = []
        self._faults: Counter[tuple[str, str]] = Counter()
        self._first_faults: dict[tuple[str, str], tuple[str, Fault]] = {}

    def play(
        self, matches: Iterable[LocalMatch], jobs: int, progress: Callable[[int], None]
    ) -> Played:
        """Each match with its result, in planned order. It is still to be counted."""
        hosted = [program for program in self._programs if program]
        if len(hosted) < len(self._programs):
            with (
                warm_bots() as pool,
                table_with_guests(self.names, self._programs, self._launcher, pool) as table,
            ):
                yield from play_here(matches, table, progress)
        elif jobs == 1:
            with warm_bots() as pool:
                table = [Hosted(each, self._launcher, pool=pool) for each in hosted]
                yield from play_here(matches, table, progress)
        else:
            yield from play_in_pool(matches, hosted, self._launcher, jobs, progress)

    def count(self, match: LocalMatch, result: MatchResult) -> None:
        """Add a match to the rankings and the faults."""
        self._summaries.append((match.table, summarise(result)))
        for game in result.games:
            for fault in game.faults:
                key = self.names[match.table[game.bot_at(fault.seat)]], fault.kind
                self._faults[key] += 1
                self._first_faults.setdefault(key, (f"{match.spec.id}-{game.number}", fault))

    def count_pairs(self, match: LocalMatch, result: MatchResult, test: SequentialTest) -> None:
        """Count a match's games up to the pair that decides the test."""
        used = 0
        while used < len(result.games) and test.verdict == "undecided":
            test.add(result.games[used : used + 2])
            used += 2
        share = used / len(result.games)
        for tally in result.tallies:  # kept only for the whole match, and shown only as averages
            tally.points = [round(points * share) for points in tally.points]
        self.count(match, MatchResult(result.games[:used], result.tallies))

    def rankings(self) -> Rankings:
        """Of the matches counted so far."""
        return rank([Entrant(name) for name in self.names], self._summaries)

    def fault_reports(self) -> Iterator[Message]:
        """For each bot and kind of fault: how many games it cost, and the first of them."""
        for (name, kind), games in self._faults.items():
            game, fault = self._first_faults[name, kind]
            place = Message(
                "first_forfeit",
                "game {game}, round {round}, move {move}",
                game=game,
                round=fault.round,
                move=fault.move,
            )
            forfeited = Message(
                "bot_forfeited",
                "{bot} forfeited 1 game ({kind}), first in {place}.\n{detail}",
                "{bot} forfeited {count} games ({kind}), first in {place}.\n{detail}",
                bot=name,
                count=games,
                kind=KIND_OF_FAULT[kind],
                place=place,
                detail=fault.detail,
            )
            yield lines(located_error(fault.cause), forfeited)
        if hint := sandbox_hint(self._launcher, (kind for _, kind in self._faults)):
            yield hint


def comparison_plan(most_games: int) -> Iterator[MatchPlan]:
    """Matches that grow: a clear difference shows in the first few, and a close one needs many."""
    number = played = 0
    while played < most_games:
        games = min(max(played // 8 * 2, 48), _LARGEST_COMPARISON_MATCH, most_games - played)
        yield MatchPlan(number, (0, 1), games)
        number, played = number + 1, played + games
