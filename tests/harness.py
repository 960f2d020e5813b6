"""Drives a real arena through its real command."""

import json
import os
import socket
import subprocess
import time
import weakref
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar, NamedTuple

import httpx
import psutil
import psycopg

from arena.machine.home import Home
from arena.stack import control
from arena.stack.postgres import Postgres
from arena.stack.redis import Redis
from arena.stack.servers import private_database, stop_together, wait_until_ready
from tests.cluster import give_empty_cluster
from tests.command import ARENA, run_command
from tests.sessions import new_session


def wait_until(condition, timeout=60, interval=0.05):
    """Return the condition's first true value. A costly one is asked less often."""
    deadline = time.monotonic() + timeout
    while True:
        asked = time.monotonic()
        if value := condition():
            return value
        assert asked < deadline, f"{condition} did not hold within {timeout} s"
        time.sleep(max(interval, min(5 * (time.monotonic() - asked), 5 * interval)))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def sql(database_url, query, parameters=None):
    """Run one statement. Returns its rows, as tuples."""
    with psycopg.connect(database_url, autocommit=True) as connection:
        return _rows(connection.execute(query, parameters))


def _rows(cursor):
    return cursor.fetchall() if cursor.description else []


def _answers(connection):
    with suppress(psycopg.OperationalError):
        return connection and connection.execute("")


class _Client(httpx.Client):
    def send(self, request, **options):
        """The coach gives way to all else, and on a full machine asks its caller to try again."""
        send = super().send

        def answer():
            response = send(request, **options)
            is_busy = response.status_code == 429 and b"coach is busy" in response.read()
            return not is_busy and response

        return wait_until(answer, timeout=300)


class Servers(NamedTuple):
    database_url: str
    redis_url: str


@contextmanager
def private_servers(folder):
    home = Home(folder)
    give_empty_cluster(home)
    with private_database(home, print) as database_url:
        redis = Redis(home)
        redis.prepare(print)
        try:
            redis.start()
            wait_until_ready([redis])
            yield Servers(database_url, redis.url)
        finally:
            stop_together([redis])


class Arena:
    """The arena in one home. `env` adds variables to every command. `with` takes it down."""

    by_port: ClassVar[dict] = {}
    """The latest to have given out an address with this port."""

    def __init__(self, home, env=None):
        self.home = Path(home).resolve()
        self.env = dict(env or {})
        self._database = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.down()

    def environment(self, token=None, env=None):
        variables = {**os.environ, "ARENA_HOME": str(self.home), **self.env, **(env or {})}
        if token is not None:
            variables |= {"ARENA_URL": self.url, "ARENA_TOKEN": token}
        return variables

    def run(self, *args, token=None, check=True, env=None, **options):
        """Run `arena ARGS` as the organiser, or as the token's holder. Output is text."""
        variables = self.environment(token, env)
        done = run_command([*map(str, args)], variables, apart=bool(env), **options)
        assert not check or done.returncode == 0, f"{args}: {done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def spawn(self, *args, env=None, **options):
        """Start `arena ARGS` without waiting for it. The caller ends it."""
        command = [*ARENA, *map(str, args)]
        return subprocess.Popen(command, env=self.environment(env=env), text=True, **options)

    def up(self, *args):
        """Start on free ports with two slots, unless the arguments say otherwise."""
        if "ARENA_DATABASE_URL" not in self.env:
            give_empty_cluster(Home(self.home))
        self.run("up", "--detach", "--port", 0, "--referee-port", 0, "--workers", 2, *args)
        return self

    def down(self):
        control.stop(Home(self.home))

    @property
    def running(self):
        """The supervisor's own record: url, referee, supervisor, pids, restarts. None if down."""
        return Home(self.home).running()

    @property
    def url(self):
        url = self.running.url
        self.by_port[httpx.URL(url).port] = self
        return url

    @property
    def token(self):
        return Home(self.home).token_file.read_text().strip()

    @property
    def database_url(self):
        return self.env.get("ARENA_DATABASE_URL") or Postgres(Home(self.home)).url

    def http(self, token=None):
        """A client for paths such as /api/v1/health. With no token it is a stranger."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        options = {"timeout": 60, "trust_env": False, "verify": False}  # certificates load slowly
        return _Client(base_url=self.url, headers=headers, **options)

    def browser(self, token):
        """A client for pages, signed in as the token's holder."""
        http = self.http()
        if token:
            session = new_session(self.sql, token)
            http.cookies.set(f"arena_session_{http.base_url.port}", session)
        return http

    def sql(self, query, parameters=None):
        """On a connection that is kept, since a new one costs ten times a simple query."""
        if not _answers(self._database):
            self._database = psycopg.connect(self.database_url, autocommit=True)
            weakref.finalize(self, self._database.close)
        return _rows(self._database.execute(query, parameters))

    def log(self, part):
        return (Home(self.home).logs / f"{part}.log").read_text()

    def api(self, method, path, body=None, token=None, status=None, **options):
        """Call a route below /api/v1, as the organiser unless a token is given."""
        with self.http(token or self.token) as http:
            response = http.request(method, f"/api/v1{path}", json=body, **options)
        assert response.status_code == status or (not status and response.is_success), response.text
        return response.json()

    def upload(self, name, code, token=None, place=False, status=None):
        """Hand in one Python file, without waiting. Only the organiser can skip its placement."""
        query = {"filename": "bot.py", "name": name, "place": place or bool(token)}
        return self.api("POST", "/submissions", None, token, status, params=query, content=code)

    def verdict(self, submission):
        query = "SELECT 1 FROM submissions WHERE id = %s AND state <> 'pending'"
        wait_until(lambda: self.sql(query, [submission["id"]]))
        return self.api("GET", f"/submissions/{submission['id']}")

    def add_bots(self, codes, **options):
        """Hand in bots, by name, and wait until all are active."""
        for submission in [self.upload(name, code, **options) for name, code in codes.items()]:
            assert self.verdict(submission)["reason"] is None

    def start(self, *bots, **options):
        """Start a tournament. Returns its id."""
        return self.api("POST", "/tournaments", {"bots": bots, **options})["id"]

    def ended(self, tournament, timeout=120):
        query = "SELECT 1 FROM tournaments WHERE id = %s AND state NOT IN ('queued', 'running')"
        wait_until(lambda: self.sql(query, [tournament]), timeout)
        return self.api("GET", f"/tournaments/{tournament}")

    def records(self, tournament):
        with self.http(self.token) as http:
            lines = http.get(f"/api/v1/tournaments/{tournament}/records").text.splitlines()
        return [json.loads(line) for line in lines]

    def settled_ladder(self):
        def settled():
            shown = self.api("GET", "/rankings")
            return not shown["placing"] and shown

        return wait_until(settled, interval=0.2)


def as_played(records):
    """Records without what depends on the tournament's id."""
    ignored = ("id", "block", "tournament")
    return [{key: record[key] for key in record if key not in ignored} for record in records]


def processes_of(home):
    """The live processes that have anything to do with a home."""
    label = Home(home).label
    found = psutil.process_iter(["environ", "cmdline", "cwd", "status"])
    marks = (label, str(home))
    return [
        p for p in found if p.info["status"] != "zombie" and any(m in str(p.info) for m in marks)
    ]
