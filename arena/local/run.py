"""A run of local matches, and what it adds up to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from textwrap import indent

from arena.i18n import word
from arena.local.awaited import table_with_guests
from arena.local.bots import is_slip, sandbox_hint
from arena.local.pool import LocalMatch, Played, Progress, play_here, play_in_pool, warm_bots
from arena.local.tracebacks import echo_all_but_tracebacks, tracebacks_in
from arena.ratings import Entrant, Rankings, SequentialTest, Summary, rank, summarise
from referee.launch import Launcher, Program
from referee.links.hosted import Hosted
from referee.messages import Message, lines
from referee.plan.matches import MatchPlan
from referee.plan.seating import Table
from referee.play.advice import located_error
from referee.results import KIND_OF_FAULT, Fault, MatchResult

_LARGEST_COMPARISON_MATCH = 600
_MOST_TRACEBACKS = 20


class LocalRun:
    """A program that is None is a bot that the user starts."""

    def __init__(
        self, names: Sequence[str], programs: Sequence[Program | None], launcher: Launcher
    ) -> None:
        self.names = names
        self._programs = programs
        echo = launcher.echo and partial(echo_all_but_tracebacks, launcher.echo)
        self._launcher = replace(launcher, echo=echo)
        self._tracebacks: dict[tuple[str, str], str] = {}  # by each bot's name, and its error
        self._summaries: list[tuple[Table, Summary]] = []
        self._contested = 0
        self._faults: Counter[tuple[str, str]] = Counter()
        self._first_faults: dict[tuple[str, str], tuple[str, Fault]] = {}

    def play(self, matches: Iterable[LocalMatch], jobs: int, progress: Progress) -> Played:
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
        for bot, tally in zip(match.table, result.tallies, strict=True):
            for each in tracebacks_in(tally.output):
                self._tracebacks.setdefault((self.names[bot], each.rpartition("\n")[2]), each)
        for game in result.games:
            self._contested += len(game.seating) - len(game.faults) >= 2
            for fault in game.faults:
                key = self.names[match.table[game.bot_at(fault.seat)]], fault.kind
                self._faults[key] += 1
                self._first_faults.setdefault(key, (f"{match.spec.id}-{game.number}", fault))

    def count_pairs(self, match: LocalMatch, result: MatchResult, test: SequentialTest) -> None:
        """Count a match's games up to the pair that decides the test.

        One that was cut short may have half a pair, which counts only in the rankings.
        """
        used = 0
        for _number, pair in groupby(result.games, lambda game: game.number // 2):
            if test.verdict != "undecided":
                break
            if len(games := [*pair]) == 2:
                test.add(games)
            used += len(games)
        share = used / len(result.games)
        for tally in result.tallies:  # kept only for the whole match, and shown only as averages
            tally.points = [round(points * share) for points in tally.points]
        self.count(match, MatchResult(result.games[:used], result.tallies))

    def rankings(self) -> Rankings:
        """Of the matches counted so far."""
        return rank([Entrant(name) for name in self.names], self._summaries)

    @property
    def was_a_contest(self) -> bool:
        """False if faults decided every game, as when one of two bots cannot start."""
        return self._contested > 0

    def other_tracebacks(self) -> Iterator[str]:
        """The first few that the bots printed, and that no fault's report holds."""
        told = {key: word(fault.detail, "en") for key, (_game, fault) in self._first_faults.items()}
        untold = [
            indent(traceback, f"[{name}] ")
            for (name, error), traceback in self._tracebacks.items()
            if not any(bot == name and error in text for (bot, _kind), text in told.items())
        ]
        return iter(untold[:_MOST_TRACEBACKS])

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
        kinds = [each.kind for _, each in self._first_faults.values() if not is_slip(each.cause)]
        if hint := sandbox_hint(self._launcher, kinds):
            yield hint


def comparison_plan(most_games: int) -> Iterator[MatchPlan]:
    """Matches that grow: a clear difference shows in the first few, and a close one needs many."""
    number = played = 0
    while played < most_games:
        games = min(max(played // 8 * 2, 48), _LARGEST_COMPARISON_MATCH, most_games - played)
        yield MatchPlan(number, (0, 1), games)
        number, played = number + 1, played + games
