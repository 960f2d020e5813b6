"""The coach's samples, and how true and how quick its review is."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from itertools import combinations
from math import ceil, sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from arena.coach import is_compiled
from arena.coach.survey import Entrant, survey
from arena.sdk import Move, Rules, Turn, play
from arena.sdk.self_play import Chooser
from benchmarks.scratch import command
from benchmarks.workload import on_all_cores, scaled
from referee.plan.matches import even_games
from referee.records.files import read_records

_PART = 12  # games, or as many more as even seating takes
_REVIEWED_PART = 50
_PROGRESS_SECONDS = 60


class Part(NamedTuple):
    """Seeded duplicate games of one sample against a table of another."""

    games: int
    score: float
    lead: float
    seconds: float
    decisions: int
    longest: float


def learned() -> Iterator[str]:
    yield _contest("learned", "heuristic", Rules(), 2000)


def champion() -> Iterator[str]:
    yield _contest("champion", "search", Rules(), 4000)


def champion_at_larger_tables() -> Iterator[str]:
    """In games to one point, which are about a round each, since rounds are slow."""
    yield f"three: {_contest('champion', 'search', Rules(3, target=1), 1500)}"
    yield f"four: {_contest('champion', 'search', Rules(4, target=1), 3000)}"
    yield f"teams: {_contest('champion', 'search', Rules(4, teams=True, target=1), 2400)}"


def points_lost() -> Iterator[str]:
    for better, worse in combinations(("heuristic", "greedy", "random"), 2):
        numbers = range(scaled(2000 // _REVIEWED_PART))
        parts = list(on_all_cores(partial(_review_part, better, worse), numbers))
        foretold, real = zip(*parts, strict=True)
        errors = [said - seen for said, seen in parts]
        yield (
            f"{better} over {worse}: off by {fmean(errors):+.3f} ±{_margin(errors):.3f} a round "
            f"(foretold {fmean(foretold):.3f}, real lead {fmean(real):.3f}, "
            f"in {_REVIEWED_PART * len(parts):,} games)"
        )


def review() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        records, games = Path(folder, "games.jsonl"), scaled(1000)
        started = time.perf_counter()
        command("match", "heuristic", "greedy", "--games", games, "--records", records)
        playing = time.perf_counter() - started
        command("review", records)
        reviewing = time.perf_counter() - started - playing
    yield (
        f"{reviewing / playing:.2f}x ({games:,} games reviewed in {reviewing:.1f} s, "
        f"and played in {playing:.1f} s)"
    )


def _contest(bot: str, rival: str, rules: Rules, games: int) -> str:
    """Each part is seeded by its number, so BENCHMARK_SKIP can go on from a run that was cut."""
    size = even_games(_PART, rules)
    first = int(os.environ.get("BENCHMARK_SKIP", 0)) // size
    numbers = range(first, max(scaled(ceil(games / size)), first + 2))
    parts, told = [], time.monotonic()
    for part in on_all_cores(partial(_play_part, bot, rival, rules), numbers):
        parts.append(part)
        if time.monotonic() - told > _PROGRESS_SECONDS and 1 < len(parts) < len(numbers):
            told = time.monotonic()
            print(f"{bot} so far: {_summed(parts)}", file=sys.stderr, flush=True)
    return _summed(parts)


def _play_part(bot: str, rival: str, rules: Rules, number: int) -> Part:
    own, times = _sample(bot), []

    def timed(turn: Turn) -> Move:
        started = time.process_time()
        move = own(turn)
        times.append(time.process_time() - started)
        return move

    rivals = [_sample(rival)] * (rules.sides - 1)
    result = play([timed, *rivals], _PART, rules, f"benchmark-{number}")
    return Part(result.games, result.score[0], result.lead[0], sum(times), len(times), max(times))


def _review_part(better: str, worse: str, number: int) -> tuple[float, float]:
    """The lead that points lost foretell, and the real one in the same games."""
    names, seed = (better, worse), f"benchmark-{number}"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.jsonl")
        real = play([*map(_sample, names)], _REVIEWED_PART, seed=seed, records=file, names=names)
        found = survey(record for _, record in read_records(file))
    less, more = (found[Entrant(name, None)].findings().lost_per_round or 0 for name in names)
    return more - less, real.lead[0]


def _sample(name: str) -> Chooser:
    choose: Chooser = import_module(f"sample_bots.{name}.bot").choose
    return choose


def _summed(parts: list[Part]) -> str:
    games, scores, leads, seconds, decisions, longest = zip(*parts, strict=True)
    return (
        f"{fmean(scores):.1%} ±{100 * _margin(scores):.1f} in {sum(games):,} games, "
        f"lead {fmean(leads):+.3f} ±{_margin(leads):.3f} a round, "
        f"at {1000 * sum(seconds) / sum(decisions):.2f} ms a decision, "
        f"and {1000 * max(longest):.0f} ms at most"
        f"{'' if is_compiled() else ' (the coach is not compiled)'}"
    )


def _margin(by_part: Sequence[float]) -> float:
    """Half the width of the 95% interval of their mean, by Student's t."""
    from scipy.special import stdtrit  # slow to load, and the processes that play need none of it

    return float(stdtrit(len(by_part) - 1, 0.975)) * stdev(by_part) / sqrt(len(by_part))
