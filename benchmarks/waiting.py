"""How much one participant's uploads, and a term's ladder, hold up everyone else."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import median, quantiles

import httpx
import psutil
from psycopg.types.json import Jsonb

from arena.cli.client import Client
from arena.server.core.config.schemas import Config
from arena.server.core.database import Connection, connect
from arena.server.core.rows import column
from arena.server.submissions.schemas import Submission
from arena.server.tournaments.queries.ladder import games_played
from benchmarks.scratch import BOTS, Scratch, scratch_arena

_SLOW_UPLOADS = 8
_STUDENTS, _VERSIONS, _RIVALS = 30, 5000, 10
_READERS, _READING_SECONDS = 10, 25


def trials() -> Iterator[str]:
    with scratch_arena() as arena:
        arena.command("config", "placement_games", 0)
        arena.command("config", "bots_per_participant", _SLOW_UPLOADS)
        hog, other = (arena.participant(name) for name in ("hog", "other"))
        idle = median(_trial_seconds(other, f"idle {run}") for run in range(3))
        slow = [_upload(hog, "ponderer", f"slow-{n}", "") for n in range(_SLOW_UPLOADS)]
        busy = median(_trial_seconds(other, f"busy {run}") for run in range(3))
        if any(hog.get(Submission, f"/submissions/{each.id}").state == "rejected" for each in slow):
            sys.exit("A slow upload was rejected, so it held nobody up.")
    yield f"a trial takes {idle:.1f} s idle, {busy:.1f} s behind slow uploads: {busy / idle:.1f}x"


def ladder() -> Iterator[str]:
    with scratch_arena() as arena:
        names = arena.add_bots("trivial", _STUDENTS)
        arena.client.request("PATCH", "/config", json={"readers": "anyone"})
        with connect(arena.database_url) as connection:
            _fill_a_term(connection)
        started = time.perf_counter()
        arena.client.request("GET", "/rankings")
        yield f"{_VERSIONS:,} versions are first fitted in {time.perf_counter() - started:.1f} s"

        web, until, peak = psutil.Process(arena.pids["web"]), time.monotonic() + _READING_SECONDS, 0
        before = _ladder_games(arena)
        with ThreadPoolExecutor(_READERS) as pool:
            readers = [pool.submit(_read, arena.client.url, names, until) for _ in range(_READERS)]
            for name in names:  # each is placed, so the ladder keeps changing
                if time.monotonic() < until:
                    _upload(arena.client, "trivial", name, "a new version")
                    for _ in range(15):
                        time.sleep(0.1)
                        peak = max(peak, web.memory_info().rss)
            seconds = [each for reader in readers for each in reader.result()]
        if not (games := _ladder_games(arena) - before):
            sys.exit("No placement was played, so the readers had an easy time.")
    yield (
        f"{_READERS} readers, {len(seconds)} pages, {games:,} new games: the 95th percentile "
        f"is {quantiles(seconds, n=20)[-1]:.2f} s, and the web process takes {peak >> 20} MB"
    )


def _ladder_games(arena: Scratch) -> int:
    """As stored. The rankings count them only once they are fitted."""
    with connect(arena.database_url) as connection:
        return games_played(connection, Config().ladder_key)


def _upload(client: Client, script: str, name: str, remark: str) -> Submission:
    code = (BOTS / f"{script}.py").read_bytes() + f"# {remark}".encode()
    return client.upload(Submission, "/submissions", code, filename="bot.py", name=name)


def _trial_seconds(client: Client, remark: str) -> float:
    started, submission = time.perf_counter(), _upload(client, "trivial", "quick", remark)
    while submission.state == "pending":
        time.sleep(0.05)
        submission = client.get(Submission, f"/submissions/{submission.id}")
    if submission.state != "active":
        sys.exit("A trial failed, so its time would mean nothing.")
    return time.perf_counter() - started


def _read(url: str, names: list[str], until: float) -> list[float]:
    """The front page and bots' pages in turn, a second apart: quicker than anyone reads."""
    seconds, rng = [], Random()
    with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=60) as http:
        while time.monotonic() < until:
            for path in ("/", f"/bots/{rng.choice(names)}"):
                time.sleep(2 * rng.random())
                seconds.append(http.get(path).raise_for_status().elapsed.total_seconds())
    return seconds


def _fill_a_term(connection: Connection) -> None:
    """Earlier versions of the bots, each placed against ten of its time, with simulated results."""
    rng, active = Random(1), column(connection, "SELECT active_version_id FROM bots ORDER BY id")
    query = """INSERT INTO versions (bot_id, number) SELECT 1 + n %% %s, 2 + n / %s
               FROM generate_series(0, %s) n RETURNING id"""
    versions = column(connection, query, [_STUDENTS, _STUDENTS, _VERSIONS - _STUDENTS - 1]) + active
    query = """
        INSERT INTO tournaments (kind, name, state, rules, move_time, bank, games_per_table,
                                 every_table, games_planned, games_played, secret, seeded,
                                 ladder_key)
        SELECT 'placement', name, 'finished', rules, move_time, bank, 20, true, 200, 200, secret,
               false, %s FROM tournaments, generate_series(1, %s) WHERE id = 1 RETURNING id"""
    placements = column(connection, query, [Config().ladder_key, _VERSIONS - _STUDENTS])
    with connection.cursor().copy(
        "COPY entrants (tournament_id, position, version_id) FROM STDIN"
    ) as copy:
        for at, placement in enumerate(placements, _STUDENTS):
            rivals = rng.sample(versions[at - _STUDENTS + 1 : at], _RIVALS)
            for position, version in enumerate([versions[at], *rivals]):
                copy.write_row((placement, position, version))
    query = """COPY matches (tournament_id, number, entrants, games, remote_bots, needs_sandbox,
                             state, summary, finished_at) FROM STDIN"""
    with connection.cursor().copy(query) as copy:
        for placement in placements:
            for rival in range(_RIVALS):
                planned = placement, rival, [0, 1 + rival], 20, "{}", False
                copy.write_row((*planned, "finished", _summary(rng.randrange(1, 6)), "now"))
    connection.execute("ANALYZE")


def _summary(swept: int) -> Jsonb:
    blocks = [[swept, 2, 4], [4, 2, 2], [6 - swept, 2, 0]]
    totals = {"wins": [2 * swept + 4, 16 - 2 * swept], "faults": [0, 0], "points": [[80] * 5] * 2}
    return Jsonb(
        {"games": 20, "blocks": blocks, "decisions": [999] * 2, "seconds": [1, 1], **totals}
    )
