"""Planning, storing and ranking a round robin of 100 bots and a million games.

Playing those would take an hour, so one real match's games are stored for every pairing, each
with a simulated summary.
"""

import io
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from statistics import median
from unittest.mock import patch

import psutil
from psycopg.types.json import Jsonb

from arena.cli.client import Client, UnreachableError
from arena.machine.home import Home
from arena.machine.ports import choose_ports
from arena.ratings import summarise
from arena.server.bots.queries import archives, bots
from arena.server.core import database, doorbell, locks
from arena.server.core.config.queries import save_config
from arena.server.core.database import Connection, transaction
from arena.server.core.migrate import migrate
from arena.server.core.rows import one
from arena.server.people.schemas import Caller
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import attempts, cutting, upkeep
from arena.server.tournaments.queries import games, leases, workers
from arena.server.tournaments.schemas import NewTournament
from arena.stack.redis import Redis
from arena.stack.servers import private_database, stop_together, wait_until_ready
from benchmarks.scratch import own_environment, sandboxed_trivial_bot
from referee.plan.matches import MatchSpec, TimeControl
from referee.play.match import play_match
from referee.rules import Rules

_BOTS = 100
_GAMES = 204


def rankings() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home, private_database(Home(Path(home)), print) as url:
        no_workers = f"unix://{home}/no-redis"
        environment = own_environment(home, ARENA_DATABASE_URL=url, ARENA_REDIS_URL=no_workers)
        with patch.dict(os.environ, environment):
            logging.getLogger("arena.server.core.doorbell").disabled = True
            migrate(url)
            database.use(url)
            number, planned = _plan()
            stored = _fill(number)
            database.close()
        yield f"{_BOTS} bots are planned in {planned:.2f} s"
        yield f"{stored:,} games are ranked in {_first_request(number, environment):.2f} s"


def costs() -> Iterator[str]:
    """What each step of a worker costs the servers, which tells how many workers they can serve."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        home = Home(Path(folder))
        url, redis = servers.enter_context(private_database(home, print)), Redis(home)
        redis.prepare(print)
        servers.callback(stop_together, [redis])
        redis.start()
        wait_until_ready([redis])
        environment = own_environment(folder, ARENA_DATABASE_URL=url, ARENA_REDIS_URL=redis.url)
        servers.enter_context(patch.dict(os.environ, environment))
        migrate(url)
        database.use(url)
        servers.callback(database.close)
        yield from _costs(_plan()[0])


def _costs(number: int) -> Iterator[str]:
    spec = MatchSpec(number, 0, _GAMES, Rules(), TimeControl(), b"benchmark")
    result, locked = play_match(spec, [sandboxed_trivial_bot()] * 2), [0.0]
    with transaction() as connection:
        connection.execute("ANALYZE")
        workers.report(connection, "worker", "worker", 64, None, {})
    take_lock = locks.take

    def timed_lock(connection: Connection, lock: locks.Lock, key: int | str = "") -> None:
        if lock is locks.Lock.TOURNAMENT:
            locked[-1] -= time.perf_counter()
        take_lock(connection, lock, key)

    def lease() -> leases.Lease:
        with transaction() as connection:
            taken = leases.take(connection, "worker", 600, leases.Abilities(True))
            assert taken
            return cutting.share_out(connection, taken)

    def play() -> None:
        taken = lease()
        locked.append(0)
        assert attempts.save(taken, [1, 2], result, 1000)
        locked[-1] += time.perf_counter()

    def beat() -> None:
        with transaction() as connection:
            leases.renew(connection, held, 600, 0)

    with patch.object(locks, "take", timed_lock):
        match = _servers_cpu(play, 100)
    held = lease()
    yield f"a match of {_GAMES} games: {match:.1f} ms of PostgreSQL's CPU to lease and store"
    yield f"it locks its tournament for {1000 * median(locked[1:]):.1f} ms"
    yield f"a heartbeat: {_servers_cpu(beat, 1000):.2f} ms of PostgreSQL's CPU"
    ring = _servers_cpu(lambda: doorbell.ring(doorbell.PLAY), 500)
    yield f"a ring: {ring:.2f} ms of Redis's CPU"


def _servers_cpu(step: Callable[[], None], times: int) -> float:
    """The milliseconds that each step takes of the processes which this one has started."""

    def used() -> float:
        family = psutil.Process().children(recursive=True)
        return sum(sum(each.cpu_times()[:4]) for each in family)

    before = used()
    for _ in range(times):
        step()
    return 1000 * (used() - before) / times


def _plan() -> tuple[int, float]:
    with transaction() as connection:
        save_config(connection, {"placement_games": 0})
        for name in map(str, range(_BOTS)):
            bot = bots.lock_or_add(connection, name, name, 1, "hosted").id
            archives.add(connection, name, io.BytesIO())
            version = bots.version_with(connection, bot, name).id
            bots.activate(connection, bot, version, datetime.now(UTC))
    organiser, started = Caller(id=1, name="organiser", role="organiser"), time.perf_counter()
    number = tournaments.start(organiser, NewTournament(games=_GAMES)).id
    upkeep.keep_up()
    return number, time.perf_counter() - started


def _fill(number: int) -> int:
    spec = MatchSpec(number, 0, _GAMES, Rules(), TimeControl(), b"benchmark")
    result, rng = play_match(spec, [sandboxed_trivial_bot()] * 2), Random(1)
    summary, blocks = summarise(result), _GAMES // 2
    with transaction() as connection:
        matches = connection.execute("SELECT id, entrants FROM matches ORDER BY id").fetchall()
        for match in matches:
            won = rng.randrange(10, 30) + (match["entrants"][1] - match["entrants"][0]) // 3
            outcomes = [[15, 2, 0], [blocks - 15 - won, 2, 2], [won, 2, 4]]
            query = "UPDATE matches SET state = 'finished', summary = %s WHERE id = %s"
            connection.execute(query, [Jsonb({**summary, "blocks": outcomes}), match["id"]])
        games.insert(connection, matches[0]["id"], result.games, [1, 2])
        connection.execute(
            """INSERT INTO games SELECT m.id, g.number, block, seating, rounds, scores, places
               FROM matches m JOIN games g ON m.id <> g.match_id;
               UPDATE tournaments SET state = 'finished', games_played = games_planned"""
        )
        return int(one(connection, "SELECT count(*) FROM games")["count"])


def _first_request(number: int, environment: dict[str, str]) -> float:
    port, _ = choose_ports("127.0.0.1", 0, 0)
    command = [sys.executable, "-m", "arena", "web", "--port", str(port)]
    client = Client(f"127.0.0.1:{port}")
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as web:
        try:
            while web.poll() is None:
                try:
                    client.request("GET", "/config")
                    break
                except UnreachableError:
                    time.sleep(0.1)
            started = time.perf_counter()
            client.request("GET", "/rankings", params={"tournament": number})
            return time.perf_counter() - started
        finally:
            web.terminate()
