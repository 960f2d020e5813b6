"""Planning and ranking a round robin of 100 bots and a million games.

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
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from unittest.mock import patch

from psycopg.types.json import Jsonb

from arena.cli.client import Client, UnreachableError
from arena.machine.home import Home
from arena.machine.ports import choose_ports
from arena.ratings import summarise
from arena.server.bots.queries import archives, bots
from arena.server.core import database
from arena.server.core.config.queries import save_config
from arena.server.core.database import transaction
from arena.server.core.migrate import migrate
from arena.server.core.rows import one
from arena.server.people.schemas import Caller
from arena.server.tournaments import actions as tournaments
from arena.server.tournaments import upkeep
from arena.server.tournaments.queries import games
from arena.server.tournaments.schemas import NewTournament
from arena.stack.servers import private_database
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
